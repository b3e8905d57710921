#include "frame.h"
#include "assets.h"
#include "tiles.h"

enum { DIRECTIONS = PAD_UP | PAD_DOWN | PAD_LEFT | PAD_RIGHT };
enum { FIRST_REPEAT = 14, REPEAT = 7, FADE_STEPS = 8 };

/* A turn takes a few frames, and a press that comes during one waits here. */
static unsigned waiting_press;
static unsigned held, newest_direction;
static int repeat_delay;
static const uint32_t *palette = assets_palette;
static int brightness = FADE_STEPS;

static void read_pads(void) {
    unsigned now = VC3_PAD0 | VC3_PAD1 | (key_held(VC3_KEY_ESCAPE) ? PAD_START : 0);
    unsigned pressed = now & ~held;
    held = now;
    if (pressed) {
        waiting_press = pressed & -pressed; /* the lowest bit */
        newest_direction = waiting_press & DIRECTIONS;
        repeat_delay = FIRST_REPEAT;
    } else if (repeat_delay) {
        repeat_delay--;
    }
}

/* Dims the lit colours a little. It draws no random numbers, which would change the game. */
static void flicker(uint32_t frame) {
    int dimming = 24 + sine(frame * 5 % 256, 14) + sine(frame * 17 % 256, 10);
    for (int colour = BROWN; colour <= AMBER; colour++)
        palette_set(colour, rgb_mix(palette[colour], palette[colour - 1], dimming));
}

static void advance(bool show) {
    frame_wait();
    if (show)
        page_show();
    tiles_animate(frame_count());
    if (brightness == FADE_STEPS)
        flicker(frame_count());
    read_pads();
}

void frame_next(void) { advance(false); }

void frame_show(int frames) {
    advance(true);
    while (--frames)
        advance(false);
}

unsigned frame_await_button(void) {
    for (frame_show(1); !waiting_press; frame_next())
        if (held & newest_direction && !repeat_delay) {
            repeat_delay = REPEAT;
            return newest_direction;
        }
    unsigned button = waiting_press;
    waiting_press = 0;
    return button;
}

static void fade(int target, int step) {
    while (brightness != target) {
        brightness += step;
        for (int colour = 1; colour < 16; colour++)
            palette_set(colour,
                        rgb_mix(palette[BLACK], palette[colour], brightness * 256 / FADE_STEPS));
        frame_show(2);
    }
    waiting_press = newest_direction = 0;
}

void fade_out(void) { fade(0, -1); }

void fade_in(int palette_row) {
    palette = assets_palette + 16 * palette_row;
    fade(FADE_STEPS, 1);
}
