//! Checkpoints to replay from, thinned under a memory cap so that they lie closest together near the machine.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use sd8516_machine::Snapshot;

/// Frames between checkpoints while the machine runs.
const SPACING: u64 = 30;
/// At a fast clock they come after this many cycles instead.
const CYCLE_SPACING: u64 = 8_000_000;
/// The machine runs at least this many times as long as its checkpoints take.
const THRIFT: u32 = 20;
/// With fewer, each step back would replay most of the run.
const FEWEST_CHECKPOINTS: usize = 8;
/// Keeps thinning quick.
const MOST_CHECKPOINTS: usize = 512;

/// A session as it stood, in all that is not logged.
pub struct Checkpoint {
    pub machine: Snapshot,
    pub progress: Progress,
    pub launched: Option<String>,
    /// The questions that the host had been asked.
    pub asked: u64,
}

/// How far a session has come.
#[derive(Clone, Default)]
pub struct Progress {
    /// Those that have ended. They are counted through resets, unlike the machine's.
    pub frames: u64,
    /// Whether the next frame has had its input.
    pub in_frame: bool,
    /// The events that have been sent, and the debugger's edits that have been made.
    pub events: usize,
    pub edits: usize,
    /// Characters that are waiting for room in the keyboard's queue.
    pub typed: VecDeque<u8>,
}

pub struct Timeline {
    cap: usize,
    /// In order, each with the memory that it does not share with the one before.
    checkpoints: Vec<(Checkpoint, usize)>,
    rests_until: Instant,
}

impl Timeline {
    /// `cap` is in bytes. It is passed only if the fewest checkpoints do not fit.
    pub fn new(cap: usize, first: Checkpoint) -> Self {
        let size = first.machine.size_beyond(None);
        Self { cap, checkpoints: vec![(first, size)], rests_until: Instant::now() }
    }

    pub fn cap(&self) -> usize {
        self.cap
    }

    pub fn first(&self) -> &Checkpoint {
        &self.checkpoints[0].0
    }

    /// The last checkpoint that `is_early_enough`, or else the first.
    pub fn last(&self, is_early_enough: impl Fn(&Checkpoint) -> bool) -> &Checkpoint {
        let count = self.checkpoints.partition_point(|(checkpoint, _)| is_early_enough(checkpoint));
        &self.checkpoints[count.saturating_sub(1)].0
    }

    pub fn at_or_before(&self, frames: u64) -> &Checkpoint {
        self.last(|checkpoint| checkpoint.progress.frames <= frames)
    }

    /// Whether a machine that has run this far is due for a checkpoint.
    pub fn wants(&self, frames: u64, cycles: u64) -> bool {
        let last = self.at_or_before(frames);
        let is_far = frames - last.progress.frames >= SPACING
            || cycles.saturating_sub(last.machine.cycles()) >= CYCLE_SPACING;
        is_far && Instant::now() >= self.rests_until
    }

    pub fn rest_after(&mut self, work: Duration) {
        self.rests_until = Instant::now() + work * THRIFT;
    }

    /// Adds a checkpoint that lies between frames. The journal takes `logged` bytes of the cap.
    pub fn add(&mut self, checkpoint: Checkpoint, logged: usize) {
        let now = checkpoint.progress.frames;
        let index = self.checkpoints.partition_point(|(known, _)| known.progress.frames <= now);
        self.checkpoints.insert(index, (checkpoint, 0));
        self.measure(index);
        self.measure(index + 1);
        while self.checkpoints.len() > MOST_CHECKPOINTS
            || self.checkpoints.len() > FEWEST_CHECKPOINTS && self.size() + logged > self.cap
        {
            let Some(index) = self.least_useful(now) else { break };
            self.checkpoints.remove(index);
            self.measure(index);
        }
    }

    /// The one whose loss leaves the smallest gap for its distance from frame `now`.
    fn least_useful(&self, now: u64) -> Option<usize> {
        let frames = |index: usize| self.checkpoints.get(index).map(|(it, _)| it.progress.frames);
        let losses = (1..self.checkpoints.len()).filter_map(|index| {
            let (before, this) = (frames(index - 1)?, frames(index).filter(|&this| this != now)?);
            let gap = frames(index + 1).unwrap_or(this + SPACING) - before;
            Some((gap as f64 / this.abs_diff(now) as f64, index))
        });
        losses.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, index)| index)
    }

    /// Gives up the earliest stretch, unless it is the only one or frame `now` lies in it.
    pub fn forget_first(&mut self, now: u64) -> bool {
        let can = self.checkpoints.get(1).is_some_and(|(second, _)| second.progress.frames <= now);
        if can {
            self.checkpoints.remove(0);
            self.measure(0);
        }
        can
    }

    pub fn forget_after(&mut self, frames: u64) {
        self.checkpoints.retain(|(checkpoint, _)| checkpoint.progress.frames <= frames);
    }

    /// In bytes of host memory.
    pub fn size(&self) -> usize {
        self.checkpoints.iter().map(|(_, size)| size).sum()
    }

    fn measure(&mut self, index: usize) {
        if let Some((checkpoint, _)) = self.checkpoints.get(index) {
            let before = index.checked_sub(1).map(|before| &self.checkpoints[before].0.machine);
            self.checkpoints[index].1 = checkpoint.machine.size_beyond(before);
        }
    }
}
