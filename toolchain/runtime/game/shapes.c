/* Shapes: each is one instruction of the PPU. */
#include "state.h"

int __camera_x, __camera_y;

#define PPU(instruction, x, y, colour, ...)                                                        \
    __asm__ volatile(instruction                                                                   \
                     :                                                                             \
                     : "{X}"(x - __camera_x), "{Y}"(y - __camera_y),                               \
                       "{C}"(colour) __VA_OPT__(, ) __VA_ARGS__                                    \
                     : "memory")

void draw_camera(int x, int y) {
    __camera_x = x;
    __camera_y = y;
}

void draw_clip(int x, int y, int width, int height) {
    VC3_PPU_CLIP_LEFT = x;
    VC3_PPU_CLIP_TOP = y;
    VC3_PPU_CLIP_RIGHT = x + width;
    VC3_PPU_CLIP_BOTTOM = y + height;
}

void draw_unclip(void) { draw_clip(0, 0, INT16_MAX, INT16_MAX); }

void draw_clear(int colour) { __asm__ volatile("PCLEAR" : : "{C}"(colour) : "memory"); }

void draw_pixel(int x, int y, int colour) { PPU("PPIXEL", x, y, colour); }

int read_pixel(int x, int y) {
    unsigned column = x - __camera_x, row = y - __camera_y;
    if (column >= VC3_VIDEO_WIDTH || row >= VC3_VIDEO_HEIGHT)
        return -1;
    const uint8_t *pixels = (const uint8_t *)VC3_PPU_TARGET + row * screen_stride();
    return has_16_colours() ? pixels[column / 2] >> column % 2 * 4 & 15 : pixels[column];
}

void draw_line(int x0, int y0, int x1, int y1, int colour) {
    PPU("PLINE", x0, y0, colour, "{I}"(x1 - __camera_x), "{J}"(y1 - __camera_y));
}

void draw_rect(int x, int y, int width, int height, int colour) {
    PPU("PBOX", x, y, colour, "{I}"(width), "{J}"(height));
}

void fill_rect(int x, int y, int width, int height, int colour) {
    PPU("PRECT", x, y, colour, "{I}"(width), "{J}"(height));
}

void draw_circle(int x, int y, int radius, int colour) {
    PPU("PCIRCLE", x, y, colour, "{I}"(radius));
}

void fill_circle(int x, int y, int radius, int colour) {
    PPU("PDISC", x, y, colour, "{I}"(radius));
}
