//! Backtraces as reports print them.

use std::fmt;

use sd8516_isa::decode;

use crate::{Function, Inspector, Registers};

/// The most frames in a cycle of recursion that is folded.
const LONGEST_CYCLE: usize = 16;
/// A cycle is folded if it comes this many times in a row.
const FEWEST_ROUNDS: usize = 4;
/// Of a backtrace that is long even so, this many lines are shown from each end.
const LINES_AT_EACH_END: usize = 24;
/// How many jumps from function to function are tried between two frames.
const MOST_TAIL_CALLS: usize = 64;

/// The addresses of a call stack, innermost first. Its `Display` is a line for each call, indented by two spaces.
#[derive(Clone, Debug)]
pub struct Backtrace<'a> {
    inspector: &'a Inspector,
    /// Each with whether an interrupt stopped it.
    places: Vec<(u32, bool)>,
}

impl Inspector {
    /// The calls that led to the instruction at `ip`, as far as `main` or else the first program's entry.
    pub fn backtrace(&self, registers: Registers, memory: &[u8]) -> Backtrace<'_> {
        let mut places: Vec<(u32, bool)> = Vec::new();
        for frame in self.frames(registers, memory) {
            if let Some(callee) = places.last().map(|&(address, _)| self.function_at(address))
                && let Some(target) = self
                    .instruction_before(frame.registers.ip, memory)
                    .and_then(|call| call.target())
                && !frame.is_interrupted
                && let Some(jumps) = self.tail_calls(target, callee, memory)
            {
                places.extend(jumps.into_iter().map(|address| (address, false)));
            }
            places.push((frame.address, frame.is_interrupted));
        }
        let is_main = |&(address, _): &(u32, bool)| {
            self.function_at(address).is_some_and(|function| &*function.name == "main")
        };
        let is_own = |&(address, _): &(u32, bool)| {
            self.frame_tables.first().is_some_and(|table| table.rule_at(address).is_some())
        };
        let last = places.iter().rposition(is_main).or_else(|| places.iter().rposition(is_own));
        places.truncate(last.map_or(usize::MAX, |index| index + 1));
        Backtrace { inspector: self, places }
    }

    /// The same for a stack that was recorded earlier, as each frame's [`crate::Frame::address`].
    pub fn backtrace_of(&self, addresses: impl IntoIterator<Item = u32>) -> Backtrace<'_> {
        Backtrace {
            inspector: self,
            places: addresses.into_iter().map(|address| (address, false)).collect(),
        }
    }

    /// The jumps by which a call to `entry` came to be in `reached`, last first, if there is only one way.
    fn tail_calls(
        &self,
        entry: u32,
        reached: Option<&Function>,
        memory: &[u8],
    ) -> Option<Vec<u32>> {
        // Each path has the address that it has come to, unless it jumped through a pointer.
        let (mut paths, mut found) = (vec![(Some(entry), Vec::new())], None);
        for _ in 0..MOST_TAIL_CALLS {
            let Some((address, jumps)) = paths.pop() else { return found };
            let function = address.map(|address| self.function_at(address));
            if function.is_none_or(|function| function == reached) {
                found.replace(jumps).is_none().then_some(())?;
            } else if let Some(function) =
                function.flatten().filter(|function| function.scope.is_some())
            {
                let exits =
                    self.frame_tables.iter().flat_map(|table| table.exits(function.range.clone()));
                for &exit in exits.take(MOST_TAIL_CALLS) {
                    let target = decode(memory.get(exit as usize..)?, exit)?.instruction.target();
                    paths.push((target, [&[exit], &jumps[..]].concat()));
                }
            }
        }
        None
    }
}

impl Backtrace<'_> {
    /// Whether one of the calls is to a function of this name.
    pub fn passes_through(&self, name: &str) -> bool {
        self.places.iter().any(|&(address, _)| {
            self.inspector.calls_at(address).iter().any(|call| call.name == name)
        })
    }

    /// Whether no caller was found for the first place.
    pub fn is_cut_short(&self) -> bool {
        self.places.len() < 2
    }

    /// The same from the first caller on, if there is one.
    pub fn callers(mut self) -> Self {
        self.places.drain(..usize::from(!self.is_cut_short()));
        self
    }

    fn describe(&self, index: usize, lines: &mut Vec<String>) {
        let (address, is_interrupted) = self.places[index];
        let mut verb = match index {
            0 => "at",
            _ if is_interrupted => "interrupting",
            _ => "called from",
        };
        let calls = self.inspector.calls_at(address);
        if calls.is_empty() {
            lines.push(format!("{verb} ${address:06X}"));
        }
        for call in calls {
            let place = call
                .source
                .map(|at| format!("{}:{}, ", self.inspector.file_name(at.file), at.line));
            let name = if call.name.starts_with('$') {
                String::new()
            } else {
                format!("in {}, ", call.name)
            };
            let end = if call.is_inlined {
                "inlined".into()
            } else {
                format!("${:06X}", self.inspector.instruction_start(address))
            };
            lines.push(format!("{verb} {}{name}{end}", place.unwrap_or_default()));
            verb = "called from";
        }
    }

    /// The length of the cycle that starts at a frame, and how many times it comes.
    fn cycle(&self, index: usize) -> Option<(usize, usize)> {
        let rest = &self.places[index..];
        (1..=LONGEST_CYCLE.min(rest.len()))
            .map(|length| {
                (length, rest.chunks(length).take_while(|&round| round == &rest[..length]).count())
            })
            .find(|&(_, rounds)| rounds >= FEWEST_ROUNDS)
    }
}

impl fmt::Display for Backtrace<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut lines, mut index) = (Vec::new(), 0);
        while index < self.places.len() {
            let ((length, rounds), before) = (self.cycle(index).unwrap_or((1, 1)), lines.len());
            (index..index + length).for_each(|index| self.describe(index, &mut lines));
            match (rounds - 1, lines.len() - before) {
                (0, _) => {}
                (more, 1) => lines.push(format!("... that call {more} more times")),
                (more, calls) => lines.push(format!("... those {calls} calls {more} more times")),
            }
            index += length * rounds;
        }
        if let hidden @ 2.. = lines.len().saturating_sub(2 * LINES_AT_EACH_END) {
            lines.splice(
                LINES_AT_EACH_END..LINES_AT_EACH_END + hidden,
                [format!("... {hidden} more lines")],
            );
        }
        // Names come from the program, and must not steer the terminal.
        lines.iter().try_for_each(|line| writeln!(f, "  {}", line.replace(char::is_control, "?")))
    }
}
