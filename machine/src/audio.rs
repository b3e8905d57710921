//! Connects the sound hardware, and leaves it asleep until a program or a listener needs it.

use std::ops::Range;

use sd8516_audio::Sound;
use sd8516_cpu::Memory;
use sd8516_map as map;
use serde::{Deserialize, Serialize};

use crate::Machine;
use crate::fields::overlap;

/// The sound hardware is told of any store here, and writes nowhere else.
pub(crate) const REGISTERS: Range<u32> = map::VOICES..map::TEXT_CHARACTERS;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Audio {
    pub sound: Sound,
    /// Whether the program has ever stored to it.
    used: bool,
}

impl Audio {
    pub fn new(memory: &mut Memory) -> Audio {
        Audio { sound: lend(memory, Sound::new), used: false }
    }

    /// What the guest could tell apart.
    pub fn state(&self) -> Option<&Sound> {
        self.used.then_some(&self.sound)
    }

    /// The tick at which a register next changes by itself.
    pub fn next_event(&self) -> Option<u64> {
        self.state()?.next_event()
    }
}

fn lend<T>(memory: &mut Memory, device: impl FnOnce(&mut [u8]) -> T) -> T {
    memory.modify_anywhere(|bytes| (device(&mut bytes[..map::ADDRESS_SPACE as usize]), REGISTERS))
}

impl Machine {
    /// Computes the sound from now on. [`Machine::take_samples`] must then follow each frame.
    pub fn start_sound(&mut self) {
        if !self.audio.sound.is_rendering() {
            self.advance_sound_regardless(self.video.clock.frame_start());
            self.audio.sound.start_rendering();
        }
    }

    pub fn stop_sound(&mut self) {
        self.audio.sound.stop_rendering();
    }

    /// Appends the sound of the frames so far: mono, at [`sd8516_audio::OUTPUT_RATE`].
    pub fn take_samples(&mut self, samples: &mut Vec<i16>) {
        self.audio.sound.take_samples(samples);
    }

    pub(crate) fn store_to_sound(&mut self, addresses: Range<u32>) {
        let now = self.video.clock.uptime(self.now());
        let addresses = addresses.start as usize..addresses.end as usize;
        self.audio.used = true;
        let steps =
            lend(&mut self.memory, |memory| self.audio.sound.written(now, addresses, memory));
        self.work_for(steps as u64);
        self.schedule_beam_events();
    }

    #[inline]
    pub(crate) fn advance_sound(&mut self, tick: u64) {
        if self.audio.used || self.audio.sound.is_rendering() {
            self.advance_sound_regardless(tick);
        }
    }

    fn advance_sound_regardless(&mut self, tick: u64) {
        // A store that is still to be acted on must outlast what the hardware writes before it.
        let kept =
            self.last_store.as_ref().filter(|store| overlap(store, &REGISTERS)).map(|store| {
                (
                    store.start,
                    self.memory.bytes()[store.start as usize..store.end as usize].to_vec(),
                )
            });
        lend(&mut self.memory, |memory| self.audio.sound.advance(tick, memory));
        if let Some((address, bytes)) = kept {
            self.memory.write(address, &bytes);
        }
    }
}
