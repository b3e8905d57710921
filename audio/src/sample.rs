//! A channel that plays signed 16-bit samples straight from guest memory.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::mixer::{Mixer, share_before};
use crate::registers::*;
use crate::{OUTPUT_RATE, SECOND, Ticks};

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Channel {
    playing: bool,
    looping: bool,
    address: u32,
    length: u32,
    rate: u32,
    volume: u8,
    /// Samples played at `changed_at`, times [`SECOND`].
    progress: u64,
    changed_at: Ticks,
}

impl Channel {
    /// Acts on a store to `offsets` of this channel's `registers`.
    pub fn written(&mut self, now: Ticks, offsets: Range<usize>, registers: &mut [u8]) {
        self.progress = self.progress_at(now);
        self.changed_at = now;
        self.rate =
            u32::from(u16::from_le_bytes([registers[SAMPLE_RATE], registers[SAMPLE_RATE + 1]]))
                .min(OUTPUT_RATE);
        self.volume = registers[SAMPLE_VOLUME];
        if offsets.contains(&SAMPLE_CONTROL) {
            self.address = read24(registers, SAMPLE_ADDRESS);
            self.length = read24(registers, SAMPLE_COUNT);
            self.looping = registers[SAMPLE_CONTROL] == SOUND_LOOP;
            self.playing =
                self.length > 0 && (self.looping || registers[SAMPLE_CONTROL] == SOUND_PLAY);
            self.progress = 0;
            if !self.playing {
                registers[SAMPLE_CONTROL] = 0;
            }
        }
        if offsets.end > SAMPLE_POSITION {
            let position = (self.progress / SECOND) as u32;
            registers[SAMPLE_POSITION..].copy_from_slice(&position.to_le_bytes());
        }
    }

    pub fn is_possible(&self, now: Ticks) -> bool {
        self.changed_at <= now
            && self.rate <= OUTPUT_RATE
            && self.address.max(self.length) < 1 << 24
            && self.progress <= u64::from(self.length) * SECOND
            && (self.length > 0 || !self.playing)
    }

    /// When the sample runs out.
    pub fn end(&self) -> Option<Ticks> {
        (self.playing && !self.looping && self.rate > 0).then(|| {
            self.changed_at
                + (u64::from(self.length) * SECOND - self.progress).div_ceil(self.rate.into())
        })
    }

    /// Stops if the sample has run out by `now`.
    pub fn finish(&mut self, now: Ticks, registers: &mut [u8]) {
        if self.end().is_some_and(|end| end <= now) {
            self.playing = false;
            self.progress = u64::from(self.length) * SECOND;
            registers[SAMPLE_CONTROL] = 0;
        }
    }

    fn progress_at(&self, now: Ticks) -> u64 {
        if !self.playing {
            return self.progress;
        }
        let played =
            u128::from(self.progress) + u128::from(now - self.changed_at) * u128::from(self.rate);
        (played % u128::from(u64::from(self.length) * SECOND)) as u64
    }

    /// Adds this channel, whose registers do not change during `span`, to the mix.
    pub fn render(&self, span: Range<Ticks>, memory: &[u8], mixer: &mut Mixer) {
        let span = span.start..self.end().map_or(span.end, |end| end.min(span.end));
        if !self.playing || self.rate == 0 || span.is_empty() {
            return;
        }
        let length = i64::from(self.length);
        let fetch = |index: i64| {
            let index = match index {
                _ if (0..length).contains(&index) => index,
                _ if self.looping => index.rem_euclid(length),
                _ => return 0.0,
            };
            let address = self.address as usize + 2 * index as usize;
            let bytes = memory.get(address..).and_then(<[u8]>::first_chunk);
            bytes.map_or(0.0, |&bytes| f32::from(i16::from_le_bytes(bytes)))
        };
        let gain = f32::from(self.volume) / 255.0;
        let step = f64::from(self.rate) / f64::from(OUTPUT_RATE);
        // The first output sample may begin before the first input sample; adding 1 keeps it positive.
        let mut place = self.progress_at(span.start) as f64 / SECOND as f64
            - step * f64::from(share_before(span.start))
            + 1.0;
        mixer.add(span, || {
            let whole = place as i64;
            let between = (place - whole as f64) as f32;
            place += step;
            interpolate([-2, -1, 0, 1].map(|offset| fetch(whole + offset)), between) * gain
        });
    }
}

/// The Catmull-Rom curve through four samples, `t` of the way from the second to the third.
pub fn interpolate([a, b, c, d]: [f32; 4], t: f32) -> f32 {
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}
