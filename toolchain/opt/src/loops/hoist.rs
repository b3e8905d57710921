//! Invariant motion. A value that is computed before a loop holds a register all through it, or else is
//! reloaded at about the cost of one operation. So what is free within an address stays, and in a loop
//! with calls, where only four pairs survive, only costly things move.

use rustc_hash::FxHashMap;
use sd8516_ir::{Attributes, BinaryOp, Block, Flags, Function, Inst, Value};

use super::{Nest, Shape};
use crate::Level;
use crate::analysis::alias::{Aliases, Extent};
use crate::analysis::cost;
use crate::manager::Context;
use crate::scalar::dead_code::must_run;

/// A loop with more writes than this is taken to write everything.
const MAX_WRITES: usize = 64;
/// In a loop with more blocks than this, a block that may be skipped is taken to be rare.
const MAX_BLOCKS_TO_SPECULATE: usize = 8;

/// The registers that can hold values all through a loop. Once they are taken, what costs no more than
/// a reload stays.
const SPARE_WORDS: i32 = 12;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some(mut nest) = Nest::prepare(function) else { return false };
    let aliases = Aliases::new(function, context);
    let mut changed = false;
    for shape in nest.shapes() {
        let chosen = choose(function, context, &nest, shape, &aliases);
        chosen.iter().for_each(|&value| nest.homes[value] = shape.preheader);
        for &block in nest.loops.blocks(shape.id).iter().filter(|_| !chosen.is_empty()) {
            function[block].insts.retain(|&value| nest.homes[value] == block);
        }
        changed |= !chosen.is_empty();
        function.mark_moved(&chosen);
        function[shape.preheader].insts.extend(chosen);
    }
    changed
}

fn words(function: &Function, value: Value) -> i32 {
    function.ty(value).bits().div_ceil(16) as i32
}

/// Roughly, in instructions, what an invariant costs each time that it is computed.
fn own_cost(function: &Function, value: Value) -> u32 {
    match *function.inst(value) {
        _ if cost::is_call(function, value) => 8,
        Inst::Binary(op, ..) if op == BinaryOp::Mul || op.is_division() => 4,
        Inst::Cast(..) | Inst::Compare(..) => 0,
        Inst::PtrAdd(_, offset) if function.as_const(offset).is_some() => 0,
        _ => 1,
    }
}

/// What to move, each after its operands.
fn choose(
    function: &Function,
    context: &Context,
    nest: &Nest,
    shape: Shape,
    aliases: &Aliases,
) -> Vec<Value> {
    let effects = || nest.insts(function, shape).filter(|&value| function.has_effect(value));
    let mut writes: Vec<Extent> = effects()
        .map(|value| aliases.writes(function, value))
        .filter(|extent| *extent != Extent::Nothing)
        .take(MAX_WRITES + 1)
        .collect();
    if writes.len() > MAX_WRITES {
        writes = vec![Extent::Everything];
    }
    let has_calls = nest.insts(function, shape).any(|value| cost::is_call(function, value));
    let threshold = if has_calls || context.level == Level::Os { 3 } else { 1 };
    let is_worth_visiting = |block: &&Block| {
        nest.loops.loop_of(**block) == Some(shape.id)
            && (nest.blocks(shape).len() <= MAX_BLOCKS_TO_SPECULATE
                || nest.runs_every_time(shape, **block))
    };
    // Each invariant's cost together with that of its operands.
    let (mut costs, mut order) = (FxHashMap::<Value, u32>::default(), Vec::new());
    for &block in nest.blocks(shape).iter().filter(is_worth_visiting) {
        let mut is_sure_to_run = block == shape.header;
        for &value in &function[block].insts {
            let (node, mut total) = (&function[value], Some(own_cost(function, value)));
            node.inst.for_each_operand(|operand| {
                if total.is_some() && !nest.is_invariant(function, shape, operand) {
                    total = total
                        .zip(costs.get(&operand))
                        .map(|(total, more)| total.saturating_add(*more));
                }
            });
            let can_move = || match node.inst {
                // Reading never faults on this machine.
                Inst::Load(_) if let Extent::Only(location) = aliases.reads(function, value) => {
                    !node.flags.contains(Flags::VOLATILE)
                        && !writes.iter().any(|extent| extent.may_touch(&location))
                }
                Inst::Call(ref call) if is_sure_to_run && !must_run(function, context, value) => {
                    writes.is_empty()
                        || (context
                            .callee_attributes(function, call)
                            .contains(Attributes::NO_READS)
                            && aliases.reads(function, value) == Extent::Nothing)
                }
                ref inst => {
                    (is_sure_to_run && inst.is_pure()) || cost::can_speculate(function, value)
                }
            };
            if let Some(total) = total.filter(|_| can_move()) {
                costs.insert(value, total);
                order.push(value);
            }
            is_sure_to_run &=
                !matches!(node.inst, Inst::Call(_) | Inst::Asm(_)) || costs.contains_key(&value);
        }
    }
    const CHOSEN: u32 = u32::MAX;
    let mut room = SPARE_WORDS
        - function.phis(shape.header).iter().map(|&phi| words(function, phi)).sum::<i32>();
    for &value in order.iter().rev() {
        let is_worthwhile = own_cost(function, value) > 0
            && costs[&value] >= if room > 0 { threshold } else { threshold.max(2) };
        if costs[&value] != CHOSEN && is_worthwhile {
            room -= words(function, value);
        }
        if costs[&value] == CHOSEN || is_worthwhile {
            costs.insert(value, CHOSEN);
            function.inst(value).for_each_operand(|operand| {
                _ = costs.entry(operand).and_modify(|cost| *cost = CHOSEN)
            });
        }
    }
    order.retain(|value| costs[value] == CHOSEN);
    order
}
