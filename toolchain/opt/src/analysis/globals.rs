//! How the module as a whole uses each of its variables.

use sd8516_ir::{Inst, Linkage, Module, SymbolId, Table};

use super::alias::{self, Use};
use super::calls;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Its address may be held where it cannot be followed, so the other fields tell only part.
    pub escapes: bool,
    pub is_read: bool,
    pub is_written: bool,
}

pub fn usage(module: &Module) -> Table<SymbolId, Usage> {
    let roots = calls::roots(module);
    // The linker may put a section's variables side by side, to be walked as an array.
    let is_open = |(id, symbol): (SymbolId, &sd8516_ir::Symbol)| {
        roots[id] || symbol.linkage != Linkage::Private || symbol.section.is_some()
    };
    let mut usage: Table<SymbolId, Usage> = module
        .symbols
        .entries()
        .map(|entry| Usage { escapes: is_open(entry), ..Usage::default() })
        .collect();
    for symbol in module.symbols.iter() {
        let Some(function) = symbol.function() else {
            symbol.for_each_reference(|referred| usage[referred].escapes = true);
            continue;
        };
        let origins = alias::origins(function);
        alias::for_each_pointer_use(function, |pointer, kind| {
            let Inst::Symbol(id, _) = *function.inst(origins[pointer]) else { return };
            match kind {
                Use::Read => usage[id].is_read = true,
                Use::Write => usage[id].is_written = true,
                Use::Escape => usage[id].escapes = true,
            }
        });
    }
    usage
}
