//! Drops the symbols that nothing needs, and puts the rest in order.

use sd8516_ir::{Function, Id, Linkage, Module, SymbolId, Table, Variable};

use crate::Options;
use crate::analysis::calls::{self, CallGraph};
use crate::edit::bindings;
use crate::manager::Untidy;

pub fn run(module: &mut Module, _: &Options, _: &mut Untidy) -> bool {
    let mut is_needed = calls::roots(module);
    for (id, symbol) in module.symbols.entries() {
        is_needed[id] |=
            symbol.is_emitted() && !matches!(symbol.linkage, Linkage::Private | Linkage::LinkOnce);
    }
    let mut pending: Vec<SymbolId> = is_needed.ids().filter(|&id| is_needed[id]).collect();
    while let Some(id) = pending.pop() {
        module[id].for_each_reference(|referred| {
            pending.extend((!std::mem::replace(&mut is_needed[referred], true)).then_some(referred))
        });
    }
    for id in is_needed.ids().filter(|&id| !is_needed[id]) {
        if let (
            Some(global),
            Some(Variable { size: size @ ..=8, constant: true, data: Some(data) }),
        ) = (module.symbols[id].global, module.symbols[id].variable())
        {
            module.debug.globals[global as usize].constant =
                data.relocations.is_empty().then(|| data.bits_at(0, *size));
        }
    }
    keep_in_order(module, is_needed.ids().filter(|&id| is_needed[id]).collect())
}

/// Bodies that were only there to be inlined become declarations.
pub fn drop_borrowed_bodies(module: &mut Module, options: &Options, untidy: &mut Untidy) -> bool {
    let mut changed = false;
    for symbol in
        module.symbols.iter_mut().filter(|symbol| symbol.linkage == Linkage::AvailableExternally)
    {
        if let Some(function) = symbol.function_mut() {
            let attributes = function.attributes;
            *function = Function::new(std::mem::take(&mut function.signature));
            function.attributes = attributes;
            (symbol.linkage, changed) = (Linkage::External, true);
        }
    }
    if changed {
        run(module, options, untidy);
    }
    changed
}

/// Puts each function just after the functions that it is the first to call, so that calls are short.
pub fn order_by_calls(module: &mut Module, _: &Options, _: &mut Untidy) -> bool {
    let mut order: Vec<SymbolId> = module
        .symbols
        .ids()
        .filter(|&id| module[id].function().is_none_or(Function::is_declaration))
        .collect();
    order.extend(CallGraph::new(module).bottom_up);
    // Constructors of one priority run in the order of their definitions.
    let places: Vec<usize> = (0..order.len())
        .filter(|&place| module[order[place]].function().is_some_and(Function::runs_by_itself))
        .collect();
    let mut listed: Vec<SymbolId> = places.iter().map(|&place| order[place]).collect();
    listed.sort_unstable();
    places.into_iter().zip(listed).for_each(|(place, id)| order[place] = id);
    keep_in_order(module, order)
}

fn keep_in_order(module: &mut Module, order: Vec<SymbolId>) -> bool {
    if order.iter().copied().eq(module.symbols.ids()) {
        return false;
    }
    let mut renamed = Table::filled(module.symbols.len(), SymbolId(0));
    order.iter().enumerate().for_each(|(place, &id)| renamed[id] = SymbolId::new(place));
    let mut old: Table<SymbolId, _> =
        std::mem::take(&mut module.symbols).into_vec().into_iter().map(Some).collect();
    module.symbols = order.into_iter().filter_map(|id| old[id].take()).collect();
    for symbol in module.symbols.iter_mut() {
        if let Some(function) = symbol.function_mut() {
            bindings::forget_symbols(function, |id| old[id].is_some());
        }
        symbol.rename_references(|id| renamed[id]);
    }
    true
}
