//! Works out whether a function writes memory, reads it, or returns, for its callers to use.

use sd8516_ir::{Attributes, Cfg, Flags, Function, Inst, Linkage, Table, Terminator};

use crate::analysis::alias::{Aliases, Extent, Object};
use crate::manager::Context;

/// Never reports a change, since the body stays as it is.
pub fn run(function: &mut Function, context: &Context) -> bool {
    if context.module[context.id].linkage == Linkage::Weak
        || function.attributes.intersects(Attributes::NAKED | Attributes::INTERRUPT)
    {
        return false;
    }
    let has_assembly = function.insts().any(|value| matches!(function.inst(value), Inst::Asm(_)));
    if !has_assembly
        && !function.blocks.iter().any(|block| matches!(block.terminator, Terminator::Return(_)))
    {
        function.attributes |= Attributes::NO_RETURN;
    }
    let is_quiet = |value| match function.inst(value) {
        Inst::Call(call) => {
            context.callee_attributes(function, call).contains(Attributes::NO_WRITES)
        }
        _ => !function[value].flags.contains(Flags::VOLATILE),
    };
    if has_assembly
        || function.signature.returns_struct()
        || !function.insts().all(is_quiet)
        || !can_always_return(function)
    {
        return false;
    }
    let aliases = Aliases::new(function, context);
    let is_own = |extent| {
        matches!(extent, Extent::Nothing)
            || matches!(extent, Extent::Only(location) if matches!(location.object, Object::Local(_)))
    };
    let writes = function.insts().any(|value| !is_own(aliases.writes(function, value)));
    let reads = function.insts().any(|value| !is_own(aliases.reads(function, value)));
    if !writes {
        function.attributes |= if reads {
            Attributes::NO_WRITES
        } else {
            Attributes::NO_WRITES | Attributes::NO_READS
        };
    }
    false
}

/// Whether every block has a way to a return. C lets a loop that has a way out be assumed to take it.
fn can_always_return(function: &Function) -> bool {
    let cfg = Cfg::new(function);
    let mut returns = Table::filled(function.blocks.len(), false);
    let mut pending: Vec<_> = cfg
        .order
        .iter()
        .copied()
        .filter(|&block| matches!(function[block].terminator, Terminator::Return(_)))
        .collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut returns[block], true) {
            pending.extend(cfg.predecessors(block));
        }
    }
    cfg.order.iter().all(|&block| returns[block])
}
