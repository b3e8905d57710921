/* Shapes: each is one instruction of the PPU. */
#include "state.h"

int __camera_x, __camera_y, __layer_rows;
void *__screen_page;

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
    /* Below a layer's last row lies other memory. */
    VC3_PPU_CLIP_BOTTOM = __screen_page && y + height > __layer_rows ? __layer_rows : y + height;
}

void draw_unclip(void) { draw_clip(0, 0, INT16_MAX, INT16_MAX); }

void draw_clear(int colour) { __asm__ volatile("PCLEAR" : : "{C}"(colour) : "memory"); }

void draw_pixel(int x, int y, int colour) { PPU("PPIXEL", x, y, colour); }

int read_pixel(int x, int y) {
    unsigned column = x - __camera_x, row = y - __camera_y;
    unsigned width = VC3_VIDEO_WIDTH, height = __screen_page ? __layer_rows : VC3_VIDEO_HEIGHT;
    if (column >= width || row >= height)
        return -1;
    uint8_t flags = screen_flags();
    const uint8_t *page = (const uint8_t *)VC3_PPU_TARGET;
    return pixel_in_row(page + (uint32_t)row * row_bytes(flags, width), flags, column);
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
