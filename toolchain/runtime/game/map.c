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
static Fixed wrapped(Fixed place, Fixed size) {
    if (place >= 0 && place < size)
        return place;
    place %= size;
    return place < 0 ? place + size : place;
}

/* Takes pixels for as long as u, v stays in one tile, and at most `most`. Returns how many. */
static int take_from_tile(uint8_t *to, int most, const TileMap *map, uint32_t u, uint32_t v,
                          Fixed du, Fixed dv) {
    unsigned column = (unsigned)(u >> 16) / map->tile_width;
    unsigned row = (unsigned)(v >> 16) / map->tile_height;
    unsigned cell = cell_at(map, column, row), stride = row_bytes(map->flags, map->tile_width);
    const uint8_t *tile = map->tiles;
    tile += (uint32_t)(cell & CELL_TILE) * (stride * map->tile_height);

    uint32_t width = FIXED(map->tile_width), height = FIXED(map->tile_height);
    u -= FIXED(column * map->tile_width);
    v -= FIXED(row * map->tile_height);
    if (cell & CELL_FLIP_X)
        u = width - 1 - u, du = -du;
    if (cell & CELL_FLIP_Y)
        v = height - 1 - v, dv = -dv;
    uint8_t packing = map->flags & (DRAW_4_BIT | DRAW_1_BIT);
    int count = 0;
    for (; count < most && u < width && v < height; count++, u += du, v += dv) {
        const uint8_t *pixels = tile + (unsigned)(v >> 16) * stride;
        *to++ = packing ? pixel_in_row(pixels, packing, u >> 16) : pixels[u >> 16];
    }
    return count;
}

void draw_map_row(const TileMap *map, int x, int y, int length, Fixed u, Fixed v, Fixed du,
                  Fixed dv) {
    Fixed width = FIXED(map->columns * map->tile_width);
    Fixed height = FIXED(map->rows * map->tile_height);
    x -= __camera_x;
    int passed = trim_to_screen(&x, &length, WIDEST_SCREEN);
    if (length <= 0 || !width || !height)
        return;
    uint8_t row[WIDEST_SCREEN];
    for (int done = 0; done < length; done += passed) {
        u = wrapped(u + du * passed, width);
        v = wrapped(v + dv * passed, height);
        passed = take_from_tile(row + done, length - done, map, u, v, du, dv);
    }
    blit_row(x, y - __camera_y, length, row, map->colour, map->flags);
}
