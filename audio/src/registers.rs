//! The memory map's sound registers, as indexes.

pub use sd8516_map::{SOUND_EFFECT, SOUND_LOOP, SOUND_PLAY, SOUND_SILENCE, SOUND_STOP};

macro_rules! indexes {
    ($($name:ident)+) => { $(pub const $name: usize = sd8516_map::$name as usize;)+ };
}

indexes! {
    VOICES VOICE_COUNT VOICE_SIZE VOICE_FREQUENCY VOICE_GATE VOICE_VOLUME
    VOICE_ATTACK VOICE_DECAY VOICE_SUSTAIN VOICE_RELEASE VOICE_SHAPE
    CHANNELS CHANNEL_COUNT CHANNEL_SIZE SAMPLE_ADDRESS SAMPLE_COUNT SAMPLE_RATE
    SAMPLE_VOLUME SAMPLE_CONTROL SAMPLE_POSITION
    MUSIC_TEXT MUSIC_VOICE MUSIC_COMMAND MUSIC_PLAYING MUSIC_ERROR
}

/// A little-endian 24-bit field.
pub fn read24(memory: &[u8], address: usize) -> u32 {
    u32::from_le_bytes([memory[address], memory[address + 1], memory[address + 2], 0])
}
