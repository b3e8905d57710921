/* Music, effects, voices and samples. */
#include <sd8516.h>

static unsigned perform(int voice, const char *mml, int command) {
    VC3_MUSIC_TEXT = (void *)mml;
    VC3_MUSIC_VOICE = voice;
    VC3_MUSIC_COMMAND = command;
    return VC3_MUSIC_ERROR;
}

unsigned music_play(const char *mml, bool loop) {
    music_stop();
    return perform(0, mml, loop ? VC3_SOUND_LOOP : VC3_SOUND_PLAY);
}

void music_stop(void) { VC3_MUSIC_COMMAND = VC3_SOUND_STOP; }

bool music_playing(void) { return VC3_MUSIC_PLAYING & ((1 << VC3_VOICE_COUNT) - 1); }

unsigned effect_play(int voice, const char *mml) { return perform(voice, mml, VC3_SOUND_EFFECT); }

static volatile uint8_t *voice_registers(unsigned voice) {
    return VC3_VOICES + voice % VC3_VOICE_COUNT * VC3_VOICE_SIZE;
}

void voice_on(int voice, int wave, unsigned hertz, int volume) {
    volatile uint8_t *registers = voice_registers(voice);
    /* A hertz is 2^24 / 1,000,000 steps, or 16 and 50,936 / 65,536. */
    uint32_t frequency = hertz * 16UL + ((hertz * 50936UL + 32768) >> 16);
    voice_off(voice);
    registers[VC3_VOICE_VOLUME] = volume;
    /* The gate is the byte above the frequency. */
    *(volatile uint32_t *)(registers + VC3_VOICE_FREQUENCY) = frequency | (uint32_t)wave << 24;
}

void voice_off(int voice) { voice_registers(voice)[VC3_VOICE_GATE] = VC3_WAVE_OFF; }

void voice_envelope(int voice, int attack, int decay, int sustain, int release) {
    volatile uint8_t *registers = voice_registers(voice);
    registers[VC3_VOICE_ATTACK] = attack;
    registers[VC3_VOICE_DECAY] = decay;
    registers[VC3_VOICE_SUSTAIN] = sustain;
    registers[VC3_VOICE_RELEASE] = release;
}

static volatile uint8_t *channel_registers(unsigned channel) {
    return VC3_CHANNELS + channel % VC3_CHANNEL_COUNT * VC3_CHANNEL_SIZE;
}

void sample_play(int channel, const int16_t *samples, uint32_t count, unsigned rate, int volume,
                 bool loop) {
    volatile uint8_t *registers = channel_registers(channel);
    *(const int16_t *volatile *)(registers + VC3_SAMPLE_ADDRESS) = samples;
    *(volatile uint32_t *)(registers + VC3_SAMPLE_COUNT) = count;
    *(volatile uint16_t *)(registers + VC3_SAMPLE_RATE) = rate;
    registers[VC3_SAMPLE_VOLUME] = volume;
    registers[VC3_SAMPLE_CONTROL] = loop ? VC3_SOUND_LOOP : VC3_SOUND_PLAY;
}

void sound_play(int channel, const Sound *sound, int volume, bool loop) {
    sample_play(channel, sound->samples, sound->count, sound->rate, volume, loop);
}

void sample_stop(int channel) { channel_registers(channel)[VC3_SAMPLE_CONTROL] = VC3_SOUND_STOP; }

bool sample_playing(int channel) { return channel_registers(channel)[VC3_SAMPLE_CONTROL]; }
