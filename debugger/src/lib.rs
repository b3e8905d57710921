//! A source-level debugger that runs forwards and backwards, for the terminal and for editors.
//!
//! It does no host I/O. A front end gives the [`Debugger`] a [`Target`], which runs the machine and can seek any
//! earlier cycle, and then calls its methods or feeds GDB's commands to a [`Console`].

#![forbid(unsafe_code)]

mod breakpoints;
mod command;
mod disassembly;
mod expression;
mod location;
mod motion;
mod stack;
mod symbols;
mod target;
mod types;
mod watch;

use std::any::Any;

use sd8516_diagnostics::printable;
use sd8516_machine::Machine;

pub use breakpoints::{Breakpoint, Hit, Outcome, Trigger};
pub use command::Console;
pub use disassembly::Disassembled;
pub use expression::{Evaluator, Expression, Format, Message, Register, Value};
pub use location::Location;
pub use motion::{Direction, Motion, Stop};
pub use stack::{Activation, registers};
pub use symbols::Symbols;
pub use target::{Launch, Run, Target};
pub use types::{Shape, Ty};
pub use watch::Watch;

use expression::{Change, Remembered};

/// A sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub String);

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

macro_rules! fail {
    ($($message:tt)*) => { return Err($crate::Error(format!($($message)*))) };
}
use fail;

pub struct Debugger {
    target: Box<dyn Target>,
    symbols: Symbols,
    remembered: Remembered,
    breakpoints: Vec<Breakpoint>,
    last_id: u32,
    /// The level of the frame that expressions are about.
    selected: usize,
    /// Inlined calls that start at this instruction, and that the user has not yet stepped into.
    unentered: usize,
    /// What an interrupted run has still to do.
    plan: Option<motion::Plan>,
    /// The cycle in which breakpoints have been dealt with.
    passed: Option<u64>,
    /// The cycles in which the user changed the machine, in order.
    edits: Vec<u64>,
    has_started: bool,
    /// The program is where a fault stopped it, and has not been changed.
    is_at_fault: bool,
}

impl Debugger {
    pub fn new(target: Box<dyn Target>) -> Debugger {
        Debugger {
            symbols: target.symbols(),
            target,
            remembered: Remembered::default(),
            breakpoints: Vec::new(),
            last_id: 0,
            selected: 0,
            unentered: 0,
            plan: None,
            passed: None,
            edits: Vec::new(),
            has_started: false,
            is_at_fault: false,
        }
    }

    /// The target, if it is a `T`. Only the debugger may run or change its machine.
    pub fn target<T: Target>(&mut self) -> Option<&mut T> {
        (&mut *self.target as &mut dyn Any).downcast_mut()
    }

    pub fn machine(&self) -> &Machine {
        self.target.machine()
    }

    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    fn now(&self) -> u64 {
        self.machine().cpu().cycles
    }

    /// Builds the program again and powers on. Breakpoints are set again by their lines and names.
    pub fn restart(&mut self, launch: &Launch) -> Result<()> {
        self.target.restart(launch)?;
        let old = std::mem::replace(&mut self.symbols, self.target.symbols());
        let kept_types = old.inspector.types() == self.symbols.inspector.types();
        if !kept_types {
            self.remembered.history.clear();
            self.remembered.variables.retain(|_, value| matches!(value.ty, Ty::Basic(..)));
        }
        (self.selected, self.unentered, self.plan, self.passed) = (0, 0, None, None);
        self.edits.clear();
        (self.has_started, self.is_at_fault) = (false, false);
        self.set_breakpoints_again();
        Ok(())
    }

    pub fn evaluator(&self, activation: Activation) -> Evaluator<'_> {
        Evaluator::new(&self.symbols, self.machine(), &self.remembered, activation)
    }

    /// Does `work` in the selected frame, and then makes the changes that it asks for.
    pub fn compute<T>(&mut self, work: impl FnOnce(&mut Evaluator) -> Result<T>) -> Result<T> {
        self.compute_in(self.selected_frame(), work)
    }

    pub fn compute_in<T>(
        &mut self,
        activation: Activation,
        work: impl FnOnce(&mut Evaluator) -> Result<T>,
    ) -> Result<T> {
        let mut evaluator = self.evaluator(activation);
        let result = work(&mut evaluator)?;
        let changes = evaluator.changes;
        self.apply(changes)?;
        Ok(result)
    }

    /// The value that `text` has now, in the selected frame.
    pub fn evaluate(&mut self, text: &str) -> Result<Value> {
        self.compute(|evaluator| {
            evaluator.evaluate_text(text).and_then(|value| evaluator.fixed(value))
        })
    }

    /// As much of `size` bytes as is fitted.
    pub fn memory(&self, address: u32, size: u32) -> &[u8] {
        let memory = self.machine().memory();
        let end = address.saturating_add(size).min(memory.fitted());
        &memory.bytes()[address.min(end) as usize..end as usize]
    }

    pub fn write_memory(&mut self, address: u32, bytes: Vec<u8>) -> Result<()> {
        if address as usize + bytes.len() > self.machine().memory().fitted() as usize {
            fail!("Cannot access memory at address {address:#x}");
        }
        self.apply(vec![Change::Memory(address, bytes)])
    }

    /// A change to the machine forgets any future that was run before.
    fn apply(&mut self, changes: Vec<Change>) -> Result<()> {
        for change in changes {
            match change {
                Change::Variable(name, value) => {
                    self.remembered.variables.insert(name, value);
                    continue;
                }
                Change::Memory(address, bytes) => {
                    self.undo_faulty_line()?;
                    self.target.edit(&|machine| machine.poke(address, &bytes))?
                }
                Change::Register(register, value) => {
                    self.target.edit(&|machine| register.set(machine.cpu_mut(), value))?;
                }
            }
            self.is_at_fault = false;
            let now = self.now();
            self.edits.retain(|&cycle| cycle < now);
            self.edits.push(now);
        }
        Ok(())
    }

    /// Names come from the program, and must not steer the terminal.
    fn print(&mut self, text: &str) {
        self.target.print(&printable(text));
    }
}
