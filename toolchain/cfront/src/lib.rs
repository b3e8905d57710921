//! The C front end of sd8516: text in, IR out.
//!
//! ```text
//! bytes -> preprocess -> tokens -> parse -> ast -> check -> tree -> lower -> ir::Module
//! ```
//!
//! The first three stages run together, one declaration at a time. Everything that they build lives in one arena.
//! They recurse as deeply as the text nests, so the caller needs a stack of [`sd8516_ir::bottom_up::STACK_BYTES`].

mod arithmetic;
mod ast;
mod check;
mod context;
mod limits;
mod literal;
mod lower;
mod messages;
mod names;
mod options;
mod parse;
mod preprocess;
mod token;
mod tree;
mod types;

pub use messages::Warnings;
pub use options::{Language, MacroOption, Options};

use check::Checker;
use context::Context;
use parse::Parser;
use preprocess::Preprocessor;
use sd8516_diagnostics::{Diagnostic, FileId, SourceMap};
use std::path::PathBuf;

#[derive(Debug)]
pub struct Output<T> {
    /// `None` if there was an error.
    pub result: Option<T>,
    pub diagnostics: Vec<Diagnostic>,
    /// The headers and embedded files that were read from disk, as often as they were read.
    pub dependencies: Vec<PathBuf>,
}

/// Compiles a file, whose name in `sources` is its path. What it includes is added to `sources`.
pub fn compile(
    sources: &mut SourceMap,
    file: FileId,
    options: &Options,
) -> Output<sd8516_ir::Module> {
    run(sources, file, options, |cx, preprocessor| {
        let mut parser = Parser::new(cx, preprocessor);
        let unit = Checker::new(cx).check(&mut parser);
        let name = cx.sources.borrow().file(file).name().to_owned();
        (
            (!cx.has_errors()).then(|| lower::lower(cx, &unit, name)),
            parser.preprocessor.dependencies,
        )
    })
}

/// The text of a file after preprocessing.
pub fn preprocess(sources: &mut SourceMap, file: FileId, options: &Options) -> Output<Vec<u8>> {
    run(sources, file, options, |_, mut preprocessor| {
        let text = preprocessor.print();
        let text = if options.list_macros { preprocessor.print_macros() } else { text };
        (Some(text), preprocessor.dependencies)
    })
}

/// Gives `work` a test of whether a name is a keyword or has a meaning once the system header `file` is included.
pub fn with_names_of<T>(
    file: &str,
    options: &Options,
    work: impl FnOnce(&dyn Fn(&str) -> bool) -> T,
) -> T {
    let arena = bumpalo::Bump::new();
    let cx = Context::new(&arena, options, SourceMap::new());
    let header = check::Header::read(&cx, file);
    work(&|text| {
        let name = cx.name(text);
        name.0.kind != token::TokenKind::Identifier || header.defines(name)
    })
}

fn run<T>(
    sources: &mut SourceMap,
    file: FileId,
    options: &Options,
    work: impl for<'a> FnOnce(&'a Context<'a>, Preprocessor<'a>) -> (Option<T>, Vec<PathBuf>),
) -> Output<T> {
    let arena = bumpalo::Bump::new();
    let cx = Context::new(&arena, options, std::mem::take(sources));
    let (result, dependencies) = work(&cx, Preprocessor::for_file(&cx, file));
    *sources = cx.sources.take();
    let result = result.filter(|_| !cx.has_errors());
    Output { result, diagnostics: cx.diagnostics.take(), dependencies }
}
