/* Images and sprites. */
#include "state.h"
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(Sprite) == VC3_SPRITE_SIZE && sizeof(TileMap) == VC3_MAP_SIZE,
               "the PPU reads these records");

/* A game cannot go on without its pictures. */
void *__new_pixels(size_t size) {
    void *pixels = calloc(size, 1);
    if (!pixels && size) {
        for (const char *message = "no memory is left for an image or a map\n"; *message; message++)
            VC3_CONSOLE_ERROR = *message;
        abort();
    }
    return pixels;
}

Image image_from_art(int width, int height, const char *art) {
    uint8_t *pixels = __new_pixels(strlen(art));
    for (uint8_t *pixel = pixels; *art; art++, pixel++) {
        if (*art >= '0' && *art <= '9')
            *pixel = *art - '0';
        else if (*art >= 'a' && *art <= 'z')
            *pixel = *art - 'a' + 10;
    }
    return (Image){width, height, pixels};
}

Image image_of_screen(void) {
    return (Image){VC3_VIDEO_WIDTH, VC3_VIDEO_HEIGHT, (const void *)VC3_PPU_TARGET,
                   .flags = screen_flags()};
}

Image image_layer(int height) {
    Image layer = image_of_screen();
    layer.height = height;
    layer.pixels = __new_pixels((size_t)row_bytes(layer.flags, layer.width) * height);
    return layer;
}

void draw_into(const Image *layer) {
    if (layer) {
        if (!__screen_page)
            __screen_page = (void *)VC3_PPU_TARGET;
        VC3_PPU_TARGET = (void *)layer->pixels;
        __layer_rows = layer->height;
        draw_unclip();
    } else if (__screen_page) {
        VC3_PPU_TARGET = __screen_page;
        __screen_page = NULL;
        draw_unclip();
    }
}

void draw_image(const Image *image, int frame, int x, int y, int flags) {
    blit(x - __camera_x, y - __camera_y, image->width, image->height, frame_pixels(image, frame),
         image->colour, image->flags | flags, 0);
}

void draw_image_part(const Image *image, int left, int top, int width, int height, int x, int y,
                     int flags) {
    unsigned stride = row_bytes(image->flags, image->width);
    const uint8_t *pixels = image->pixels;
    pixels += (uint32_t)stride * (unsigned)top + row_bytes(image->flags, left);
    blit(x - __camera_x, y - __camera_y, width, height, pixels, image->colour,
         image->flags | flags, stride);
}

void draw_sprites(const Sprite *sprites, int count) {
    __asm__ volatile("PSPRITES"
                     : "+{AB}"(sprites), "+{C}"(count)
                     : "{X}"(-__camera_x), "{Y}"(-__camera_y)
                     : "memory");
}
