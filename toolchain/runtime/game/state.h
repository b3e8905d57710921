/* What the game library's files share. */
#ifndef GAME_STATE_H
#define GAME_STATE_H

#include <sd8516.h>

extern int __camera_x, __camera_y;

/* While a layer is drawn into: its height, and the page to go back to, which is otherwise NULL. */
extern int __layer_rows;
extern void *__screen_page;

/* The input as it was before the last wait for a frame. */
extern struct __input {
    unsigned pads[2];
    unsigned frames_held[2]; /* since a button last went down */
    uint8_t mouse;
    uint8_t keys[32];
} __earlier_input;

/* The DRAW_ flags that describe the screen's pixels. */
static inline uint8_t screen_flags(void) {
    uint8_t mode = VC3_VIDEO_MODE;
    return mode == MODE_320X200X16 || mode == MODE_128X128X16 ? DRAW_4_BIT : 0;
}

/* Zeroed memory from the heap. Ends the program if there is none. */
void *__new_pixels(size_t size);

/* The bytes that hold a row of `pixels`. */
static inline unsigned row_bytes(uint8_t flags, unsigned pixels) {
    if (flags & DRAW_4_BIT)
        return (pixels + 1) / 2;
    return flags & DRAW_1_BIT ? (pixels + 7) / 8 : pixels;
}

static inline uint8_t pixel_in_row(const uint8_t *row, uint8_t flags, unsigned x) {
    if (flags & DRAW_4_BIT)
        return row[x / 2] >> x % 2 * 4 & 15;
    return flags & DRAW_1_BIT ? row[x / 8] >> (7 - x % 8) & 1 : row[x];
}

static inline const uint8_t *frame_pixels(const Image *image, unsigned frame) {
    const uint8_t *pixels = image->pixels;
    if (frame)
        pixels += (uint32_t)row_bytes(image->flags, image->width) * (unsigned)image->height * frame;
    return pixels;
}

/* The longest row that any bitmap mode has. */
enum { WIDEST_SCREEN = 320 };

/* Cuts `length` pixels from `*start` down to those on a screen of `size`. Returns how many were
 * cut from the front. */
static inline int trim_to_screen(int *start, int *length, int size) {
    int skipped = *start < 0 ? -*start : 0;
    *start += skipped;
    *length -= skipped;
    if (*length > size - *start)
        *length = size - *start;
    return skipped;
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

/* Draws a row of bytes that pixel_in_row took from a source with this colour and these flags. */
static inline void blit_row(int x, int y, int length, const uint8_t *row, uint8_t colour,
                            uint8_t flags) {
    if (flags & DRAW_1_BIT)
        blit(x, y, length, 1, row, colour - 1, 0, 0);
    else
        blit(x, y, length, 1, row, colour, flags & DRAW_OPAQUE, 0);
}

#endif
