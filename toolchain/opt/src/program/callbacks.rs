//! Gives a function that is passed different callbacks a copy for each, in which the callback is called
//! directly and can be inlined. A sort with two comparisons is the usual case.

use rustc_hash::FxHashMap;
use sd8516_ir::{Attributes, Function, Inst, Linkage, Module, SymbolId, Value};

use crate::analysis::cost;
use crate::manager::Untidy;
use crate::{Level, Options};

const MAX_VALUES: usize = 600;
const MAX_COPIES: usize = 32;

/// A function, the position of one of its parameters, and the callback that it gets there.
type Use = (SymbolId, usize, SymbolId);

pub fn run(module: &mut Module, options: &Options, untidy: &mut Untidy) -> bool {
    let mut copies: FxHashMap<Use, SymbolId> = FxHashMap::default();
    // Copies are visited too, since they may pass their callback on.
    let mut caller = SymbolId(0);
    while options.level == Level::O2 && (caller.0 as usize) < module.symbols.len() {
        let sites: Vec<(Value, Use)> = module[caller]
            .function()
            .into_iter()
            .flat_map(|function| {
                function.insts().filter_map(|value| Some((value, find(module, function, value)?)))
            })
            .collect();
        for (site, key) in sites {
            if !copies.contains_key(&key) && copies.len() < MAX_COPIES {
                let copy = add_copy(module, key);
                untidy.mark(&module[copy].name);
                copies.insert(key, copy);
            }
            if let (Some(&copy), Some(function)) = (copies.get(&key), module[caller].function_mut())
            {
                let callee = function.symbol(copy, 0);
                if let Inst::Call(call) = &mut function[site].inst {
                    call.callee = callee;
                }
            }
        }
        caller.0 += 1;
    }
    !copies.is_empty()
}

fn find(module: &Module, function: &Function, value: Value) -> Option<Use> {
    let Inst::Call(call) = function.inst(value) else { return None };
    let has_body = |id: SymbolId| module[id].function().filter(|_| module[id].is_final());
    let (position, callback) = call.args.iter().enumerate().find_map(|(position, &arg)| {
        Some((position, function.as_symbol(arg).filter(|&id| has_body(id).is_some())?))
    })?;
    let id = function
        .as_symbol(call.callee)
        .filter(|&id| module[id].linkage != Linkage::AvailableExternally)?;
    let callee = has_body(id).filter(|callee| {
        callee.values.len() <= MAX_VALUES && call.signature.suits(&callee.signature)
    })?;
    let is_param = |value: Value| *callee.inst(value) == Inst::Param(position as u32);
    let passes_it_on = callee.direct_calls().any(|(next, inner)| {
        next != id && has_body(next).is_some() && inner.args.iter().any(|&arg| is_param(arg))
    });
    let calls_it = callee
        .insts()
        .any(|value| matches!(callee.inst(value), Inst::Call(inner) if is_param(inner.callee)));
    let can_copy = !callee.attributes.intersects(Attributes::NO_INLINE | Attributes::NAKED)
        && callee.blocks.ids().all(|block| cost::can_copy(callee, block));
    ((calls_it || passes_it_on) && can_copy).then_some((id, position, callback))
}

fn add_copy(module: &mut Module, (id, position, callback): Use) -> SymbolId {
    let mut copy = module[id].clone();
    (copy.linkage, copy.used) = (Linkage::Private, false);
    copy.name = format!("{}.{}", copy.name, module[callback].name);
    while module.find(&copy.name).is_some() {
        copy.name.push('_');
    }
    if let Some(function) = copy.function_mut() {
        (function.constructor, function.destructor) = (None, None);
        let (param, callback) = (function.param(position), function.symbol(callback, 0));
        function.map_uses(|value| if value == param { callback } else { value });
    }
    module.add(copy)
}
