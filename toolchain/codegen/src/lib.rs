//! The SD-8516 code generator: from an IR module to the assembler's input.
//!
//! Each function goes through the stages in [`compile`], callees before their callers:
//!
//! ```text
//! IR -> legalise -> low IR -> select -> machine IR -> allocate -> lower -> real instructions -> polish -> output
//! ```
#![forbid(unsafe_code)]

mod abi;
mod allocate;
mod cost;
mod demote;
mod finish;
mod flow;
mod legalise;
mod lir;
mod mir;
mod output;
mod program;
mod rebase;
mod registers;
mod select;
mod template;
mod trailing;

use std::fmt;

use sd8516_asm::Unit;
use sd8516_ir::{Module, SymbolId};

use output::Output;
use program::Program;

/// What to prefer where there is a choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    /// Every call keeps its frame and the standard convention.
    Debug,
    #[default]
    Speed,
    Size,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub goal: Goal,
    /// The module is all of the program's C, with what is unused already dropped.
    pub whole_program: bool,
    /// Prove each register allocation with the independent checker.
    pub verify: bool,
}

/// Why a module cannot be compiled. Line 0 means that no place is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub message: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)
    }
}

impl std::error::Error for Error {}

const OUT_OF_REGISTERS: &str = "inline assembly needs more registers than there are";

pub fn generate(module: &Module, options: &Options) -> Result<Unit, Error> {
    let mut program = Program::new(module, options);
    let mut output = Output::new(&program, options.whole_program);
    for symbol in program.callees_first() {
        compile(&mut program, symbol, options, &mut output)?;
    }
    output.data(&program);
    Ok(output.unit)
}

fn compile(
    program: &mut Program,
    symbol: SymbolId,
    options: &Options,
    output: &mut Output,
) -> Result<(), Error> {
    let definition = &program.module[symbol];
    let (Some(source), name) = (definition.function(), &definition.name) else { return Ok(()) };

    let mut low = legalise::legalise(program, symbol, source)?;
    let mut flow = flow::Flow::new(&mut low);
    if rebase::rebase(&mut low, &flow) {
        flow = flow::Flow::new(&mut low);
    }
    trailing::copy_early(&mut low, &flow);
    demote::demote(&mut low, &flow);
    let function = select::select(program, &low, flow);
    let allocation = allocate::allocate(&function).map_err(|failure| {
        program.error(function.insts[failure.0 as usize].loc, OUT_OF_REGISTERS)
    })?;
    if options.verify {
        allocate::check(&function, &allocation).map_err(|problem| {
            program.error(
                definition.loc,
                format!("internal error: wrong register allocation in `{name}`: {problem}"),
            )
        })?;
    }
    let mut code =
        finish::lower(program, symbol, &function, &allocation, &low.stack).ok_or_else(|| {
            program.error(
                definition.loc,
                format!("the local variables of `{name}` need more than the machine's 16 MiB"),
            )
        })?;
    let order = finish::polish(&mut code, options.goal);

    program.set_clobbers(symbol, code.written);
    output.function(program, symbol, &code, &order);
    Ok(())
}
