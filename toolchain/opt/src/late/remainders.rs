//! Where a quotient is computed anyway, its remainder costs a multiplication instead of a division.

use rustc_hash::FxHashMap;
use sd8516_ir::{BinaryOp, Block, Cfg, Dominators, Function, Inst, Value};

use crate::edit::Replacements;
use crate::manager::Context;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let mut quotients: FxHashMap<(BinaryOp, Value, Value), Vec<Block>> = FxHashMap::default();
    for (block, data) in function.blocks.entries().filter(|_| context.level != crate::Level::Os) {
        for &value in &data.insts {
            if let Inst::Binary(op @ (BinaryOp::UDiv | BinaryOp::SDiv), a, b) =
                *function.inst(value)
            {
                quotients.entry((op, a, b)).or_default().push(block);
            }
        }
    }
    if quotients.is_empty() {
        return false;
    }
    let (dominators, mut replacements) =
        (Dominators::new(&Cfg::new(function)), Replacements::default());
    for block in function.blocks.ids() {
        for value in std::mem::take(&mut function[block].insts) {
            let is_shared = |other: &Block| {
                dominators.dominates(*other, block) || dominators.dominates(block, *other)
            };
            if let Inst::Binary(op @ (BinaryOp::URem | BinaryOp::SRem), a, b) =
                *function.inst(value)
                && let division =
                    (if op == BinaryOp::URem { BinaryOp::UDiv } else { BinaryOp::SDiv })
                && quotients
                    .get(&(division, a, b))
                    .is_some_and(|blocks| blocks.iter().take(16).any(is_shared))
            {
                // Value numbering then merges the two divisions.
                let mut builder = function.append_to(block, function[value].loc);
                let quotient = builder.binary(division, a, b);
                let multiple = builder.binary(BinaryOp::Mul, quotient, b);
                replacements.set(value, builder.binary(BinaryOp::Sub, a, multiple));
            } else {
                function[block].insts.push(value);
            }
        }
    }
    replacements.apply(function)
}
