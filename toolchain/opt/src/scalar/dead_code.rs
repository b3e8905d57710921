//! Removes instructions that no effect depends on, cycles of phis included.

use sd8516_ir::{Attributes, Function, Inst, Table, Value};

use crate::edit::bindings;
use crate::manager::Context;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let mut is_live = Table::filled(function.values.len(), false);
    let mut pending: Vec<Value> = Vec::with_capacity(function.values.len());
    for block in function.blocks.iter() {
        pending.extend(block.insts.iter().filter(|&&value| must_run(function, context, value)));
        pending.extend(block.terminator.operand());
    }
    pending.iter().for_each(|&value| is_live[value] = true);
    while let Some(value) = pending.pop() {
        function.inst(value).for_each_operand(|operand| {
            if !std::mem::replace(&mut is_live[operand], true) {
                pending.push(operand);
            }
        });
    }
    bindings::salvage(function, &is_live);
    let mut changed = false;
    for block in function.blocks.iter_mut() {
        let count = block.insts.len();
        block.insts.retain(|&value| is_live[value]);
        changed |= block.insts.len() < count;
    }
    changed
}

pub fn must_run(function: &Function, context: &Context, value: Value) -> bool {
    match function.inst(value) {
        // Even a `pure` function writes its struct result.
        Inst::Call(call) => {
            !context.callee_attributes(function, call).contains(Attributes::NO_WRITES)
                || call.signature.returns_struct()
        }
        _ => function.has_effect(value),
    }
}
