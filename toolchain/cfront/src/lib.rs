//! The C front end of sd8516: text in, IR out.
//!
//! ```text
//! bytes -> preprocess -> tokens -> parse -> ast -> check -> tree -> lower -> ir::Module
//! ```
//!
//! The first three stages run together, one declaration at a time. Everything that they build lives in one arena.

mod arithmetic;
mod ast;
mod check;
mod context;
mod limits;
mod literal;
mod lower;
mod messages;
mod options;
mod parse;
mod preprocess;
mod token;
mod tree;
mod types;

pub use messages::Warnings;
pub use options::{Language, MacroOption, Options};

use check::Checker;
use context::{Context, Loc};
use messages::catalogue as msg;
use parse::Parser;
use preprocess::Preprocessor;
use sd8516_diagnostics::{Diagnostic, FileId, SourceMap, Span};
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

/// Does the work on a thread of its own, whose stack is large enough for the nesting limits.
fn run<T: Send>(
    sources: &mut SourceMap,
    file: FileId,
    options: &Options,
    work: impl for<'a> FnOnce(&'a Context<'a>, Preprocessor<'a>) -> (Option<T>, Vec<PathBuf>) + Send,
) -> Output<T> {
    let job = || {
        let arena = bumpalo::Bump::new();
        let cx = Context::new(&arena, options, std::mem::take(sources));
        if cx.sources.borrow().file(file).text().len() as u64 > limits::SOURCE_BYTES {
            cx.report(
                Loc::default(),
                msg::too_much_source(limits::INCLUDES, limits::SOURCE_BYTES >> 20),
            );
        }
        let (result, dependencies) = work(&cx, Preprocessor::for_file(&cx, file));
        *sources = cx.sources.take();
        Output {
            result: result.filter(|_| !cx.has_errors()),
            diagnostics: cx.diagnostics.take(),
            dependencies,
        }
    };
    std::thread::scope(|scope| {
        match std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, job) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(error) => {
                let diagnostics = vec![Diagnostic::error(Span::NONE, msg::no_thread(error).text)];
                Output { result: None, diagnostics, dependencies: Vec::new() }
            }
        }
    })
}
