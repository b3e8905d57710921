//! Unrolls small loops whose number of trips is a constant.

use sd8516_ir::{Block, Function, Inst, Table, Terminator, Value};

use super::trips::Exit;
use super::{Nest, Shape};
use crate::Level;
use crate::analysis::cost;
use crate::edit::copy::Copied;
use crate::edit::ssa::Temporaries;
use crate::manager::Context;

/// A step, a compare and a branch, which each copy loses.
const OVERHEAD: usize = 3;
/// The size that a loop may grow to when it is unrolled fully, and partly.
const FULL_SIZE: usize = 96;
const PARTIAL_SIZE: usize = 40;
const MAX_FULL_TRIPS: u64 = 16;
const MAX_FACTOR: u64 = 8;

/// Replaces a loop by one copy of its body for each trip.
pub fn fully(function: &mut Function, context: &Context) -> bool {
    let limit = |size: usize| if context.level == Level::O2 { FULL_SIZE } else { size + OVERHEAD };
    unroll(function, |trips, size| {
        (trips <= MAX_FULL_TRIPS && trips as usize * size <= limit(size)).then_some(trips)
    })
}

/// Repeats a loop's body by a factor that divides its trips, so that only the last copy tests.
pub fn partly(function: &mut Function, context: &Context) -> bool {
    let factor = |trips: u64, size: usize| {
        (2..=MAX_FACTOR)
            .rev()
            .find(|factor| trips.is_multiple_of(*factor) && *factor as usize * size <= PARTIAL_SIZE)
    };
    context.level == Level::O2 && unroll(function, factor)
}

fn unroll(function: &mut Function, copies: impl Fn(u64, usize) -> Option<u64>) -> bool {
    let Some(nest) = Nest::prepare(function) else { return false };
    let plan = |shape: Shape| {
        let exit = Exit::of(function, &nest, shape)?;
        let (trips, blocks) = (exit.trips(function)?.count, nest.blocks(shape));
        // Beside a call, the loop's overhead is not worth the bytes.
        let calls =
            nest.insts(function, shape).filter(|&value| cost::is_call(function, value)).count();
        let size =
            cost::of_blocks(function, blocks.iter().copied()).saturating_sub(OVERHEAD).max(1)
                + 24 * calls;
        let copies = copies(trips, size).filter(|&copies| {
            copies == 1 || blocks.iter().all(|&block| cost::can_copy(function, block))
        })?;
        Some((shape, exit.target, copies, copies == trips))
    };
    let plans: Vec<_> = nest.innermost().into_iter().filter_map(plan).collect();
    if plans.is_empty() {
        return false;
    }
    let mut regions = Table::filled(function.blocks.len(), None);
    plans.iter().for_each(|(shape, ..)| {
        nest.blocks(*shape).iter().for_each(|&block| regions[block] = Some(shape.header))
    });
    let temporaries = Temporaries::isolate(function, &regions);
    for (shape, exit, copies, is_whole) in plans {
        repeat_body(function, nest.blocks(shape), shape, copies, is_whole.then_some(exit));
    }
    temporaries.restore(function);
    true
}

/// Chains `count` copies of a loop's body, the original first. The last goes to `exit` if one is
/// given, or else keeps its test.
fn repeat_body(
    function: &mut Function,
    blocks: &[Block],
    shape: Shape,
    count: u64,
    exit: Option<Block>,
) {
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
        let terminator = &mut function[latch].terminator;
        match exit {
            _ if index + 1 < copies.len() => *terminator = Terminator::Jump(header),
            Some(exit) => *terminator = Terminator::Jump(exit),
            None => terminator.map_successors(|next| {
                if next == copy.block(shape.header) { header } else { next }
            }),
        }
        for &(phi, value) in &carried {
            if let Inst::Phi(incoming) = &mut function[following.value(phi)].inst {
                incoming.retain(|entry| entry.0 == shape.preheader);
                incoming.push((latch, copy.value(value)));
            }
        }
    }
}
