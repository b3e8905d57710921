//! Notices code that changes too often to be translated, so that it does not pay for profiling either.

use std::ops::Range;

/// The translator's worth is judged after this many changes to code.
const CHANGES_IN_A_TRIAL: u32 = 64;
/// It has failed if it ran less than one in this many of the trial's cycles.
const LEAST_SHARE: u64 = 4;
/// It then rests for this many times as long as the trial took, or until code stays the same for `CALM_CYCLES`.
const REST_FACTOR: u64 = 256;
const CALM_CYCLES: u64 = 500;
/// A trial that takes more cycles than this had changes too rare to matter.
const LONGEST_TRIAL: u64 = 8000;

#[derive(Default)]
pub(super) struct Churn {
    pub changes: u32,
    pub translated_cycles: u64,
    trial_start: u64,
    rest: Range<u64>,
    calm_at: u64,
}

impl Churn {
    /// The cycle up to which the plain interpreter should run, if it should.
    #[inline]
    pub fn rests_until(&mut self, now: u64) -> Option<u64> {
        if self.rest.contains(&now) {
            if std::mem::take(&mut self.changes) > 0 {
                (self.calm_at, self.trial_start) = (now + CALM_CYCLES, now);
            }
            if now < self.calm_at {
                return Some(self.calm_at);
            }
            self.rest = 0..0;
        }
        if self.changes >= CHANGES_IN_A_TRIAL {
            let trial = now.wrapping_sub(self.trial_start);
            let has_failed = trial <= LONGEST_TRIAL && self.translated_cycles < trial / LEAST_SHARE;
            let rest = now..now.saturating_add(if has_failed { trial * REST_FACTOR } else { 0 });
            *self = Churn {
                changes: 0,
                translated_cycles: 0,
                trial_start: now,
                rest,
                calm_at: now + CALM_CYCLES,
            };
        }
        None
    }
}
