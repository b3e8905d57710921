//! Running the program, in either direction.
//!
//! A [`Plan`] holds what a motion has still to do, so a front end can interrupt it, answer a request and let it go on.

mod backward;
mod forward;
mod lines;

use sd8516_cpu::Activity;
use sd8516_isa::{Flow, Op, Status, decode};
use sd8516_machine::{End, Machine, Pause};

use crate::breakpoints::Candidate;
use crate::{Debugger, Hit, Result, Run, Value, fail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forwards,
    Backwards,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Motion {
    Continue,
    /// To the start of a line. `over` runs through calls.
    Line {
        over: bool,
    },
    Instruction {
        over: bool,
    },
    /// Out of the selected frame: to its return, or back to its call.
    Finish,
    /// To the program's own first line.
    Start,
    /// To a later line of this function, so out of a loop.
    LaterLine,
    /// To one of these addresses, or out of this frame. `in_frame` ignores them in deeper calls.
    To {
        addresses: Vec<u32>,
        in_frame: bool,
    },
    /// To the end of the video frame.
    VideoFrame,
    /// To a cycle, past any breakpoints.
    Cycle(u64),
}

#[derive(Clone, Debug)]
pub enum Stop {
    /// The motion is complete.
    Done,
    /// [`Motion::Finish`] is complete, and the function gave this.
    Returned(Value),
    Hit(Vec<Hit>),
    Interrupted,
    HistoryStart,
    Exited(u8),
    /// With the cause. The program is at the instruction that could not run, or just after its `abort`.
    Fault(String),
    /// With the reason.
    Limit(String),
}

pub(crate) enum Plan {
    Forwards(forward::Errand),
    Backwards(Motion),
}

/// What the processor is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Next {
    /// `None` is an illegal opcode.
    Instruction(Option<Op>),
    Interrupt,
    Wait,
}

/// The processor between two acts.
#[derive(Clone, Copy, Debug)]
struct Moment {
    cycle: u64,
    ip: u32,
    sp: u32,
    next: Next,
}

impl Moment {
    fn of(machine: &Machine) -> Moment {
        let cpu = machine.cpu();
        let next = match cpu.activity {
            Activity::Waiting => Next::Wait,
            _ if cpu.pending != 0 && cpu.status().contains(Status::INTERRUPTS) => Next::Interrupt,
            _ => Next::Instruction(
                decode(machine.memory().bytes_from(cpu.ip), cpu.ip).map(|it| it.instruction.op),
            ),
        };
        Moment { cycle: cpu.cycles, ip: cpu.ip, sp: cpu.sp(), next }
    }

    fn op(&self) -> Option<Op> {
        if let Next::Instruction(op) = self.next { op } else { None }
    }

    fn calls(&self) -> bool {
        matches!(self.op(), Some(Op::Call | Op::Int))
    }

    fn returns(&self) -> bool {
        self.op().is_some_and(|op| op.flow() == Flow::Return)
    }
}

/// Why a run came back before it was done.
enum Halt {
    /// The plan can go on.
    Interrupted,
    Stop(Stop),
    Error(crate::Error),
}

impl From<crate::Error> for Halt {
    fn from(error: crate::Error) -> Halt {
        Halt::Error(error)
    }
}

impl Debugger {
    pub fn has_started(&self) -> bool {
        self.has_started
    }

    /// Makes a whole motion, unless the target interrupts it.
    pub fn go(&mut self, motion: Motion, direction: Direction) -> Result<Stop> {
        self.begin(motion, direction)?;
        Ok(self.proceed()?.unwrap_or_else(|| self.pause()))
    }

    /// Plans a motion for [`Debugger::proceed`].
    pub fn begin(&mut self, motion: Motion, direction: Direction) -> Result<()> {
        if motion == Motion::Finish && self.stack().nth(self.selected + 1).is_none() {
            fail!("\"finish\" not meaningful in the outermost frame.");
        }
        // A run that begins from a saved state has left its start behind.
        let is_past = motion == Motion::Start && self.now() > 0;
        let motion = if is_past { Motion::Cycle(self.now()) } else { motion };
        self.passed = self.has_started.then(|| self.now());
        self.plan = Some(match (direction, motion) {
            (_, Motion::Cycle(cycle)) if cycle <= self.now() => {
                Plan::Backwards(Motion::Cycle(cycle))
            }
            (Direction::Forwards, motion) => Plan::Forwards(self.plan_forwards(motion)?),
            (
                _,
                motion @ (Motion::Continue
                | Motion::Line { .. }
                | Motion::Instruction { .. }
                | Motion::Finish),
            ) => Plan::Backwards(motion),
            _ => fail!("That motion only goes forwards."),
        });
        self.has_started = true;
        Ok(())
    }

    /// Goes on with the motion that was begun. `None` if the target has interrupted it; it can then go on again.
    pub fn proceed(&mut self) -> Result<Option<Stop>> {
        let Some(mut plan) = self.plan.take() else { return Ok(Some(Stop::Done)) };
        self.look_at_watches();
        let result = match &mut plan {
            Plan::Forwards(errand) => self.run_forwards(errand),
            Plan::Backwards(motion) => self.run_backwards(motion),
        };
        let stop = match result {
            Ok(stop) | Err(Halt::Stop(stop)) => stop,
            Err(Halt::Error(error)) => return Err(error),
            Err(Halt::Interrupted) => {
                self.plan = Some(plan);
                return Ok(None);
            }
        };
        self.settle(&stop);
        Ok(Some(stop))
    }

    /// Gives up an interrupted motion.
    pub fn pause(&mut self) -> Stop {
        self.plan = None;
        self.settle(&Stop::Interrupted);
        Stop::Interrupted
    }

    /// By the time of a fault its line has read its variables, so mending one helps only if the line starts again.
    pub(crate) fn undo_faulty_line(&mut self) -> Result<()> {
        let symbols = &self.symbols;
        let own = self.stack().enumerate().find(|(_, it)| symbols.is_own(it.source(symbols)));
        let Some((level, own)) = own.filter(|_| self.is_at_fault) else { return Ok(()) };
        let row = symbols.inspector.row_at(own.frame.address);
        let is_unbegun = own.depth == 0
            && row.is_some_and(|row| row.is_statement && row.range.start == own.frame.address);
        if is_unbegun || own.call(symbols).is_none_or(|call| call.scope.is_none()) {
            return Ok(());
        }
        let (selected, breakpoints) = (self.selected, std::mem::take(&mut self.breakpoints));
        let stop = self.go(Motion::Line { over: true }, Direction::Backwards);
        (self.selected, self.breakpoints) = (selected.saturating_sub(level), breakpoints);
        stop?;
        self.print("Gone back to the start of the line that faulted, so that it runs again.\n");
        Ok(())
    }

    fn settle(&mut self, stop: &Stop) {
        (self.selected, self.is_at_fault) = (0, matches!(stop, Stop::Fault(_)));
        if !matches!(stop, Stop::Done | Stop::Returned(_)) {
            self.unentered = 0;
        }
        let ip = self.machine().cpu().ip;
        match stop {
            Stop::Hit(hits)
                if let Some(site) = hits.iter().find_map(|hit| hit.breakpoint.site_at(ip)) =>
            {
                self.unentered = site.inlined;
            }
            Stop::Hit(_) | Stop::Fault(_) | Stop::Interrupted | Stop::Limit(_) => {
                self.select_own_frame()
            }
            _ => {}
        }
        self.drop_watches_out_of_scope();
    }

    fn check_for_interruption(&self) -> Result<(), Halt> {
        if self.target.is_interrupted() { Err(Halt::Interrupted) } else { Ok(()) }
    }

    /// Runs to the machine's next pause, and gives the user's breakpoints that it meets there.
    fn run_once(
        &mut self,
        until: u64,
        goals: &[u32],
        is_search: bool,
    ) -> Result<(Pause, Vec<Candidate>)> {
        let (now, polls) = (self.now(), self.needs_polling());
        let edit = self.edits.iter().copied().find(|&cycle| cycle > now).unwrap_or(u64::MAX);
        let until = until.min(if polls { now + 1 } else { edit });
        let pause = self.target.run(Run { until, passes: self.passed == Some(now), is_search })?;
        let candidates = match pause {
            Pause::Breakpoint => {
                self.passed = Some(self.now());
                self.arrivals()
            }
            Pause::Reached if !polls && self.now() < edit => Vec::new(),
            _ => {
                let (changed, has_moved) = self.look_at_watches();
                if has_moved {
                    self.arm(goals.iter().copied());
                }
                // What the user changed is no hit.
                if pause == Pause::Reached && self.now() >= edit { Vec::new() } else { changed }
            }
        };
        Ok((pause, self.sift(candidates, is_search)))
    }

    /// Runs one instruction, interrupt entry or cycle of waiting, whatever breakpoints say.
    fn tick(&mut self, is_search: bool) -> Result<()> {
        let until = self.now() + 1;
        while self.target.run(Run { until, passes: true, is_search })? != Pause::Reached
            && self.machine().end().is_none()
            && self.now() + 1 >= until
        {}
        Ok(())
    }

    fn seek(&mut self, cycle: u64) -> Result<()> {
        self.passed = None;
        self.target.seek(cycle)
    }

    /// A fault is undone, so that the beam is where it was and the user can mend the cause.
    fn check_for_end(&mut self) -> Result<(), Halt> {
        let Some(end) = self.machine().end() else { return Ok(()) };
        Err(Halt::Stop(match end {
            End::Exit(status) | End::Quit(status) => Stop::Exited(status),
            End::CycleLimit | End::OutputFailed(_) => Stop::Limit(self.target.cause_of_end()),
            End::Abort => Stop::Fault(self.target.cause_of_end()),
            End::Fault(_) => {
                let cause = self.target.cause_of_end();
                self.seek(self.now())?;
                Stop::Fault(cause)
            }
        }))
    }
}
