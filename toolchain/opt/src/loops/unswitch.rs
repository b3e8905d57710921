//! Takes a test that a loop cannot change out of it: each outcome gets its own copy of the loop. A sprite
//! routine's `if (flipped)` is the usual case.

use sd8516_ir::{Block, Function, Inst, Terminator, Value};

use super::{Nest, Shape};
use crate::Level;
use crate::analysis::cost;
use crate::edit::copy::Copied;
use crate::manager::Context;

const MAX_SIZE: usize = 40;

pub fn run(function: &mut Function, context: &Context) -> bool {
    if context.level != Level::O2 {
        return false;
    }
    let Some(nest) = Nest::prepare(function) else { return false };
    let plans: Vec<(Shape, Block)> = nest
        .innermost()
        .into_iter()
        .filter_map(|shape| Some((shape, choose(function, &nest, shape)?)))
        .collect();
    if plans.is_empty() {
        return false;
    }
    let temporaries = nest.isolate(function, plans.iter().map(|plan| plan.0));
    for (shape, block) in plans {
        let Terminator::Branch(condition, then, otherwise) = function[block].terminator else {
            continue;
        };
        let condition = copy_to_preheader(function, &nest, shape, condition);
        let copy = Copied::new(function, nest.blocks(shape));
        function[block].terminator = Terminator::Jump(then);
        function[copy.block(block)].terminator = Terminator::Jump(copy.block(otherwise));
        function[shape.preheader].terminator =
            Terminator::Branch(condition, shape.header, copy.block(shape.header));
    }
    temporaries.restore(function);
    true
}

/// A block that ends in an invariant branch, and runs every time round.
fn choose(function: &Function, nest: &Nest, shape: Shape) -> Option<Block> {
    let blocks = nest.blocks(shape);
    let is_light = cost::of_blocks(function, blocks.iter().copied()) <= MAX_SIZE
        && !nest.insts(function, shape).any(|value| cost::is_call(function, value));
    (is_light && blocks.iter().all(|&block| cost::can_copy(function, block))).then_some(())?;
    let is_fixed = |value| nest.is_invariant(function, shape, value);
    blocks.iter().copied().find(|&block| {
        let Terminator::Branch(condition, ..) = function[block].terminator else { return false };
        let is_invariant = match *function.inst(condition) {
            Inst::Compare(_, a, b) => is_fixed(a) && is_fixed(b),
            _ => is_fixed(condition),
        };
        is_invariant && nest.runs_every_time(shape, block)
    })
}

/// Computes an invariant value before the loop.
fn copy_to_preheader(function: &mut Function, nest: &Nest, shape: Shape, value: Value) -> Value {
    if !nest.insts(function, shape).any(|inside| inside == value) {
        return value;
    }
    let mut node = function[value].clone();
    node.inst.map_operands(|operand| copy_to_preheader(function, nest, shape, operand));
    node.loc = node.loc.moved();
    let copy = function.values.push(node);
    function[shape.preheader].insts.push(copy);
    copy
}
