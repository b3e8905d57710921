//! Merges equal constants whose addresses do not matter, such as string literals.

use rustc_hash::FxHashMap;
use sd8516_ir::{Linkage, Module, SymbolId, Table};

use crate::Options;
use crate::analysis::calls;
use crate::manager::Untidy;

pub fn run(module: &mut Module, _: &Options, _: &mut Untidy) -> bool {
    let (roots, mut first) = (calls::roots(module), FxHashMap::default());
    let mut kept: Table<SymbolId, SymbolId> = module.symbols.ids().collect();
    for (id, symbol) in module.symbols.entries() {
        if let Some(variable) = symbol.variable().filter(|variable| variable.constant)
            && symbol.unnamed_address
            && symbol.linkage == Linkage::Private
            && symbol.section.is_none()
            && !roots[id]
        {
            kept[id] = *first.entry((variable.size, symbol.align, &variable.data)).or_insert(id);
        }
    }
    let changed = kept.entries().any(|(id, &kept)| id != kept);
    for symbol in module.symbols.iter_mut().filter(|_| changed) {
        symbol.rename_references(|id| kept[id]);
    }
    changed
}
