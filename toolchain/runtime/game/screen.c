/* Modes, frames and the palette. */
#include "state.h"
#include <stdio.h>
#include <string.h>

struct __input __earlier_input;

void screen_mode(int mode) {
    VC3_VIDEO_MODE = mode;
    VC3_CURSOR_STATE = 0;
    VC3_VIDEO_BASE = VC3_PPU_TARGET = (void *)VC3_FRAME_BUFFER;
    __screen_page = NULL;
    screen_scroll(0, 0);
    draw_camera(0, 0);
    draw_unclip();
    if (mode == MODE_TEXT_40 || mode == MODE_TEXT_80)
        VC3_CONSOLE_CLEAR = 1;
    else
        draw_clear(0);
}

int screen_width(void) { return VC3_VIDEO_WIDTH; }
int screen_height(void) { return VC3_VIDEO_HEIGHT; }

void screen_scroll(int x, int y) {
    VC3_VIDEO_SCROLL_X = x;
    VC3_VIDEO_SCROLL_Y = y;
}

static void remember_pad(int pad, unsigned buttons) {
    if (buttons & ~__earlier_input.pads[pad])
        __earlier_input.frames_held[pad] = 0;
    __earlier_input.frames_held[pad]++;
    __earlier_input.pads[pad] = buttons;
}

void frame_wait(void) {
    remember_pad(0, VC3_PAD0);
    remember_pad(1, VC3_PAD1);
    __earlier_input.mouse = VC3_MOUSE_BUTTONS;
    memcpy(__earlier_input.keys, (const void *)VC3_KEYS_HELD, sizeof __earlier_input.keys);

    /* Any interrupt ends a YIELD, so look at the frame clock too. */
    uint8_t frame = VC3_VIDEO_FRAME;
    while ((uint8_t)VC3_VIDEO_FRAME == frame)
        __asm__ volatile("YIELD" : : : "memory");
}

uint32_t frame_count(void) { return VC3_VIDEO_FRAME; }

uint64_t cycle_count(void) {
    VC3_LATCH = 1;
    return VC3_LATCH_CYCLES;
}

void clock_set(uint32_t hertz) { VC3_CLOCK_HZ = hertz; }

void game_quit(void) {
    fflush(NULL);
    for (;;)
        VC3_SYSTEM_QUIT = 0;
}

void palette_set(int colour, uint32_t rgb) {
    VC3_PALETTE_ENTRY = (uint32_t)colour << 24 | (rgb & 0xFFFFFF);
}

uint32_t palette_get(int colour) {
    VC3_PALETTE_READ = colour;
    return VC3_PALETTE_ENTRY & 0xFFFFFF;
}

void palette_load(int first, const uint32_t *rgb, int count) {
    for (int i = 0; i < count; i++)
        palette_set(first + i, rgb[i]);
}

void palette_fade(const uint32_t *rgb, int count, uint32_t to, int amount) {
    amount = amount < 0 ? 0 : amount > 256 ? 256 : amount;
    for (int i = 0; i < count; i++)
        palette_set(i, rgb_mix(rgb[i], to, amount));
}

uint32_t rgb_mix(uint32_t from, uint32_t to, int amount) {
    /* Red and blue lie far enough apart to share a multiplication. */
    uint32_t rest = 256 - amount;
    uint32_t red_blue = (from & 0xFF00FF) * rest + (to & 0xFF00FF) * amount;
    uint32_t green = (from & 0x00FF00) * rest + (to & 0x00FF00) * amount;
    return ((red_blue & 0xFF00FF00) | (green & 0x00FF0000)) >> 8;
}
