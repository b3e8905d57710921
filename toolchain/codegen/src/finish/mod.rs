//! From allocated machine IR to finished blocks in their final order.

pub mod code;
mod frame;
mod layout;
mod lower;
mod peephole;
mod redundancy;

pub use frame::Frame;
pub use lower::lower;

use crate::Goal;
use code::Code;

/// Improves the code, and returns the order of its blocks.
pub fn polish(code: &mut Code, goal: Goal) -> Vec<usize> {
    layout::skip_empty_blocks(code);
    layout::join_blocks(code);
    peephole::improve(code);
    layout::skip_empty_blocks(code);
    layout::join_blocks(code);
    if goal == Goal::Speed {
        layout::copy_short_targets(code, &layout::order(code, goal));
    }
    redundancy::remove(code);
    layout::skip_empty_blocks(code);
    if goal != Goal::Debug {
        layout::merge_tails(code, goal);
        layout::skip_empty_blocks(code);
    }
    layout::order(code, goal)
}
