//! C expressions over the stopped program.
//!
//! An [`Evaluator`] never touches the machine. It notes what it reads, which is what a watchpoint watches, and lists
//! the changes that it wants, so that an expression that fails halfway changes nothing.

mod arithmetic;
mod evaluate;
mod format;
pub(crate) mod lexer;
mod names;
mod parser;
mod printf;
mod value;

use std::collections::BTreeMap;
use std::ops::Range;

use sd8516_inspect::{Call, Types};
use sd8516_machine::Machine;

pub use format::Format;
pub use names::Register;
pub use parser::Expression;
pub use printf::Message;
pub use value::Value;

use crate::{Activation, Result, Symbols, fail};

/// The values that the user has printed or named.
#[derive(Default)]
pub struct Remembered {
    pub history: Vec<Value>,
    pub variables: BTreeMap<String, Value>,
}

#[derive(Clone, Debug)]
pub enum Change {
    Memory(u32, Vec<u8>),
    Register(Register, u64),
    Variable(String, Value),
}

pub struct Evaluator<'a> {
    symbols: &'a Symbols,
    machine: &'a Machine,
    remembered: &'a Remembered,
    activation: Activation,
    call: Option<Call<'a>>,
    /// Set in the operand of `sizeof`, and wherever else only the type counts.
    is_unevaluated: bool,
    pub(crate) reads: Vec<Range<u32>>,
    /// Whether it has read something that is not in memory: a register, the beam or the clock.
    pub(crate) read_processor: bool,
    pub(crate) read_locals: bool,
    pub(crate) changes: Vec<Change>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        symbols: &'a Symbols,
        machine: &'a Machine,
        remembered: &'a Remembered,
        activation: Activation,
    ) -> Self {
        Evaluator {
            symbols,
            machine,
            remembered,
            activation,
            call: activation.call(symbols),
            is_unevaluated: false,
            reads: Vec::new(),
            read_processor: false,
            read_locals: false,
            changes: Vec::new(),
        }
    }

    pub fn parse(&self, text: &str) -> Result<Expression> {
        parser::parse(text, &|name| self.is_typedef(name))
    }

    pub fn evaluate_text(&mut self, text: &str) -> Result<Value> {
        let expression = self.parse(text)?;
        self.evaluate(&expression)
    }

    /// Fails if anything so far has assigned to memory or a register.
    pub fn forbid_changes(&self) -> Result<()> {
        if self.changes.iter().any(|change| !matches!(change, Change::Variable(..))) {
            fail!("This expression may not change the program. Did you mean '=='?");
        }
        Ok(())
    }

    pub fn types(&self) -> &'a Types {
        self.symbols.inspector.types()
    }
}
