/* The map of one deck: its walls and doors. */
#pragma once
#include "art.h"
#include "space.h"

/* A deck's layers, in the order that its Tiled file has them. */
enum { FLOOR_LAYER, CEILING_LAYER, WALL_LAYER, THING_LAYER };

/* A door slides by the width of its texture. */
enum { FULLY_OPEN = TEXELS };
enum { HAS_RED_KEY = 1, HAS_BLUE_KEY = 2 };

typedef struct {
    uint8_t wall;    /* a tile, or 0 for open space */
    uint8_t opening; /* how far a door has slid */
    uint8_t hold;    /* frames until a door begins to close */
    bool seen;
} Cell;

extern Cell cells[MAP_SIDE][MAP_SIDE];

static inline Cell *cell_at(Vector place) {
    return &cells[(unsigned)place.y / CELL][(unsigned)place.x / CELL];
}

static inline bool is_door(const Cell *cell) {
    return cell->wall >= PLAIN_DOOR && cell->wall <= BLUE_DOOR;
}

static inline bool is_solid(const Cell *cell) {
    return cell->wall && cell->opening < FULLY_OPEN * 3 / 4;
}

void deck_load(const Level *level);
/* The tile in one of the loaded deck's layers, or 0. */
int deck_tile(int layer, int column, int row);
bool deck_tile_has(int layer, int column, int row, uint32_t flag);

/* Opens the doors beside `place` that `keys` fit. Returns a key that is wanting, or 0. */
int deck_open_doors(Vector place, int keys);
void deck_open_all_doors(void);
void deck_slide_doors(void);
bool deck_has_room(Vector place, int radius);
bool deck_is_clear_between(Vector from, Vector to);
