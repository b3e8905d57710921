//! What the interpreter learns of an instruction, for the translator.
#![cfg_attr(not(feature = "translator"), allow(dead_code))]

/// A jump's target is translated once it has been interpreted this often.
const HOT_RUNS: u32 = 300;
/// Code that a region holds is still interpreted around events, but this often only if it lacks an entry.
const COVERED_RUNS: u32 = 2_000;
/// An entry that gains nothing is left to the interpreter for this many runs.
const RESTING_RUNS: u32 = 50_000;
/// How many bad entries in a row, missing entries or slow stores it takes to act on them.
const PATIENCE: u8 = 32;

#[derive(Clone, Copy)]
pub(crate) struct Profile {
    /// How often it was interpreted.
    pub runs: u32,
    /// The interpreter hands over when it jumps here with at least this many runs.
    pub attention_at: u32,
    /// How often its bytes have changed.
    pub rewrites: u8,
    /// Some region holds it, or soon will.
    pub covered: bool,
    pub is_entry: bool,
    slow_stores: u8,
    /// Entries that gained nothing, or arrivals that found no entry.
    setbacks: u8,
}

impl Profile {
    pub const fn new(rewrites: u8) -> Profile {
        Profile {
            runs: 0,
            attention_at: HOT_RUNS,
            rewrites,
            covered: false,
            is_entry: false,
            slow_stores: 0,
            setbacks: 0,
        }
    }

    pub fn postpone(&mut self) {
        self.attention_at =
            self.runs.saturating_add(if self.covered { COVERED_RUNS } else { HOT_RUNS });
    }

    pub fn cover(&mut self) {
        self.covered = true;
        if !self.is_entry {
            self.postpone();
        }
    }

    /// Its region is gone, and it has to get hot again.
    pub fn uncover(&mut self) {
        if !self.is_entry {
            (self.covered, self.runs, self.attention_at) = (false, self.runs.min(1), HOT_RUNS);
        }
    }

    pub fn become_entry(&mut self) {
        (self.covered, self.is_entry, self.attention_at, self.setbacks) = (true, true, 0, 0);
    }

    #[inline]
    pub fn judge_entry(&mut self, worthwhile: bool) {
        self.setbacks = if worthwhile { 0 } else { self.setbacks + 1 };
        if self.setbacks == PATIENCE {
            (self.attention_at, self.setbacks) = (self.runs.saturating_add(RESTING_RUNS), 0);
        }
    }

    pub fn miss(&mut self) {
        self.setbacks += 1;
        if self.setbacks == PATIENCE {
            (self.attention_at, self.setbacks) = (0, 0);
        }
    }

    /// Tells whether this store is the one that makes [`Profile::stores_slowly`] true.
    pub fn note_slow_store(&mut self) -> bool {
        self.slow_stores = self.slow_stores.saturating_add(1);
        self.slow_stores == PATIENCE
    }

    /// It often stores to a closed line, though to nothing that ends a run or is code.
    pub fn stores_slowly(&self) -> bool {
        self.slow_stores >= PATIENCE
    }
}
