//! The VC-3's sound: the SD-450's four voices, the sample channels and the MML player.
//!
//! Nothing here ticks. A voice or a channel remembers how it stood at its last change, and its
//! state at any later time follows from a formula. So the machine's state is the same whether or
//! not anyone listens, and sound that is not rendered costs only its register writes.
//!
//! The registers live in guest memory, which every call is given whole.

#![forbid(unsafe_code)]

mod mixer;
mod mml;
mod player;
mod registers;
mod sample;
mod voice;
mod waves;

use std::hash::{Hash, Hasher};
use std::ops::Range;

use mixer::Mixer;
pub use mml::{Mistake, TEXT_LIMIT as MML_TEXT_LIMIT, check as check_mml};
use player::Player;
use registers::*;
use sample::Channel;
pub use sample::interpolate;
use serde::{Deserialize, Serialize};
use voice::{Settings, Voice};

/// Samples a second of the rendered sound, which is mono.
pub const OUTPUT_RATE: u32 = 48_000;

/// Beam ticks since power-on. Pitch does not depend on the CPU's clock, so cycles would not do.
pub type Ticks = u64;

const SECOND: Ticks = sd8516_map::TICK_RATE;

/// All of the sound hardware.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sound {
    now: Ticks,
    voices: [Voice; VOICE_COUNT],
    channels: [Channel; CHANNEL_COUNT],
    player: Player,
    mixer: Option<Mixer>,
}

impl Sound {
    /// The hardware at power-on. Writes the registers that do not start at zero.
    pub fn new(memory: &mut [u8]) -> Self {
        for voice in 0..VOICE_COUNT {
            memory[voice_registers(voice).start + VOICE_SUSTAIN] = u8::MAX;
        }
        for channel in 0..CHANNEL_COUNT {
            memory[channel_registers(channel).start + SAMPLE_VOLUME] = u8::MAX;
        }
        let (voices, channels, player) = Default::default();
        Self { now: 0, voices, channels, player, mixer: None }
    }

    /// Computes the sound from now on. [`Sound::take_samples`] must then be called regularly.
    pub fn start_rendering(&mut self) {
        self.mixer.get_or_insert_with(|| Mixer::starting_at(self.now));
    }

    pub fn stop_rendering(&mut self) {
        self.mixer = None;
    }

    pub fn is_rendering(&self) -> bool {
        self.mixer.is_some()
    }

    /// Whether the hardware could be like this at some time in `frame`. One read from a file may not be.
    pub fn is_possible(&self, frame: Range<Ticks>) -> bool {
        let (now, needs_time) = (self.now, self.is_rendering() || self.player.status() != 0);
        now <= frame.end
            && (now >= frame.start || !needs_time)
            && self.voices.iter().all(|voice| voice.is_possible(now))
            && self.channels.iter().all(|channel| channel.is_possible(now))
            && self.player.is_possible(now)
            && self.mixer.as_ref().is_none_or(|mixer| mixer.is_possible(now))
    }

    /// The host memory that the music takes, leaving out what it shares with `other`.
    pub fn size_beyond(&self, other: Option<&Sound>) -> usize {
        self.player.size_beyond(other.map(|other| &other.player))
    }

    /// Appends the samples that were finished by the last [`Sound::advance`].
    pub fn take_samples(&mut self, samples: &mut Vec<i16>) {
        if let Some(mixer) = &mut self.mixer {
            mixer.take(self.now, samples);
        }
    }

    /// When a register next changes by itself. [`Sound::advance`] is due then.
    pub fn next_event(&self) -> Option<Ticks> {
        self.channels.iter().filter_map(Channel::end).chain(self.player.next_end()).min()
    }

    /// Lets time pass.
    pub fn advance(&mut self, now: Ticks, memory: &mut [u8]) {
        let now = now.max(self.now);
        for (index, voice) in self.voices.iter_mut().enumerate() {
            let mut from = self.now;
            while let Some((at, settings)) = self.player.next_change(index, now) {
                if let Some(mixer) = &mut self.mixer {
                    voice.render(index, from..at, mixer);
                }
                voice.set(at, settings);
                from = at;
            }
            if let Some(mixer) = &mut self.mixer {
                voice.render(index, from..now, mixer);
            }
        }
        for (index, channel) in self.channels.iter_mut().enumerate() {
            if let Some(mixer) = &mut self.mixer {
                channel.render(self.now..now, memory, mixer);
            }
            channel.finish(now, &mut memory[channel_registers(index)]);
        }
        memory[MUSIC_PLAYING] = self.player.status();
        self.now = now;
    }

    /// Acts on a store to `addresses`, whose bytes are already in `memory`.
    ///
    /// Gives the steps that it took to read any music that was started.
    pub fn written(&mut self, now: Ticks, addresses: Range<usize>, memory: &mut [u8]) -> usize {
        let touched =
            |block: &Range<usize>| addresses.start < block.end && block.start < addresses.end;
        // A sample that ends just now clears its control register, which must not undo the store.
        let stored = addresses.start.max(CHANNELS)..addresses.end.clamp(CHANNELS, MUSIC_TEXT);
        let mut before = [0; MUSIC_TEXT - CHANNELS];
        before.copy_from_slice(&memory[CHANNELS..MUSIC_TEXT]);
        self.advance(now, memory);
        for address in stored {
            memory[address] = before[address - CHANNELS];
        }

        for (index, voice) in self.voices.iter_mut().enumerate() {
            let block = voice_registers(index);
            if touched(&block) {
                voice.set(self.now, Settings::from_registers(&memory[block]));
            }
        }
        for (index, channel) in self.channels.iter_mut().enumerate() {
            let block = channel_registers(index);
            if touched(&block) {
                let offsets =
                    addresses.start.saturating_sub(block.start)..addresses.end - block.start;
                channel.written(self.now, offsets, &mut memory[block]);
            }
        }
        let mut steps = 0;
        if addresses.contains(&MUSIC_COMMAND) {
            self.player.command(self.now, &mut self.voices, memory, &mut steps);
            self.advance(now, memory);
        }
        steps
    }
}

/// Leaves out the rendered sound, which the guest cannot observe.
impl Hash for Sound {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.voices, &self.channels, &self.player).hash(state);
    }
}

fn voice_registers(voice: usize) -> Range<usize> {
    let start = VOICES + voice * VOICE_SIZE;
    start..start + VOICE_SHAPE + 1
}

fn channel_registers(channel: usize) -> Range<usize> {
    let start = CHANNELS + channel * CHANNEL_SIZE;
    start..start + CHANNEL_SIZE
}
