//! Unrolls small loops: fully if they have few trips, and otherwise so that only one copy in several tests.

use rustc_hash::FxHashSet;
use sd8516_ir::debug::Source;
use sd8516_ir::{BinaryOp, Block, Function, Inst, Predicate, Terminator, Value};

use super::trips::{Counter, Exit};
use super::{Nest, Shape};
use crate::Level;
use crate::analysis::cost;
use crate::edit::bindings::rebind_block;
use crate::edit::copy::Copied;
use crate::manager::Context;

/// A step, a compare and a branch, which each copy loses.
const OVERHEAD: usize = 3;
/// The size that a loop may grow to when it is unrolled fully, and how much more for each instruction
/// that then folds away.
const FULL_SIZE: usize = 64;
const FOR_EACH_FOLDED: usize = 3;
const MAX_FULL_TRIPS: u64 = 16;
/// The same when it is unrolled partly, with a constant number of trips and with any.
const PARTIAL_SIZE: usize = 32;
const RUN_TIME_SIZE: usize = 24;
const MAX_FACTOR: u64 = 8;
const RUN_TIME_FACTOR: u64 = 4;

/// Replaces a loop by one copy of its body for each trip.
pub fn fully(function: &mut Function, context: &Context) -> bool {
    let Some(nest) = Nest::prepare(function) else { return false };
    let (mut plans, mut holds_a_plan) = (Vec::new(), FxHashSet::default());
    for shape in nest.shapes() {
        let plan = Exit::of(function, &nest, shape)
            .filter(|_| !holds_a_plan.contains(&shape.id))
            .and_then(|exit| {
                let trips =
                    exit.trips(function).filter(|trips| trips.count <= MAX_FULL_TRIPS)?.count
                        as usize;
                let (size, folded) = size_when_unrolled(function, context, &nest, shape)?;
                let limit = match context.level {
                    Level::O2 if nest.loops.loops[shape.id].is_innermost || folded > OVERHEAD => {
                        FULL_SIZE + FOR_EACH_FOLDED * trips * folded
                    }
                    _ => size + folded,
                };
                (trips * size <= limit).then_some((shape, exit.target, trips as u64))
            });
        if plan.is_some() || holds_a_plan.contains(&shape.id) {
            holds_a_plan.extend(nest.loops.loops[shape.id].parent);
        }
        plans.extend(plan);
    }
    if plans.is_empty() {
        return false;
    }
    let temporaries = nest.isolate(function, plans.iter().map(|plan| plan.0));
    for (shape, exit, trips) in plans {
        let last = repeat_body(function, nest.blocks(shape), shape, trips, trips - 1);
        function[last].terminator = Terminator::Jump(exit);
    }
    temporaries.restore(function);
    true
}

/// The size of one copy of a body in which the counters are constants, and how much folded away.
fn size_when_unrolled(
    function: &Function,
    context: &Context,
    nest: &Nest,
    shape: Shape,
) -> Option<(usize, usize)> {
    let blocks = Some(nest.blocks(shape)).filter(|blocks| {
        blocks.len() <= 32 && blocks.iter().all(|&block| cost::can_copy(function, block))
    })?;
    let mut constants = FxHashSet::default();
    let is_constant = |constants: &FxHashSet<Value>, value| {
        constants.contains(&value)
            || matches!(function.inst(value), Inst::Const(_) | Inst::Symbol(..) | Inst::Slot(_))
    };
    let (mut folded, mut calls) = (0, 0);
    for value in nest.insts(function, shape) {
        let mut folds = true;
        function.inst(value).for_each_operand(|operand| folds &= is_constant(&constants, operand));
        folds = match *function.inst(value) {
            Inst::Phi(_) => Counter::of(function, nest, shape, value).is_some_and(|counter| {
                is_constant(&constants, counter.start) && is_constant(&constants, counter.step)
            }),
            Inst::Load(address) => folds && points_to_constant(function, context, address),
            ref inst => folds && inst.is_pure(),
        };
        if folds {
            constants.insert(value);
            folded += cost::of_inst(function, value);
        }
        calls += usize::from(matches!(function.inst(value), Inst::Call(_)));
    }
    folded += blocks
        .iter()
        .filter(|&&block| {
            function[block].terminator.operand().is_some_and(|operand| constants.contains(&operand))
        })
        .count();
    // Beside a call, the loop's overhead is not worth the bytes.
    Some((
        cost::of_blocks(function, blocks.iter().copied()).saturating_sub(folded) + 24 * calls,
        folded,
    ))
}

fn points_to_constant(function: &Function, context: &Context, address: Value) -> bool {
    let base = |&pointer: &Value| {
        if let Inst::PtrAdd(base, _) = *function.inst(pointer) { Some(base) } else { None }
    };
    let origin = std::iter::successors(Some(address), base).take(4).last().unwrap_or(address);
    matches!(*function.inst(origin), Inst::Symbol(id, _) if context.module[id].is_constant())
}

pub fn partly(function: &mut Function, context: &Context) -> bool {
    if context.level != Level::O2 {
        return false;
    }
    let Some(nest) = Nest::prepare(function) else { return false };
    let uses = function.use_counts();
    let plan = |shape: Shape| {
        let (exit, blocks) = (Exit::of(function, &nest, shape)?, nest.blocks(shape));
        (nest.exits(function, shape).len() == 1
            && blocks.iter().all(|&block| cost::can_copy(function, block)))
        .then_some(())?;
        let weight = |value| match function.inst(value) {
            _ if cost::is_call(function, value) => PARTIAL_SIZE,
            Inst::Binary(op, ..) if op.is_division() => 8,
            Inst::Binary(BinaryOp::Mul, ..) => 2,
            _ => 0,
        };
        let size = cost::of_blocks(function, blocks.iter().copied())
            + nest.insts(function, shape).map(weight).sum::<usize>();
        let size = size.saturating_sub(OVERHEAD).max(1);
        let Some(trips) = exit.trips(function).map(|trips| trips.count) else {
            let only_counts =
                exit.counts_down(function) && uses[exit.counter.phi] + uses[exit.counter.next] == 3;
            return (only_counts
                && blocks.len() == 1
                && size * RUN_TIME_FACTOR as usize <= RUN_TIME_SIZE)
                .then_some((shape, exit, None));
        };
        let most = ((PARTIAL_SIZE / size) as u64).min(MAX_FACTOR).min(trips / 2);
        let factor = (most.div_ceil(2).max(2)..=most)
            .rev()
            .find(|&factor| trips.is_multiple_of(factor))
            .or(Some(most).filter(|&most| most > 2))?;
        Some((shape, exit, Some((factor, (trips - 1) % factor))))
    };
    let plans: Vec<_> = nest.innermost().into_iter().filter_map(plan).collect();
    if plans.is_empty() {
        return false;
    }
    let temporaries = nest.isolate(function, plans.iter().map(|plan| plan.0));
    for (shape, exit, factor) in plans {
        match factor {
            Some((factor, tester)) => {
                _ = repeat_body(function, nest.blocks(shape), shape, factor, tester)
            }
            None => split_at_run_time(function, shape, &exit),
        }
    }
    temporaries.restore(function);
    true
}

/// A loop of one block that counts down does its first one to four trips as it was, and the rest four
/// at a time.
fn split_at_run_time(function: &mut Function, shape: Shape, exit: &Exit) {
    // Isolation may have put a load in place of the start that `exit` knows.
    let start = function.incoming(exit.counter.phi, shape.preheader).unwrap_or(exit.counter.start);
    let copy = Copied::new(function, &[shape.header]);
    let mut builder = function.append_to(shape.preheader, function[shape.latch].loc);
    let repeats = builder.binary_const(BinaryOp::Sub, start, 1);
    let odd = builder.binary_const(BinaryOp::And, repeats, RUN_TIME_FACTOR - 1);
    let first_trips = builder.binary_const(BinaryOp::Add, odd, 1);
    let middle = builder.new_block();
    builder.switch_to(middle);
    let (rest, zero) = (
        builder.binary_const(BinaryOp::And, repeats, !(RUN_TIME_FACTOR - 1)),
        builder.constant(builder.ty(repeats), 0),
    );
    let (has_rest, body) = (builder.compare(Predicate::Ne, rest, zero), copy.block(shape.header));
    builder.terminate(Terminator::Branch(has_rest, body, exit.target));
    function[shape.latch]
        .terminator
        .map_successors(|next| if next == exit.target { middle } else { next });
    function.rename_predecessor(exit.target, shape.latch, middle);
    for phi in function.phis(shape.header).to_vec() {
        let Some(next) = function.incoming(phi, shape.latch) else { continue };
        let is_counter = phi == exit.counter.phi;
        function[copy.value(phi)].inst = Inst::Phi(vec![
            (middle, if is_counter { rest } else { next }),
            (body, copy.value(next)),
        ]);
        if is_counter {
            function[phi].inst =
                Inst::Phi(vec![(shape.preheader, first_trips), (shape.latch, next)]);
            // It no longer counts what the source's variable does.
            let others = |source: &Source| ![phi, next].map(Source::Value).contains(source);
            rebind_block(function, shape.header, |source| Some(source).filter(others));
        }
    }
    repeat_body(
        function,
        &[body],
        Shape { preheader: middle, header: body, latch: body, ..shape },
        RUN_TIME_FACTOR,
        RUN_TIME_FACTOR - 1,
    );
}

/// Joins `count` copies of a loop's body in a ring, the original first. Only copy number `tester` keeps
/// its test; its latch is returned.
fn repeat_body(
    function: &mut Function,
    blocks: &[Block],
    shape: Shape,
    count: u64,
    tester: u64,
) -> Block {
    let carried: Vec<(Value, Value)> = function
        .phis(shape.header)
        .iter()
        .filter_map(|&phi| Some((phi, function.incoming(phi, shape.latch)?)))
        .collect();
    let mut copies = vec![Copied::default()];
    copies.extend((1..count).map(|_| Copied::new(function, blocks)));
    for (index, copy) in copies.iter().enumerate() {
        let following = &copies[(index + 1) % copies.len()];
        let (latch, header) = (copy.block(shape.latch), following.block(shape.header));
        match &mut function[latch].terminator {
            test if index as u64 == tester => {
                test.map_successors(
                    |next| if next == copy.block(shape.header) { header } else { next },
                )
            }
            other => *other = Terminator::Jump(header),
        }
        for &(phi, value) in &carried {
            if let Inst::Phi(incoming) = &mut function[following.value(phi)].inst {
                incoming.retain(|entry| entry.0 == shape.preheader);
                incoming.push((latch, copy.value(value)));
            }
        }
    }
    copies[tester as usize].block(shape.latch)
}
