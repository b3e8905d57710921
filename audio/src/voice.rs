//! One voice of the SD-450: an oscillator and a linear ADSR envelope.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::mixer::{Mixer, sample_at, share_before};
use crate::registers::*;
use crate::waves::{NOISE_LENGTH, Tone, noise};
use crate::{OUTPUT_RATE, SECOND, Ticks};

/// One step of the frequency register.
pub const HERTZ_PER_STEP: f64 = 1e6 / (1 << 24) as f64;
/// One step of attack, decay and release.
const TIME_STEP: Ticks = SECOND / 100;
/// The envelope's peak.
const FULL: u32 = 255 << 16;
/// A voice at full volume. Four of them fit in 16 bits with the overshoot of a band-limited square.
const AMPLITUDE: f32 = 6400.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Waveform {
    #[default]
    Square,
    Triangle,
    Sawtooth,
    Sine,
    Pulse,
    Noise,
}

impl Waveform {
    /// What a value of the gate register plays.
    pub fn from_gate(gate: u8) -> Option<Self> {
        let all =
            [Self::Square, Self::Triangle, Self::Sawtooth, Self::Sine, Self::Pulse, Self::Noise];
        all.get(usize::from(gate).checked_sub(1)?).copied()
    }
}

/// A voice's registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Settings {
    pub frequency: u32,
    pub gate: Option<Waveform>,
    pub volume: u8,
    pub attack: u8,
    pub decay: u8,
    pub sustain: u8,
    pub release: u8,
    /// Pulse width, or noise colour.
    pub shape: u8,
}

impl Settings {
    pub fn from_registers(registers: &[u8]) -> Self {
        Self {
            frequency: read24(registers, VOICE_FREQUENCY),
            gate: Waveform::from_gate(registers[VOICE_GATE]),
            volume: registers[VOICE_VOLUME],
            attack: registers[VOICE_ATTACK],
            decay: registers[VOICE_DECAY],
            sustain: registers[VOICE_SUSTAIN],
            release: registers[VOICE_RELEASE],
            shape: registers[VOICE_SHAPE],
        }
    }

    pub fn is_possible(&self) -> bool {
        self.frequency < 1 << 24
    }

    pub fn released(self) -> Self {
        Self { gate: None, ..self }
    }
}

/// A straight piece of the envelope.
struct Ramp {
    time: Range<Ticks>,
    from: u32,
    to: u32,
}

impl Ramp {
    fn level(&self, now: Ticks) -> u32 {
        let rise = i128::from(self.to) - i128::from(self.from);
        let risen =
            rise * i128::from(now - self.time.start) / i128::from(self.time.end - self.time.start);
        (i128::from(self.from) + risen) as u32
    }

    fn rise_per_sample(&self) -> f32 {
        let samples =
            (self.time.end - self.time.start) as f32 * (OUTPUT_RATE as f32 / SECOND as f32);
        (self.to as f32 - self.from as f32) / samples
    }
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Voice {
    settings: Settings,
    /// The last one gated on, which the release goes on playing.
    waveform: Waveform,
    /// The oscillator's phase at `tuned_at`; 2^32 is a period.
    phase: u32,
    tuned_at: Ticks,
    /// When the gate last opened or closed, and the envelope's level then.
    gated_at: Ticks,
    gated_level: u32,
    /// Fixed when the gate closes, so that a longer setting cannot revive a note that has died.
    release: u8,
}

impl Voice {
    pub fn set(&mut self, now: Ticks, settings: Settings) {
        self.phase = self.phase_at(now);
        self.tuned_at = now;
        if settings.gate.is_some() != self.settings.gate.is_some() {
            self.gated_level = self.ramp_at(now).level(now);
            self.gated_at = now;
            self.release = settings.release;
            if self.gated_level == 0 {
                self.phase = 0;
            }
        }
        self.waveform = settings.gate.unwrap_or(self.waveform);
        self.settings = settings;
    }

    pub fn is_possible(&self, now: Ticks) -> bool {
        self.settings.is_possible()
            && self.tuned_at.max(self.gated_at) <= now
            && self.gated_level <= FULL
    }

    /// Closes the gate.
    pub fn release(&mut self, now: Ticks) {
        self.set(now, self.settings.released());
    }

    fn phase_at(&self, now: Ticks) -> u32 {
        // One step of frequency turns the phase by 256 each microsecond.
        let turned =
            u128::from(self.settings.frequency) * u128::from(now - self.tuned_at) * 256_000_000
                / u128::from(SECOND);
        self.phase.wrapping_add(turned as u32)
    }

    fn ramp_at(&self, now: Ticks) -> Ramp {
        let Settings { gate, attack, decay, sustain, .. } = self.settings;
        let stages: &[(u8, u32)] = match gate {
            Some(_) => &[(attack, FULL), (decay, u32::from(sustain) << 16)],
            None => &[(self.release, 0)],
        };
        let (mut start, mut from) = (self.gated_at, self.gated_level);
        for &(steps, to) in stages {
            let end = start + Ticks::from(steps) * TIME_STEP;
            if now < end {
                return Ramp { time: start..end, from, to };
            }
            (start, from) = (end, to);
        }
        Ramp { time: start..Ticks::MAX, from, to: from }
    }

    /// Adds this voice, which is number `index` and does not change during `span`, to the mix.
    pub fn render(&self, index: usize, span: Range<Ticks>, mixer: &mut Mixer) {
        let mut now = span.start;
        while now < span.end {
            let ramp = self.ramp_at(now);
            let end = ramp.time.end.min(span.end);
            if self.settings.volume != 0 && (ramp.from, ramp.to) != (0, 0) {
                self.render_ramp(index, now..end, &ramp, mixer);
            }
            now = end;
        }
    }

    fn render_ramp(&self, index: usize, span: Range<Ticks>, ramp: &Ramp, mixer: &mut Mixer) {
        let hertz = f64::from(self.settings.frequency) * HERTZ_PER_STEP;
        let turn = hertz / f64::from(OUTPUT_RATE) * 2_f64.powi(32);
        let scale = AMPLITUDE * f32::from(self.settings.volume) / 255.0 / FULL as f32;
        // Both run back to where the span's first sample begins.
        let early = share_before(span.start);
        let rise = ramp.rise_per_sample() * scale;
        let mut gain = ramp.level(span.start) as f32 * scale - rise * early;
        let mut phase = self.phase_at(span.start).wrapping_sub((turn * f64::from(early)) as u32);
        let turn = turn.round() as u32;
        let mut step = move || {
            let current = (phase, gain);
            (phase, gain) = (phase.wrapping_add(turn), gain + rise);
            current
        };

        let tone = match self.waveform {
            Waveform::Noise => {
                let samples = noise(self.settings.shape);
                // Each voice has its own place in the loop, so that two do not add up to one.
                let mut place =
                    sample_at(span.start) as usize + index * (NOISE_LENGTH / VOICE_COUNT);
                return mixer.add(span, || {
                    place += 1;
                    samples[place % NOISE_LENGTH] * step().1
                });
            }
            _ if self.settings.frequency == 0 => return,
            Waveform::Pulse if self.settings.shape != 0 => {
                let (table, width) =
                    (Tone::Sawtooth.table(hertz), u32::from(self.settings.shape) << 24);
                return mixer.add(span, || {
                    let (phase, gain) = step();
                    (table.at(phase.wrapping_sub(width)) - table.at(phase)) * gain
                });
            }
            Waveform::Square | Waveform::Pulse => Tone::Square,
            Waveform::Triangle => Tone::Triangle,
            Waveform::Sawtooth => Tone::Sawtooth,
            Waveform::Sine => Tone::Sine,
        };
        let table = tone.table(hertz);
        mixer.add(span, || {
            let (phase, gain) = step();
            table.at(phase) * gain
        });
    }
}
