//! The requests that move the program, and the events that say where it has stopped.

use anyhow::{Context, Result};
use sd8516_debugger::{Direction, Hit, Launch, Motion, Outcome, Stop};
use serde_json::{Value, json};

use super::wire::Request;
use super::{Adapter, THREAD};
use crate::debug::target::{Debuggee, User};

impl Adapter {
    fn begin(
        &mut self,
        motion: Motion,
        direction: Direction,
        reason: &'static str,
    ) -> Result<Value> {
        self.debugger().select(0)?;
        self.debugger().begin(motion, direction)?;
        self.running = Some(reason);
        Ok(json!({"allThreadsContinued": true}))
    }

    pub(super) fn start(&mut self) -> Result<Value> {
        let stops = self.settings.stop_on_entry && !self.settings.no_debug;
        self.begin(
            if stops { Motion::Start } else { Motion::Continue },
            Direction::Forwards,
            "entry",
        )
    }

    pub(super) fn restart(&mut self) -> Result<Value> {
        self.debugger().restart(&Launch::default())?;
        self.handles = Default::default();
        self.report_breakpoints();
        self.editor.is_terminated.set(false);
        self.editor.event_after_response(
            "continued",
            json!({"threadId": THREAD, "allThreadsContinued": true}),
        );
        self.start()
    }

    pub(super) fn resume(&mut self, request: &Request) -> Result<Value> {
        let by_instruction = request.arguments["granularity"] == "instruction";
        let step = |over| {
            if by_instruction { Motion::Instruction { over } } else { Motion::Line { over } }
        };
        let is_outermost = self.console.debugger.stack().nth(1).is_none();
        let (motion, direction) = match request.command.as_str() {
            "next" => (step(true), Direction::Forwards),
            "stepIn" => (step(false), Direction::Forwards),
            "stepOut" if !is_outermost => (Motion::Finish, Direction::Forwards),
            "stepBack" => (step(!by_instruction), Direction::Backwards),
            "reverseContinue" => (Motion::Continue, Direction::Backwards),
            _ => (Motion::Continue, Direction::Forwards),
        };
        self.begin(motion, direction, "step")
    }

    pub(super) fn pause(&mut self) -> Result<Value> {
        if self.running.is_some() {
            let stop = self.debugger().pause();
            self.report(stop);
        }
        Ok(json!({}))
    }

    pub(super) fn exception_info(&self) -> Result<Value> {
        let cause = self.fault.as_ref().context("the program is not stopped at a fault")?;
        Ok(json!({"exceptionId": "fault", "description": cause, "breakMode": "always"}))
    }

    fn has_closed_window(&mut self) -> bool {
        self.debuggee().is_some_and(|debuggee| debuggee.has_closed_window())
    }

    pub(super) fn carry_on(&mut self) -> Result<()> {
        let had_window = !self.has_closed_window();
        match self.running.map(|_| self.debugger().proceed()) {
            None => self.debuggee().map_or(Ok(()), Debuggee::idle)?,
            Some(Ok(None)) => {}
            Some(Ok(Some(_))) if self.has_closed_window() => self.running = None,
            Some(Ok(Some(stop))) => self.report(stop),
            Some(Err(error)) => self.report(Stop::Limit(error.0)),
        }
        if had_window && self.has_closed_window() {
            self.editor.terminate();
        }
        Ok(())
    }

    pub(super) fn report(&mut self, stop: Stop) {
        let planned = self.running.take().unwrap_or("step");
        (self.handles, self.fault) = (Default::default(), None);
        let mut body = match stop {
            Stop::Done => json!({"reason": planned}),
            Stop::Returned(value) => {
                self.handles.returned = Some(value);
                json!({"reason": planned})
            }
            Stop::Hit(hits) => self.describe_hits(&hits),
            Stop::Interrupted => json!({"reason": "pause"}),
            Stop::HistoryStart => {
                json!({"reason": "entry", "description": "Paused at the start of the run"})
            }
            Stop::Limit(reason) => {
                self.editor.print(&format!("Program stopped: {reason}\n"));
                json!({"reason": "pause", "text": reason})
            }
            Stop::Fault(cause) => {
                self.editor.warn(&format!("fault: {cause}\n"));
                json!({"reason": "exception", "text": self.fault.insert(cause)})
            }
            Stop::Exited(status) => {
                self.editor.event_after_response("exited", json!({"exitCode": status}));
                return self.editor.terminate();
            }
        };
        (body["threadId"], body["allThreadsStopped"]) = (THREAD.into(), true.into());
        self.report_deleted_breakpoints();
        self.editor.event_after_response("stopped", body);
    }

    fn describe_hits(&self, hits: &[Hit]) -> Value {
        for Hit { breakpoint, outcome } in hits {
            let name = breakpoint.watch().map_or("", |watch| &watch.text);
            match outcome {
                Outcome::Arrived => {}
                Outcome::Changed { old, new } => {
                    self.editor.print(&format!("{name} changes from {old} to {new}\n"))
                }
                Outcome::LeftScope => self.editor.print(&format!("{name} has gone out of scope\n")),
                Outcome::ConditionFailed(error) => {
                    self.editor.warn(&format!("A breakpoint's condition failed: {error}\n"))
                }
            }
        }
        let is_data = hits.iter().any(|hit| hit.breakpoint.watch().is_some());
        let ids: Vec<_> = hits.iter().map(|hit| hit.breakpoint.id).collect();
        json!({"reason": if is_data { "data breakpoint" } else { "breakpoint" }, "hitBreakpointIds": ids})
    }
}
