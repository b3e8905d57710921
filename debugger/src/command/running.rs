//! The commands that move the program, and what is said when it stops.

use sd8516_isa::{Flow, decode};

use super::Console;
use crate::{Direction, Error, Hit, Launch, Motion, Outcome, Result, Stop, Ty, Value, fail};

/// Splits a line at its first `<` that is neither quoted nor escaped.
fn split_redirection(text: &str) -> Option<(&str, &str)> {
    let (mut quote, mut is_escaped) = (None, false);
    text.split_once(|character| {
        match (quote, character) {
            _ if std::mem::take(&mut is_escaped) => {}
            (None, '<') => return true,
            (None | Some('"'), '\\') => is_escaped = true,
            (None, '"' | '\'') => quote = Some(character),
            _ => _ = quote.take_if(|quote| *quote == character),
        }
        false
    })
}

fn parse_launch(text: &str) -> Result<Launch> {
    let words = |text| shlex::split(text).ok_or(Error("A quotation is not closed.".into()));
    let (arguments, input) = match split_redirection(text) {
        None => (words(text)?, None),
        Some((before, after)) => match words(after)?.split_first() {
            Some((file, more)) => ([&words(before)?, more].concat(), Some(file.clone())),
            None => fail!("A file's name must follow '<'."),
        },
    };
    Ok(Launch { arguments: (!arguments.is_empty()).then_some(arguments), input })
}

impl Console {
    pub(super) fn start(&mut self, arguments: &str, motion: Option<Motion>) -> Result<()> {
        let launch = match arguments {
            "" => std::mem::take(&mut self.launch),
            _ => parse_launch(arguments).inspect(|_| self.launch = Launch::default())?,
        };
        if self.debugger.has_started() || launch != Launch::default() {
            self.debugger.restart(&launch)?;
        }
        let motion = motion.unwrap_or(Motion::Cycle(self.debugger.now()));
        self.go(motion, Direction::Forwards).map(drop)
    }

    pub(super) fn set_arguments(&mut self, text: &str) -> Result<()> {
        self.launch = parse_launch(text)?;
        self.launch.arguments.get_or_insert_default();
        Ok(())
    }

    pub(super) fn resume(&mut self, count: &str, direction: Direction) -> Result<()> {
        for _ in 1..self.count(count)? {
            let stop = self.debugger.go(Motion::Continue, direction)?;
            if !matches!(stop, Stop::Hit(_)) {
                return self.report(&stop, None, direction, false);
            }
        }
        self.go(Motion::Continue, direction).map(drop)
    }

    pub(super) fn repeat(
        &mut self,
        count: &str,
        motion: Motion,
        direction: Direction,
    ) -> Result<()> {
        let count = self.count(count)?;
        if !self.debugger.has_started()
            && motion != Motion::VideoFrame
            && direction == Direction::Forwards
        {
            return self.go(Motion::Start, direction).map(drop);
        }
        for left in (0..count).rev() {
            let goes_on = if left > 0 && motion == Motion::VideoFrame {
                match self.debugger.go(Motion::VideoFrame, direction)? {
                    Stop::Done => true,
                    stop => self.report(&stop, None, direction, false).map(|()| false)?,
                }
            } else {
                self.go(motion.clone(), direction)?
            };
            if !goes_on {
                break;
            }
            self.check_for_interruption()?;
        }
        Ok(())
    }

    pub(super) fn finish(&mut self, direction: Direction) -> Result<()> {
        let level = self.debugger.selected_level();
        if self.debugger.stack().nth(level + 1).is_some() {
            let verb = if direction == Direction::Forwards {
                "Run till exit from"
            } else {
                "Run back to call of"
            };
            let frame = self.debugger.describe_frame(self.debugger.selected_frame());
            self.say(format_args!("{verb} #{level}  {frame}"));
        }
        self.go(Motion::Finish, direction).map(drop)
    }

    pub(super) fn until(&mut self, location: &str, in_frame: bool) -> Result<()> {
        let motion = match location {
            "" if in_frame => Motion::LaterLine,
            "" => fail!("Argument required (a location)."),
            _ => {
                let addresses = self
                    .debugger
                    .parse_location(location, None)?
                    .addresses(self.debugger.symbols())?;
                Motion::To { addresses, in_frame: in_frame && self.debugger.has_started() }
            }
        };
        self.go(motion, Direction::Forwards).map(drop)
    }

    pub(super) fn goto(&mut self, cycle: &str) -> Result<()> {
        let cycle = self.number(cycle)?;
        self.go(Motion::Cycle(cycle), Direction::Forwards).map(drop)
    }

    /// Which call the program is in.
    fn place(&self) -> (Option<u32>, Option<usize>, String) {
        let (frame, symbols) =
            (self.debugger.stack().next().unwrap_or_default(), self.debugger.symbols());
        (
            frame.frame.base,
            frame.call(symbols).and_then(|call| call.scope),
            frame.name(symbols).into(),
        )
    }

    /// Tells whether the motion was completed.
    fn go(&mut self, motion: Motion, direction: Direction) -> Result<bool> {
        let is_near =
            matches!(motion, Motion::Line { .. } | Motion::Instruction { .. } | Motion::LaterLine);
        let (before, by_instruction) =
            (is_near.then(|| self.place()), matches!(motion, Motion::Instruction { .. }));
        let moves_in_time = matches!(motion, Motion::VideoFrame | Motion::Cycle(_));
        let stop = self.debugger.go(motion, direction)?;
        if moves_in_time && matches!(stop, Stop::Done) {
            self.debugger.select_own_frame();
            self.show_beam("")?;
        }
        let stays = before.map(|before| before == self.place());
        self.report(&stop, stays, direction, by_instruction)?;
        Ok(matches!(stop, Stop::Done))
    }

    /// `stays` tells whether a step has ended in the call that it began in.
    fn report(
        &mut self,
        stop: &Stop,
        stays: Option<bool>,
        direction: Direction,
        by_instruction: bool,
    ) -> Result<()> {
        self.has_resumed = self.has_resumed.map(|_| true);
        self.queued.clear();
        let mut heading = String::new();
        match stop {
            Stop::Done | Stop::Returned(_) => {}
            Stop::Hit(hits) => {
                let is_silent = |hit: &Hit| {
                    hit.breakpoint.commands.first().is_some_and(|line| line == "silent")
                };
                for hit in hits {
                    self.queued.extend(
                        hit.breakpoint.commands.iter().skip(is_silent(hit).into()).cloned(),
                    );
                    if !is_silent(hit) {
                        self.announce(hit, direction, &mut heading);
                    }
                }
                if hits.iter().all(is_silent) {
                    return Ok(());
                }
            }
            Stop::Interrupted => self.say("\nProgram interrupted."),
            Stop::HistoryStart => self.say("\nNo more reverse-execution history."),
            Stop::Fault(cause) => self.say(format_args!("\nProgram stopped by a fault: {cause}")),
            Stop::Limit(reason) => self.say(format_args!("\nProgram stopped: {reason}")),
            &Stop::Exited(status) => {
                let value = Value::of_bits(Ty::INT, status.into());
                self.debugger.remembered.variables.insert("_exitcode".into(), value);
                self.say(format_args!("[Program exited with status {status}]"));
                return Ok(());
            }
        }
        let innermost = self.debugger.stack().next().unwrap_or_default();
        let (symbols, ip) = (self.debugger.symbols(), innermost.frame.registers.ip);
        let line = innermost.source(symbols).filter(|&line| symbols.text(line).is_some());
        if stays != Some(true) || !matches!(stop, Stop::Done) || line.is_none() && !by_instruction {
            let frame = self.debugger.describe_frame(innermost);
            self.say(format_args!("{heading}{frame}"));
        }
        self.show_line(line);
        if by_instruction || line.is_none() && self.debugger.selected_level() == 0 {
            self.show_instructions(ip, 1);
        }
        if self.debugger.selected_level() > 0 {
            self.frame("")?;
        }
        if let Stop::Returned(value) = stop {
            let shown = self.remember(value.clone(), "")?;
            self.say(format_args!("Value returned is {shown}"));
        }
        self.display("")
    }

    fn announce(
        &mut self,
        Hit { breakpoint, outcome }: &Hit,
        direction: Direction,
        heading: &mut String,
    ) {
        let (id, text) = (breakpoint.id, breakpoint.watch().map_or("", |watch| &watch.text));
        match outcome {
            Outcome::Arrived if heading.is_empty() => {
                *heading = format!(
                    "\n{} {id}, ",
                    if breakpoint.is_temporary { "Temporary breakpoint" } else { "Breakpoint" }
                );
            }
            Outcome::Arrived => {}
            Outcome::Changed { old, new } if direction == Direction::Backwards => {
                self.say(format_args!(
                    "\nWatchpoint {id}: {text}\n\nOld value = {new}\nNew value = {old}"
                ));
            }
            Outcome::Changed { old, new } => {
                self.say(format_args!(
                    "\nWatchpoint {id}: {text}\n\nOld value = {old}\nNew value = {new}"
                ));
                if let Some(line) = self.line_of_store() {
                    self.say(format_args!("Written at {line}"));
                }
            }
            Outcome::LeftScope => {
                self.say(format_args!(
                    "\nWatchpoint {id} deleted because the program has left its function."
                ));
            }
            Outcome::ConditionFailed(error) => {
                self.say(format_args!(
                    "\nError in testing the condition of breakpoint {id}: {error}"
                ));
            }
        }
    }

    /// A store often ends its line, so that a watchpoint stops on the next one.
    fn line_of_store(&self) -> Option<String> {
        let (symbols, machine) = (self.debugger.symbols(), self.debugger.machine());
        let (ip, memory) = (machine.cpu().ip, machine.memory());
        let repeats = decode(memory.bytes_from(ip), ip)?.instruction.op.flow() == Flow::Repeat;
        let before = symbols.inspector.instruction_before(ip, memory.bytes())?;
        let line = symbols.line_at(ip - 1).filter(|&line| Some(line) != symbols.line_at(ip))?;
        let stores = before.op.flow() == Flow::Repeat
            || matches!(before.op, sd8516_isa::Op::St | sd8516_isa::Op::Poke);
        (stores && !repeats).then(|| symbols.file_and_line(line))
    }
}
