//! Sums the sources into output samples.
//!
//! Sample `n` stands for the time from `n` to `n + 1` sample periods. A source that starts or
//! changes inside that time counts for the share that it covers, so a register write is heard
//! from its own cycle rather than from the next sample.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{OUTPUT_RATE, SECOND, Ticks};

const TICKS_PER_SAMPLE: u64 = SECOND / OUTPUT_RATE as u64;

/// The sample that holds `time`.
pub fn sample_at(time: Ticks) -> u64 {
    time / TICKS_PER_SAMPLE
}

/// How far into its sample `time` lies, from 0 to 1.
pub fn share_before(time: Ticks) -> f32 {
    (time % TICKS_PER_SAMPLE) as f32 / TICKS_PER_SAMPLE as f32
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mixer {
    /// The number of the sample in `sums[0]`.
    first: u64,
    sums: Vec<f32>,
}

impl Mixer {
    pub fn starting_at(now: Ticks) -> Self {
        Self { first: sample_at(now), sums: Vec::new() }
    }

    /// Samples are taken after each frame, so far less than a second of them can be waiting.
    pub fn is_possible(&self, now: Ticks) -> bool {
        sample_at(now).checked_sub(self.first).is_some_and(|waiting| waiting < OUTPUT_RATE.into())
    }

    /// Adds a source for the length of `span`. `next` gives its value, in 16-bit steps, for each
    /// sample from the one that holds the span's start.
    pub fn add(&mut self, span: Range<Ticks>, mut next: impl FnMut() -> f32) {
        let [first, last] =
            [span.start, span.end].map(|time| (sample_at(time) - self.first) as usize);
        if self.sums.len() <= last {
            self.sums.resize(last + 1, 0.0);
        }
        let (head, tail) = (share_before(span.start), share_before(span.end));
        if first == last {
            self.sums[first] += next() * (tail - head);
            return;
        }
        self.sums[first] += next() * (1.0 - head);
        for sum in &mut self.sums[first + 1..last] {
            *sum += next();
        }
        self.sums[last] += next() * tail;
    }

    /// Moves out the samples that end by `now`, clipped to 16 bits.
    pub fn take(&mut self, now: Ticks, samples: &mut Vec<i16>) {
        let count = (sample_at(now) - self.first) as usize;
        if self.sums.len() < count {
            self.sums.resize(count, 0.0);
        }
        samples.extend(self.sums.drain(..count).map(|sum| (sum + 0.5_f32.copysign(sum)) as i16));
        self.first += count as u64;
    }
}
