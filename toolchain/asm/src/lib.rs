//! The SD-8516 assembler and disassembler. `docs/assembler.md` describes the language.
//!
//! ```text
//! text -> parse -> Unit -> layout (sizes, until they settle) -> emit -> Object
//!                   ^
//!                   the compiler starts here
//! ```

mod disassemble;
mod emit;
mod expression;
mod layout;
mod listing;
mod parse;
mod print;
mod select;
mod unit;

pub use disassemble::{Style, disassemble};
pub use sd8516_object::{Binding, LineFlags, SectionKind, SymbolKind};
pub use unit::{Label, SectionSpec, Unit};

use std::path::PathBuf;

use sd8516_diagnostics::{Diagnostic, FileId, SourceMap};
use sd8516_object::Object;

/// After this many errors the assembler gives up on a file.
const MOST_ERRORS: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Where `.include` and `.incbin` look, after the including file's folder.
    pub include_dirs: Vec<PathBuf>,
    /// Files by name and text, which they look at last.
    pub built_in_files: &'static [(&'static str, &'static str)],
    /// `NAME` or `NAME=expression`, defined before the first line.
    pub constants: Vec<String>,
    pub listing: bool,
}

#[derive(Debug, Default)]
pub struct Output {
    /// `None` after an error.
    pub object: Option<Object>,
    pub diagnostics: Vec<Diagnostic>,
    /// The files that `.include` and `.incbin` read from disk.
    pub dependencies: Vec<PathBuf>,
    /// Empty unless [`Options::listing`] asks for it.
    pub listing: String,
}

/// Assembles a source file.
pub fn assemble_file(map: &mut SourceMap, file: FileId, options: &Options) -> Output {
    let mut parser = parse::Parser::new(map, options, Unit::default());
    parser.read_file(file);
    if parser.misread_registers() {
        parser = parser.restart(Unit::default());
        parser.read_file(file);
    }
    finish(parser, options)
}

/// Assembles what a compiler made. `map` receives its inline assembly.
pub fn assemble(map: &mut SourceMap, mut unit: Unit, options: &Options) -> Output {
    unit.compiled = true;
    // A rehearsal finds the symbols that hide registers, which spares a copy of the unit to start again from.
    let texts = parse::InlineText::all_in(&unit, map);
    let mut rehearsal =
        parse::Parser::new(map, options, Unit { compiled: true, ..Unit::default() });
    rehearsal.read_inline_assembly(&texts);
    let mut parser = rehearsal.restart(unit);
    parser.read_inline_assembly(&texts);
    finish(parser, options)
}

fn finish(parser: parse::Parser<'_>, options: &Options) -> Output {
    let parse::Parsed { mut unit, map, mut diagnostics, dependencies, expansions } =
        parser.finish();
    let mut output = Output { dependencies, ..Output::default() };
    if !diagnostics.iter().any(Diagnostic::is_error) {
        let debug = std::mem::take(&mut unit.debug);
        let emitted = layout::Layout::new(&unit).map_err(|error| vec![error]).and_then(|layout| {
            let object = emit::emit(&layout, debug)?;
            if options.listing {
                output.listing = listing::list(&layout, &object, map);
            }
            Ok(object)
        });
        match emitted {
            Ok(object) => output.object = Some(object),
            Err(errors) => diagnostics.extend(errors.into_iter().take(MOST_ERRORS)),
        }
    }
    output.diagnostics =
        diagnostics.into_iter().map(|diagnostic| expansions.trace(map, diagnostic)).collect();
    output
}
