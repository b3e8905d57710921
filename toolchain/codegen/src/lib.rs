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
mod debug;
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
use sd8516_ir::{Module, SymbolId, bottom_up};

use finish::code::Code;
use output::Output;
use program::{Program, Survey};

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
    let survey = Survey::new(module, options);
    let functions = survey.callees_first();
    let callees = |id| survey.awaited(id);
    let results = bottom_up::map::<Result<Compiled, Error>>(
        module,
        &functions,
        callees,
        |symbol, earlier| {
            let written = |callee| Some(earlier.get(callee)?.as_ref().ok()?.code.written);
            compile(survey.program(&written), symbol, options)
        },
    );
    let mut program = survey.program(&|_| None);
    let mut output = Output::new(&program, options.whole_program);
    for (symbol, result) in functions.into_iter().zip(results) {
        let Compiled { code, order, helpers } = result?;
        program.helpers = helpers;
        output.function(&program, symbol, &code, &order);
    }
    output.data(&program);
    Ok(output.unit)
}

struct Compiled {
    code: Code,
    /// Of its blocks.
    order: Vec<usize>,
    helpers: Vec<&'static str>,
}

fn compile(mut program: Program, symbol: SymbolId, options: &Options) -> Result<Compiled, Error> {
    let program = &mut program;
    let definition = &program.module[symbol];
    let (source, name) = (definition.function().expect("it is a function"), &definition.name);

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
        finish::lower(program, symbol, &function, &allocation, &low).ok_or_else(|| {
            program.error(
                definition.loc,
                format!("the local variables of `{name}` need more than the machine's 16 MiB"),
            )
        })?;
    let order = finish::polish(&mut code, options.goal);
    Ok(Compiled { code, order, helpers: std::mem::take(&mut program.helpers) })
}
