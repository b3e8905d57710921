//! Keeps the work of translating within a multiple of the cycles that the guest has run.

use super::region::Region;

/// Work is counted in instructions looked at. Compiling a node or an edge is worth this many.
const COMPILING: usize = 32;
/// What a region costs before its first node.
const OVERHEAD: usize = 32 * COMPILING;
const EARNED_IN_A_CYCLE: i64 = 16;
/// Enough that a short program is translated whole.
const AT_FIRST: i64 = 1 << 21;

pub(super) struct Allowance {
    left: i64,
    /// The cycle up to which `left` has been earned. Restoring a snapshot can turn the count back.
    counted: u64,
}

impl Allowance {
    pub fn new() -> Allowance {
        Allowance { left: AT_FIRST, counted: 0 }
    }

    pub fn is_spent(&mut self, now: u64) -> bool {
        let cycles = now.saturating_sub(std::mem::replace(&mut self.counted, now));
        let earned = cycles.min(u32::MAX.into()) as i64 * EARNED_IN_A_CYCLE;
        self.left = self.left.saturating_add(earned);
        self.left <= 0
    }

    pub fn pay_for(&mut self, region: &Region) {
        let size: usize = region.nodes.iter().map(|node| 1 + node.targets.len()).sum();
        self.left -= (OVERHEAD + region.looked_at + size * COMPILING) as i64;
    }
}
