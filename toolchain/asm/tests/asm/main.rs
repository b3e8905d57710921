//! The assembler, from text and from a compiler's unit.

mod compiled;
mod errors;
mod language;
mod registers;
mod round_trip;

use sd8516_asm::{Options, Output, assemble_file};
use sd8516_diagnostics::SourceMap;
use sd8516_object::Object;

/// The output, and its messages as the user sees them.
fn attempt(text: impl AsRef<[u8]>, options: &Options) -> (Output, String) {
    let mut map = SourceMap::new();
    let file = map.add("test.sda", text.as_ref().to_vec());
    let output = assemble_file(&mut map, file, options);
    let messages =
        output.diagnostics.iter().map(|diagnostic| map.render(diagnostic, false)).collect();
    (output, messages)
}

#[track_caller]
fn object(text: impl AsRef<[u8]>) -> Object {
    let (output, messages) = attempt(text, &Options::default());
    output.object.expect(&messages)
}

/// The contents of all sections.
#[track_caller]
fn bytes(text: impl AsRef<[u8]>) -> Vec<u8> {
    object(text).sections.into_iter().flat_map(|section| section.bytes).collect()
}

/// The instructions that `text` becomes at address $100.
#[track_caller]
fn code(text: &str) -> Vec<String> {
    let bytes = bytes(format!(".address $100\n{text}"));
    let mut offset = 0;
    let next = || {
        let decoded = sd8516_isa::decode(&bytes[offset..], 0x100 + offset as u32)?;
        offset += decoded.length();
        Some(decoded.instruction.to_string())
    };
    std::iter::from_fn(next).collect()
}
