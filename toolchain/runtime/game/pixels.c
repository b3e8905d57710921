/* What the PPU cannot do with an image, done a pixel at a time. */
#include "state.h"

int image_pixel(const Image *image, int frame, int x, int y) {
    if ((unsigned)x >= (unsigned)image->width || (unsigned)y >= (unsigned)image->height)
        return 0;
    uint32_t stride = row_bytes(image->flags, image->width);
    return pixel_in_row(frame_pixels(image, frame) + stride * y, image->flags, x);
}

Image image_recoloured(const Image *image, int frames, const uint8_t table[]) {
    uint32_t rows = (uint32_t)frames * image->height;
    uint8_t *pixels = __new_pixels(rows * image->width), *next = pixels;
    const uint8_t *row = image->pixels;
    for (; rows; rows--, row += row_bytes(image->flags, image->width))
        for (int x = 0; x < image->width; x++)
            *next++ = table[pixel_in_row(row, image->flags, x)];
    return (Image){image->width, image->height, pixels, image->colour,
                   image->flags & ~(DRAW_4_BIT | DRAW_1_BIT)};
}

/* A walk along one side of an image, through the middles of the pixels that it is stretched to. */
typedef struct {
    Fixed at, step;
} Walk;

static Walk walk(int size, int stretched, int skipped, bool is_flipped) {
    Fixed step = FIXED(size) / stretched, at = step / 2 + step * skipped;
    return is_flipped ? (Walk){FIXED(size) - 1 - at, -step} : (Walk){at, step};
}

static void stretch_row(uint8_t *to, int length, const uint8_t *from, uint8_t flags, Walk across) {
    uint8_t *end = to + length;
    if (flags & (DRAW_4_BIT | DRAW_1_BIT)) {
        for (; to != end; across.at += across.step)
            *to++ = pixel_in_row(from, flags, across.at >> 16);
    } else {
        for (; to != end; across.at += across.step)
            *to++ = from[(uint32_t)across.at >> 16];
    }
}

void draw_image_scaled(const Image *image, int frame, int x, int y, int width, int height,
                       int flags) {
    if (width <= 0 || height <= 0)
        return;
    flags |= image->flags;
    x -= __camera_x;
    y -= __camera_y;
    int columns = width, left = trim_to_screen(&x, &columns, WIDEST_SCREEN);
    int rows = height, top = trim_to_screen(&y, &rows, VC3_VIDEO_HEIGHT);
    if (columns <= 0 || rows <= 0)
        return;
    Walk across = walk(image->width, width, left, flags & DRAW_FLIP_X);
    Walk down = walk(image->height, height, top, flags & DRAW_FLIP_Y);

    const uint8_t *pixels = frame_pixels(image, frame);
    uint32_t stride = row_bytes(flags, image->width);
    uint8_t row[WIDEST_SCREEN];
    for (int held = -1; rows > 0; rows--, y++, down.at += down.step) {
        if (held != down.at >> 16) {
            held = down.at >> 16;
            stretch_row(row, columns, pixels + stride * held, flags, across);
        }
        blit_row(x, y, columns, row, image->colour, flags);
    }
}
