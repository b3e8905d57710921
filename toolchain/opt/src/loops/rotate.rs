//! Moves a loop's test from its top to its bottom, by giving the way in a copy of the header. That
//! saves a jump each time round, and gives the other passes a body that is sure to run.

use sd8516_ir::{Block, Function, Table, Terminator};

use super::{Nest, Shape, trips};
use crate::Level;
use crate::analysis::cost;
use crate::edit::copy::split_off;
use crate::edit::ssa::Temporaries;
use crate::manager::Context;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some(nest) = Nest::prepare(function) else { return false };
    let is_worthwhile = |shape: &Shape| {
        let leaves = |block: Block| match function[block].terminator {
            Terminator::Branch(_, a, b) => {
                nest.loops.contains(shape.id, a) != nest.loops.contains(shape.id, b)
            }
            _ => false,
        };
        let limit = match context.level {
            // The copy of a test of constants folds away.
            Level::Os
                if trips::Exit::at(function, &nest, *shape, shape.header)
                    .is_some_and(|exit| exit.trips(function).is_some()) =>
            {
                3
            }
            Level::Os => 0,
            _ => 16,
        };
        leaves(shape.header)
            && !leaves(shape.latch)
            && cost::of_block(function, shape.header) <= limit
            && cost::can_copy(function, shape.header)
    };
    let chosen: Vec<Shape> = nest.shapes().into_iter().filter(is_worthwhile).collect();
    if chosen.is_empty() {
        return false;
    }
    let mut regions = Table::filled(function.blocks.len(), None);
    chosen.iter().for_each(|shape| regions[shape.header] = Some(shape.header));
    let temporaries = Temporaries::isolate(function, &regions);
    chosen.iter().for_each(|shape| split_off(function, shape.header, &[shape.preheader], None));
    temporaries.restore(function);
    true
}
