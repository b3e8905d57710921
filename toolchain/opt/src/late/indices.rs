//! Adds the two indices of `map[y][x]` in 16 bits, so that the access needs no pointer in a pair.
//! It runs after invariant motion, since a row's address is better computed once, outside the loop.

use sd8516_ir::{BinaryOp, CastOp, Flags, Function, Inst, Value, target};

use crate::analysis::alias::object_size;
use crate::manager::Context;

/// The machine scales an index by up to 2 to this power.
const MAX_SCALE: u64 = 3;
/// Each of two short steps may overshoot a little, and their sum must still fit in a signed word.
const MAX_ELEMENTS: u32 = 28 * 1024;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let (homes, uses) = (function.defining_blocks(), function.use_counts());
    let mut changed = false;
    for block in function.blocks.ids() {
        for value in std::mem::take(&mut function[block].insts) {
            let is_short = |value: Value| {
                function[value].flags.intersects(Flags::INBOUNDS | Flags::SHORT_STEP)
            };
            if let Inst::PtrAdd(row, second) = *function.inst(value)
                && let Inst::PtrAdd(object, first) = *function.inst(row)
                && homes[row] == block
                && uses[row] == 1
                && is_short(row)
                && is_short(value)
                && let (Some((y, y_scale)), Some((x, x_scale))) =
                    (word_index(function, first), word_index(function, second))
                && let scale = y_scale.min(x_scale)
                && object_size(function, context, object)
                    .is_some_and(|size| size >> scale <= MAX_ELEMENTS)
            {
                let mut builder = function.append_to(block, function[value].loc);
                let (y, x) = (
                    builder.binary_const(BinaryOp::Shl, y, y_scale - scale),
                    builder.binary_const(BinaryOp::Shl, x, x_scale - scale),
                );
                let sum = builder.binary(BinaryOp::Add, y, x);
                let wide = builder.cast(CastOp::SExt, sum, target::SIZE);
                let offset = builder.binary_const(BinaryOp::Shl, wide, scale);
                (function[value].inst, function[value].flags, changed) =
                    (Inst::PtrAdd(object, offset), Flags::empty(), true);
            }
            function[block].insts.push(value);
        }
    }
    changed
}

/// An offset as a word that is extended and then shifted.
fn word_index(function: &Function, offset: Value) -> Option<(Value, u64)> {
    let (index, scale) = match *function.inst(offset) {
        Inst::Binary(BinaryOp::Shl, index, count) => {
            (index, function.as_const(count).filter(|&count| count <= MAX_SCALE)?)
        }
        _ => (offset, 0),
    };
    match *function.inst(index) {
        Inst::Cast(CastOp::SExt | CastOp::ZExt, word) if function.ty(word) == target::INT => {
            Some((word, scale))
        }
        _ => None,
    }
}
