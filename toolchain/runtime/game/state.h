/* What the game library's files share. */
#ifndef GAME_STATE_H
#define GAME_STATE_H

#include <sd8516.h>

extern int __camera_x, __camera_y;

/* The input as it was before the last wait for a frame. */
extern struct __input {
    unsigned pads[2];
    uint8_t mouse;
    uint8_t keys[32];
} __earlier_input;

static inline bool has_16_colours(void) {
    uint8_t mode = VC3_VIDEO_MODE;
    return mode == MODE_320X200X16 || mode == MODE_128X128X16;
}

/* Bytes from one row of the screen to the next. */
static inline unsigned screen_stride(void) {
    return has_16_colours() ? VC3_VIDEO_WIDTH / 2 : VC3_VIDEO_WIDTH;
}

/* PSPRITE, at a place on the screen. */
static inline void blit(int x, int y, int width, int height, const void *pixels, uint8_t colour,
                        uint8_t flags, unsigned stride) {
    unsigned style = colour | (unsigned)flags << 8;
    __asm__ volatile("PSPRITE"
                     :
                     : "{X}"(x), "{Y}"(y), "{I}"(width), "{J}"(height), "{AB}"(pixels),
                       "{C}"(style), "{D}"(stride)
                     : "memory");
}

#endif
