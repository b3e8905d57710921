//! The call stack as the source sees it, with a frame for each inlined call.

use sd8516_inspect::{Call, Frame, Registers, SourceLine};
use sd8516_machine::Machine;

use crate::{Debugger, Format, Result, Symbols, fail};

/// One call of a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Activation {
    pub frame: Frame,
    /// How many real frames lie inside this one.
    pub depth: usize,
    /// How many inlined calls of the same frame lie inside it.
    pub inlined: usize,
}

/// The registers that unwinding starts from.
pub fn registers(machine: &Machine) -> Registers {
    let cpu = machine.cpu();
    Registers::new(cpu.ip, cpu.sp(), |word| cpu.get(word) as u16)
}

impl Activation {
    /// Innermost first, without the first `skipped`. It ends with `main`.
    pub(crate) fn stack<'a>(
        symbols: &'a Symbols,
        machine: &'a Machine,
        skipped: usize,
    ) -> impl Iterator<Item = Activation> + 'a {
        let inspector = &symbols.inspector;
        let name = move |frame: &Frame| {
            inspector.function_at(frame.address).map(|function| &*function.name)
        };
        let mut callee = None;
        let frames = inspector.frames(registers(machine), machine.memory().bytes()).take_while(
            move |frame| {
                (std::mem::replace(&mut callee, name(frame)), name(frame))
                    != (Some("main"), Some("_start"))
            },
        );
        // Once `--check` has stopped the program, how it did so is of no interest.
        let frames = frames.enumerate().skip_while(move |(_, frame)| {
            machine.end().is_some() && name(frame).is_some_and(sd8516_check::is_internal)
        });
        let calls = frames.flat_map(move |(depth, frame)| {
            (0..inspector.calls_at(frame.address).len().max(1)).map(move |inlined| Activation {
                frame,
                depth,
                inlined,
            })
        });
        calls.skip(skipped)
    }

    pub fn call<'a>(&self, symbols: &'a Symbols) -> Option<Call<'a>> {
        symbols.inspector.calls_at(self.frame.address).get(self.inlined).copied()
    }

    pub fn source(&self, symbols: &Symbols) -> Option<SourceLine> {
        self.call(symbols).map_or_else(|| symbols.line_at(self.frame.address), |call| call.source)
    }

    pub fn name<'a>(&self, symbols: &'a Symbols) -> &'a str {
        self.call(symbols).map_or("??", |call| call.name)
    }
}

impl Debugger {
    pub fn stack(&self) -> impl Iterator<Item = Activation> + '_ {
        Activation::stack(&self.symbols, self.machine(), self.unentered)
    }

    /// The innermost call, whether or not the user has stepped into it.
    pub(crate) fn running_frame(&self) -> Activation {
        Activation {
            frame: self.symbols.inspector.frame(registers(self.machine())),
            depth: 0,
            inlined: 0,
        }
    }

    pub fn selected_frame(&self) -> Activation {
        self.stack().nth(self.selected).unwrap_or_else(|| self.running_frame())
    }

    pub fn selected_level(&self) -> usize {
        self.selected
    }

    pub fn select(&mut self, level: usize) -> Result<()> {
        if self.stack().nth(level).is_none() {
            fail!("No frame at level {level}.");
        }
        self.selected = level;
        Ok(())
    }

    /// Selects the innermost frame that is the user's own code, not the library's.
    pub(crate) fn select_own_frame(&mut self) {
        let own = self.stack().position(|frame| self.symbols.is_own(frame.source(&self.symbols)));
        self.selected = own.unwrap_or(0);
    }

    /// Such as `0x30112 in move (dx=1, hero=0x31000 <hero>) at game.c:12`.
    pub fn describe_frame(&self, activation: Activation) -> String {
        let (symbols, Frame { address, registers, .. }) = (&self.symbols, activation.frame);
        let starts_line =
            symbols.inspector.row_at(address).is_some_and(|row| row.range.start == registers.ip);
        let shows_address = !starts_line
            && (activation.inlined == 0 || activation.depth == 0 && self.unentered == 0);
        let mut evaluator = self.evaluator(activation);
        let format = Format { is_brief: true, elements: 40, ..Format::default() };
        let parameters = evaluator.locals().into_iter().filter(|&(.., is_parameter)| is_parameter);
        let arguments: Vec<_> = parameters
            .map(|(name, value, _)| format!("{name}={}", evaluator.show(&value, format)))
            .collect();
        format!(
            "{}{} ({}){}{}",
            if shows_address { format!("{:#08x} in ", registers.ip) } else { String::new() },
            activation.name(symbols),
            arguments.join(", "),
            activation
                .source(symbols)
                .map_or(String::new(), |at| format!(" at {}", symbols.file_and_line(at))),
            if activation.call(symbols).is_some_and(|call| call.is_inlined) {
                " [inlined]"
            } else {
                ""
            },
        )
    }
}
