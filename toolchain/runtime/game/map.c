/* Tile maps. */
#include "state.h"
#include <stdlib.h>
#include <string.h>

enum { CELL_TILE = 0x3FFF };
#define CELL_FLIP_X 0x4000u
#define CELL_FLIP_Y 0x8000u

void draw_map(const TileMap *map, int x, int y) {
    __asm__ volatile("PMAP"
                     :
                     : "{AB}"(map), "{X}"(__camera_x - x), "{Y}"(__camera_y - y)
                     : "memory");
}

static bool has_cell(const TileMap *map, unsigned column, unsigned row) {
    return column < map->columns && row < map->rows;
}

static inline unsigned cell_at(const TileMap *map, unsigned column, unsigned row) {
    uint32_t index = (uint32_t)row * map->columns + column;
    if (map->flags & DRAW_WIDE_CELLS)
        return ((const uint16_t *)map->cells)[index];
    return ((const uint8_t *)map->cells)[index];
}

unsigned map_get(const TileMap *map, int column, int row) {
    return has_cell(map, column, row) ? cell_at(map, column, row) & CELL_TILE : 0;
}

void map_set(TileMap *map, int column, int row, unsigned tile) {
    if (!has_cell(map, column, row))
        return;
    uint32_t index = (uint32_t)row * map->columns + column;
    if (map->flags & DRAW_WIDE_CELLS)
        ((uint16_t *)map->cells)[index] = tile;
    else
        ((uint8_t *)map->cells)[index] = tile;
}

void map_copy(TileMap *copy, const TileMap *map) {
    size_t size = (size_t)map->columns * map->rows * (map->flags & DRAW_WIDE_CELLS ? 2 : 1);
    void *cells = memcpy(__new_pixels(size), map->cells, size);
    free((void *)copy->cells);
    *copy = *map;
    copy->cells = cells;
}

/* `place` as one from 0 up to `size`. */
static uint32_t wrapped(Fixed place, Fixed size) {
    place %= size;
    return place < 0 ? place + size : place;
}

static uint8_t map_pixel(const TileMap *map, unsigned x, unsigned y) {
    unsigned width = map->tile_width, height = map->tile_height;
    unsigned cell = cell_at(map, x / width, y / height);
    x = cell & CELL_FLIP_X ? width - 1 - x % width : x % width;
    y = cell & CELL_FLIP_Y ? height - 1 - y % height : y % height;
    uint32_t row = (uint32_t)(cell & CELL_TILE) * height + y;
    return pixel_in_row((const uint8_t *)map->tiles + row * row_bytes(map->flags, width),
                        map->flags, x);
}

void draw_map_row(const TileMap *map, int x, int y, int length, Fixed u, Fixed v, Fixed du,
                  Fixed dv) {
    uint32_t width = FIXED(map->columns * map->tile_width);
    uint32_t height = FIXED(map->rows * map->tile_height);
    x -= __camera_x;
    int skipped = trim_to_screen(&x, &length, WIDEST_SCREEN);
    if (length <= 0 || !width || !height)
        return;
    uint32_t across = wrapped(u + du * skipped, width), step_across = wrapped(du, width);
    uint32_t down = wrapped(v + dv * skipped, height), step_down = wrapped(dv, height);
    uint8_t row[WIDEST_SCREEN];
    for (int i = 0; i < length; i++) {
        row[i] = map_pixel(map, across >> 16, down >> 16);
        if ((across += step_across) >= width)
            across -= width;
        if ((down += step_down) >= height)
            down -= height;
    }
    blit_row(x, y - __camera_y, length, row, map->colour, map->flags);
}
