//! Where the sound registers are.

pub const SOUND: usize = 0x01_EF80;
pub const VOICES: usize = 4;
pub const VOICE_SIZE: usize = 16;
pub const VOICE_FREQUENCY: usize = 0;
pub const VOICE_GATE: usize = 3;
pub const VOICE_VOLUME: usize = 4;
pub const VOICE_ATTACK: usize = 5;
pub const VOICE_DECAY: usize = 6;
pub const VOICE_SUSTAIN: usize = 7;
pub const VOICE_RELEASE: usize = 8;
pub const VOICE_SHAPE: usize = 9;

pub const SAMPLE: usize = 0x01_EFC0;
pub const CHANNELS: usize = 3;
pub const SAMPLE_SIZE: usize = 16;
pub const SAMPLE_ADDRESS: usize = 0;
pub const SAMPLE_LENGTH: usize = 4;
pub const SAMPLE_RATE: usize = 8;
pub const SAMPLE_VOLUME: usize = 10;
pub const SAMPLE_CONTROL: usize = 11;
pub const SAMPLE_POSITION: usize = 12;
pub const SAMPLE_ONCE: u8 = 1;
pub const SAMPLE_LOOP: u8 = 2;

pub const MML_TEXT: usize = 0x01_EFF0;
pub const MML_VOICE: usize = 0x01_EFF4;
pub const MML_COMMAND: usize = 0x01_EFF5;
pub const MML_STATUS: usize = 0x01_EFF6;
pub const MML_ERROR: usize = 0x01_EFF8;
pub const MML_PLAY: u8 = 1;
pub const MML_LOOP: u8 = 2;
pub const MML_EFFECT: u8 = 3;
pub const MML_STOP_MUSIC: u8 = 4;
pub const MML_STOP_ALL: u8 = 5;

/// A little-endian 24-bit field.
pub fn read24(memory: &[u8], address: usize) -> u32 {
    u32::from_le_bytes([memory[address], memory[address + 1], memory[address + 2], 0])
}
