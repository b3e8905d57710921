//! Moves an instruction down into the one arm of a branch that needs it.

use sd8516_ir::{
    BinaryOp, Block, Cfg, Dominators, Flags, Function, Inst, Loops, Table, Terminator, Value,
};

use crate::analysis::cost;
use crate::manager::Context;

/// How many levels of the dominator tree are searched for one instruction.
const MAX_DISTANCE: usize = 16;

pub fn run(function: &mut Function, _: &Context) -> bool {
    if function.blocks.len() == 1 {
        return false;
    }
    let reordered = make_room(function);
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let (loops, homes) = (Loops::new(&cfg, &dominators), function.defining_blocks());
    // For each value, a block that dominates all of its uses so far.
    let mut needed: Table<Value, Option<Block>> = Table::filled(function.values.len(), None);
    let note = |needed: &mut Table<Value, Option<Block>>, value: Value, user: Block| {
        let mut above = std::iter::successors(needed[value].or(Some(user)), |&block| {
            Some(dominators.parent(block))
        })
        .take(MAX_DISTANCE);
        needed[value] =
            above.find(|&block| dominators.dominates(block, user)).or(Some(homes[value]));
    };
    for &block in &cfg.order {
        for &phi in function.phis(block) {
            if let Inst::Phi(incoming) = function.inst(phi) {
                incoming.iter().for_each(|&(source, value)| note(&mut needed, value, source));
            }
        }
    }
    let mut arrivals: Table<Block, Vec<Value>> = Table::filled(function.blocks.len(), Vec::new());
    for &block in cfg.order.iter().rev() {
        function[block]
            .terminator
            .operand()
            .into_iter()
            .for_each(|operand| note(&mut needed, operand, block));
        let (mut insts, mut writes_follow) = (std::mem::take(&mut function[block].insts), false);
        let address = |&value: &Value| {
            if let Inst::Load(address) | Inst::Store { address, .. } = *function.inst(value) {
                Some(address)
            } else {
                None
            }
        };
        let accessed: Vec<Value> = insts.iter().filter_map(address).take(MAX_DISTANCE).collect();
        let is_latch =
            function[block].terminator.successors().any(|next| dominators.dominates(next, block));
        insts.reverse();
        insts.retain(|&value| {
            let inst = function.inst(value);
            let is_load = matches!(inst, Inst::Load(_))
                && !function[value].flags.contains(Flags::VOLATILE)
                && !writes_follow;
            let is_arm = |&arm: &Block| {
                // Past a loop's step, the operands' old values would have to be kept.
                let is_level = loops.loop_of(arm) == loops.loop_of(block)
                    || (loops.depth(arm) < loops.depth(block) && !is_latch);
                is_level
                    && matches!(*cfg.predecessors(arm), [source] if source == block || !is_load)
            };
            let can_move = is_load
                || (cost::can_speculate(function, value) && !is_step(function, value, &accessed));
            let lowest = needed[value].filter(|_| can_move);
            let above = std::iter::successors(lowest, |&lower| Some(dominators.parent(lower)));
            let target = above.take(MAX_DISTANCE).take_while(|&lower| lower != block).find(is_arm);
            writes_follow |= function.has_effect(value);
            if !inst.is_phi() {
                inst.for_each_operand(|operand| {
                    note(&mut needed, operand, target.unwrap_or(block))
                });
            }
            target.inspect(|&target| arrivals[target].push(value)).is_none()
        });
        insts.reverse();
        function[block].insts = insts;
    }
    for (block, values) in arrivals.entries() {
        function.mark_moved(values);
        let phi_count = function.phis(block).len();
        function[block].insts.splice(phi_count..phi_count, values.iter().rev().copied());
    }
    reordered || arrivals.iter().any(|values| !values.is_empty())
}

/// A step of a pointer that was just `accessed` is free where it is, as a post-increment.
fn is_step(function: &Function, value: Value, accessed: &[Value]) -> bool {
    let Inst::PtrAdd(base, offset) = *function.inst(value) else { return false };
    accessed.contains(&base)
        && matches!(function.as_const(offset), Some(1 | 2 | 4))
        && function.inst(base).is_phi()
}

/// Gives a block to each edge that alone needs some instruction. And puts what a branch compares with
/// zero last in its block, so that its flags are still set.
fn make_room(function: &mut Function) -> bool {
    let (uses, mut changed) = (function.use_counts(), false);
    for block in function.blocks.ids() {
        let Terminator::Branch(condition, then, otherwise) = function[block].terminator else {
            continue;
        };
        for next in [then, otherwise].into_iter().filter(|&next| then != otherwise && next > block)
        {
            let is_only_for_edge = |&phi: &Value| {
                let is_small = matches!(function.inst(phi), Inst::Phi(incoming) if incoming.len() <= MAX_DISTANCE);
                is_small
                    && function.incoming(phi, block).is_some_and(|value| {
                        uses[value] == 1
                            && function.inst(value).is_pure()
                            && function[block].insts.contains(&value)
                    })
            };
            if function.phis(next).iter().any(is_only_for_edge) {
                function.split_edge(block, next);
            }
        }
        let Inst::Compare(_, tested, zero) = *function.inst(condition) else { continue };
        let insts = &function[block].insts;
        let Some(place) = insts.iter().rposition(|&value| value == tested) else { continue };
        let mut is_free = matches!(function.inst(tested), Inst::Binary(BinaryOp::Add, ..))
            && function.as_const(zero) == Some(0)
            && uses[condition] == 1;
        for &later in insts[place + 1..].iter().filter(|&&later| later != condition) {
            function.inst(later).for_each_operand(|operand| is_free &= operand != tested);
        }
        if is_free && insts[place..] != [tested, condition] {
            if insts[place..].iter().any(|&value| function.has_effect(value)) {
                function.mark_moved(&[tested]);
            }
            function[block].insts.retain(|&value| value != tested && value != condition);
            function[block].insts.extend([tested, condition]);
            changed = true;
        }
    }
    changed
}
