//! Adds cycles up by call stack and by frame, and remembers what ran in the worst frames.

use std::ops::RangeInclusive;

use super::tree::NodeId;

const WORST_KEPT: usize = 5;

#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Frame {
    /// The cycles in which the processor was not waiting.
    pub busy: u64,
    pub waiting: u64,
    pub budget: u64,
}

/// Frames up to the first in which the program waited: one step of a game, however long it took.
pub struct Stretch {
    /// Counted from 1.
    pub frames: RangeInclusive<usize>,
    pub busy: u64,
    /// Of one frame.
    pub budget: u64,
    pub stacks: Vec<(NodeId, u64)>,
}

impl Stretch {
    pub fn load(&self) -> f64 {
        self.busy as f64 / self.budget.max(1) as f64
    }
}

#[derive(Default)]
pub struct Frames {
    pub all: Vec<Frame>,
    /// The heaviest first.
    pub worst: Vec<Stretch>,
    /// The cycles of each stack, once the run is finished.
    pub totals: Vec<u64>,
    current: Frame,
    stretch_start: usize,
    /// The busy cycles of each stack in this stretch, and the stacks that have any.
    in_stretch: Vec<u64>,
    touched: Vec<NodeId>,
}

impl Frames {
    #[inline]
    pub fn charge(&mut self, node: NodeId, cycles: u64, is_waiting: bool) {
        let index = node as usize;
        if index >= self.totals.len() {
            self.totals.resize(index + 1, 0);
            self.in_stretch.resize(index + 1, 0);
        }
        if is_waiting {
            self.totals[index] += cycles;
            self.current.waiting += cycles;
        } else if cycles > 0 {
            if self.in_stretch[index] == 0 {
                self.touched.push(node);
            }
            self.in_stretch[index] += cycles;
            self.current.busy += cycles;
        }
    }

    pub fn end_frame(&mut self, budget: u64) {
        let frame = Frame { budget, ..std::mem::take(&mut self.current) };
        if frame.busy + frame.waiting > 0 {
            self.all.push(frame);
        }
        if frame.waiting > 0 {
            self.end_stretch();
        }
    }

    /// Also finishes the run.
    pub fn end_stretch(&mut self) {
        let Some(last) = self.all[self.stretch_start..].last() else { return };
        let cycles = |node| (node, std::mem::take(&mut self.in_stretch[node as usize]));
        let stacks: Vec<_> = self.touched.drain(..).map(cycles).collect();
        stacks.iter().for_each(|&(node, cycles)| self.totals[node as usize] += cycles);
        let stretch = Stretch {
            frames: std::mem::replace(&mut self.stretch_start, self.all.len()) + 1..=self.all.len(),
            busy: stacks.iter().map(|&(_, cycles)| cycles).sum(),
            budget: last.budget,
            stacks,
        };
        let rank = self.worst.partition_point(|known| known.load() >= stretch.load());
        self.worst.insert(rank, stretch);
        self.worst.truncate(WORST_KEPT);
    }
}
