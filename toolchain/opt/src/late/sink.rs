//! Moves an instruction down into the one arm of a branch that needs it.

use sd8516_ir::{Block, Cfg, Dominators, Flags, Function, Inst, Loops, Table, Value};

use crate::analysis::cost;
use crate::manager::Context;

/// How many levels of the dominator tree are searched for one instruction.
const MAX_DISTANCE: usize = 16;

pub fn run(function: &mut Function, _: &Context) -> bool {
    if function.blocks.len() == 1 {
        return false;
    }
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
        insts.reverse();
        insts.retain(|&value| {
            let inst = function.inst(value);
            let is_load = matches!(inst, Inst::Load(_))
                && !function[value].flags.contains(Flags::VOLATILE)
                && !writes_follow;
            let is_arm = |&arm: &Block| {
                loops.loop_of(arm) == loops.loop_of(block)
                    && matches!(*cfg.predecessors(arm), [source] if source == block || !is_load)
            };
            let above = std::iter::successors(
                needed[value].filter(|_| is_load || cost::can_speculate(function, value)),
                |&lower| Some(dominators.parent(lower)),
            );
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
        let phi_count = function.phis(block).len();
        function[block].insts.splice(phi_count..phi_count, values.iter().rev().copied());
    }
    arrivals.iter().any(|values| !values.is_empty())
}
