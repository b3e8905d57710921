/* Levels from Tiled: their layers, animated tiles and properties. */
#include "state.h"
#include <string.h>

static const Property *find(const Property *list, const char *name) {
    for (; list && list->name; list++)
        if (strcmp(list->name, name) == 0)
            return list;
    return NULL;
}

int32_t property_number(const Property *list, const char *name, int32_t otherwise) {
    const Property *property = find(list, name);
    return property ? property->number : otherwise;
}

Fixed property_fixed(const Property *list, const char *name, Fixed otherwise) {
    const Property *property = find(list, name);
    return property ? property->fixed : otherwise;
}

const char *property_text(const Property *list, const char *name, const char *otherwise) {
    const Property *property = find(list, name);
    return property ? property->text : otherwise;
}

void level_animate(const Level *level, uint32_t milliseconds) {
    size_t size = (size_t)level->tile_width * level->tile_height;
    for (int i = 0; i < level->animation_count; i++) {
        const TileAnimation *animation = &level->animations[i];
        const uint8_t *frame = animation->frames;
        uint32_t left = milliseconds % animation->length;
        for (const uint16_t *time = animation->times; left >= *time; left -= *time++)
            frame += size;
        memcpy(animation->tile, frame, size);
    }
}

/* Where the first copy that shows begins, of an image that repeats from `start`. */
static int first_copy(int start, int size) {
    start %= size;
    return start > 0 ? start - size : start;
}

/* `left` and `top` are on the screen. */
static void draw_image_layer(const Layer *layer, int left, int top) {
    const Image *image = layer->image;
    int right = left, bottom = top;
    if (layer->repeats_x) {
        left = first_copy(left, image->width);
        right = screen_width() - 1;
    }
    if (layer->repeats_y) {
        top = first_copy(top, image->height);
        bottom = screen_height() - 1;
    }
    for (int32_t y = top; y <= bottom; y += image->height)
        for (int32_t x = left; x <= right; x += image->width)
            draw_image(image, 0, x + __camera_x, y + __camera_y, 0);
}

/* How far a layer has scrolled. Tiled measures parallax from the middle of the view. */
static int scrolled(int camera, int parallax, int origin, int screen) {
    return ((int32_t)camera * parallax + (int32_t)(origin - screen / 2) * (256 - parallax)) >> 8;
}

void draw_layer(const Layer *layer) {
    int left = layer->x - scrolled(__camera_x, layer->parallax_x, layer->origin_x, screen_width());
    int top = layer->y - scrolled(__camera_y, layer->parallax_y, layer->origin_y, screen_height());
    if (layer->map)
        draw_map(layer->map, left + __camera_x, top + __camera_y);
    else
        draw_image_layer(layer, left, top);
}

void draw_level(const Level *level) {
    level_animate(level, frame_count() * 50 / 3);
    for (int i = 0; i < level->layer_count; i++)
        if (level->layers[i].visible)
            draw_layer(&level->layers[i]);
}
