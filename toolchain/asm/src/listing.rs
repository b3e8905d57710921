//! The listing: each line of source with its address, bytes and cycles.

use std::fmt::Write;

use sd8516_diagnostics::{SourceMap, printable};
use sd8516_isa::{Flow, Instruction};
use sd8516_object::Object;

use crate::layout::Layout;
use crate::unit::Item;

const BYTES_SHOWN: usize = 8;

/// One row of a listing or a disassembly, up to the text.
pub(crate) fn columns(address: u32, bytes: &[u8], cycles: &str) -> String {
    let mut hex = String::new();
    for byte in bytes {
        let _ = write!(hex, "{byte:02X} ");
    }
    format!("{address:06X}  {hex:<25}{cycles:>5}  ")
}

/// `3`, or `2/3` for a branch that is not taken and taken, or `4+` where the work done adds more.
pub(crate) fn cycles(instruction: &Instruction, length: usize) -> String {
    let cycles = instruction.cycles(length);
    match instruction.op.flow() {
        Flow::Branch if instruction.target().is_some() => format!("{cycles}/{}", cycles + 1),
        Flow::Branch | Flow::Repeat => format!("{cycles}+"),
        Flow::Next | Flow::Jump | Flow::Call | Flow::Return => cycles.to_string(),
    }
}

pub(crate) fn list(layout: &Layout<'_>, object: &Object, map: &SourceMap) -> String {
    let statements: Vec<_> = layout.slots().collect();
    let mut out = String::new();
    for group in statements.chunk_by(|_, ((next, _), _)| !matches!(next, Item::Listed)) {
        let ((Item::Listed, span), _) = group[0] else { continue };
        let Some(at) = map.position(*span) else { continue };
        let placed = || {
            group.iter().filter(|((item, _), slot)| slot.size > 0 || matches!(item, Item::Label(_)))
        };
        let start = match placed().next() {
            None => " ".repeat(columns(0, &[], "").len()),
            Some((_, first)) => {
                let section = &object.sections[first.section as usize];
                let size: u32 = placed().map(|(_, slot)| slot.size).sum();
                let bytes = section.bytes.get(first.offset as usize..).unwrap_or_default();
                let cost = placed().find_map(|((item, _), slot)| match item {
                    Item::Instruction(used) => {
                        Some(cycles(layout.unit.instruction_of(used), slot.size as usize))
                    }
                    _ => None,
                });
                let shown =
                    if cost.is_some() { size as usize } else { BYTES_SHOWN.min(size as usize) };
                let address = section.address.unwrap_or(0) + first.offset;
                columns(address, &bytes[..shown.min(bytes.len())], &cost.unwrap_or_default())
            }
        };
        let text = printable(&String::from_utf8_lossy(map.file(at.file).line(at.line)));
        let _ = writeln!(out, "{}", format!("{start}{:>5}  {text}", at.line).trim_end());
    }
    out
}
