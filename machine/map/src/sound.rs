//! The SD-450, its music player and sample playback. They fill $01EF80 to $01EFFF.

section! { VOICE_SECTION "Sound: voices"
    /// Four voices of `VOICE_SIZE` bytes.
    Published VOICES: u32 = 0x01_EF80, Area(VOICE_COUNT * VOICE_SIZE);
    /// The number of voices.
    Published VOICE_COUNT: u32 = 4, Value;
    /// Bytes from one voice to the next.
    Published VOICE_SIZE: u32 = 16, Value;
    /// Offset, 3 bytes: the frequency, in steps of 1 MHz / 2^24.
    Published VOICE_FREQUENCY: u32 = 0, Value;
    /// Offset: a `WAVE_` number. Going to `WAVE_OFF` starts the release.
    Published VOICE_GATE: u32 = 3, Value;
    /// Offset: the volume, 0 to 255.
    Published VOICE_VOLUME: u32 = 4, Value;
    /// Offset: the attack time, in steps of 10 ms.
    Published VOICE_ATTACK: u32 = 5, Value;
    /// Offset: the decay time, in steps of 10 ms.
    Published VOICE_DECAY: u32 = 6, Value;
    /// Offset: the sustain level, 0 to 255; 255 at power-on.
    Published VOICE_SUSTAIN: u32 = 7, Value;
    /// Offset: the release time, in steps of 10 ms.
    Published VOICE_RELEASE: u32 = 8, Value;
    /// Offset: the pulse width in 256ths (0 gives a square), or a `NOISE_` colour.
    Published VOICE_SHAPE: u32 = 9, Value;
    /// Gate value.
    Published WAVE_OFF: u8 = 0, Value;
    /// Gate value.
    Published WAVE_SQUARE: u8 = 1, Value;
    /// Gate value.
    Published WAVE_TRIANGLE: u8 = 2, Value;
    /// Gate value.
    Published WAVE_SAWTOOTH: u8 = 3, Value;
    /// Gate value.
    Published WAVE_SINE: u8 = 4, Value;
    /// Gate value.
    Published WAVE_PULSE: u8 = 5, Value;
    /// Gate value.
    Published WAVE_NOISE: u8 = 6, Value;
    /// Noise colour.
    Published NOISE_WHITE: u8 = 0, Value;
    /// Noise colour.
    Published NOISE_PINK: u8 = 1, Value;
    /// Noise colour.
    Published NOISE_BROWN: u8 = 2, Value;
}

section! { MUSIC_SECTION "Sound: music player"
    /// The address of MML text that ends in 0. A command takes a copy of it.
    Ours MUSIC_TEXT: u32 = 0x01_EFF0, Pointer;
    /// The voice for the text's first part, 0 to 3. Later parts take the voices after it.
    Ours MUSIC_VOICE: u32 = 0x01_EFF4, Unsigned(1);
    /// Write a `SOUND_` command.
    Ours MUSIC_COMMAND: u32 = 0x01_EFF5, Unsigned(1);
    /// Bit n is set while voice n plays music, and bit 4 + n while it plays an effect.
    Ours MUSIC_PLAYING: u32 = 0x01_EFF6, Unsigned(1);
    /// 0 if the last command was carried out, or else the place of the mistake in its text, counting from 1.
    Ours MUSIC_ERROR: u32 = 0x01_EFF8, Unsigned(2);
    /// Command: stop the music, or a sample.
    Ours SOUND_STOP: u8 = 0, Value;
    /// Command: play once.
    Ours SOUND_PLAY: u8 = 1, Value;
    /// Command: play again and again.
    Ours SOUND_LOOP: u8 = 2, Value;
    /// Command: play once, over the music.
    Ours SOUND_EFFECT: u8 = 3, Value;
    /// Command: stop music and effects, and release all four voices.
    Ours SOUND_SILENCE: u8 = 4, Value;
}

section! { SAMPLE_SECTION "Sound: samples"
    /// Three sample channels of `CHANNEL_SIZE` bytes.
    Ours CHANNELS: u32 = 0x01_EFC0, Area(CHANNEL_COUNT * CHANNEL_SIZE);
    /// The number of channels.
    Ours CHANNEL_COUNT: u32 = 3, Value;
    /// Bytes from one channel to the next.
    Ours CHANNEL_SIZE: u32 = 16, Value;
    /// Offset, 4 bytes: the address of signed 16-bit samples.
    Ours SAMPLE_ADDRESS: u32 = 0, Value;
    /// Offset, 4 bytes: how many samples there are.
    Ours SAMPLE_COUNT: u32 = 4, Value;
    /// Offset, 2 bytes: samples a second, up to 48,000.
    Ours SAMPLE_RATE: u32 = 8, Value;
    /// Offset: the volume, 0 to 255; 255 at power-on.
    Ours SAMPLE_VOLUME: u32 = 10, Value;
    /// Offset: write `SOUND_PLAY`, `SOUND_LOOP` or `SOUND_STOP`. It goes to 0 when the sample ends.
    Ours SAMPLE_CONTROL: u32 = 11, Value;
    /// Offset, 4 bytes: write anything to copy the number of the sample being played here.
    Ours SAMPLE_POSITION: u32 = 12, Value;
}
