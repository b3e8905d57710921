#include "deck.h"
#include "assets.h"
#include "sounds.h"

enum { DOOR_SPEED = 3, DOOR_HOLD = 100, MOST_DOORS = 64 };

Cell cells[MAP_SIDE][MAP_SIDE];

static const Level *loaded;
static Cell *doors[MOST_DOORS];
static int door_count;

int deck_tile(int layer, int column, int row) {
    if (column >= (int)loaded->columns || row >= (int)loaded->rows)
        return 0;
    return map_get(loaded->layers[layer].map, column, row);
}

bool deck_tile_has(int layer, int column, int row, uint32_t flag) {
    return loaded->tile_flags[deck_tile(layer, column, row)] & flag;
}

void deck_load(const Level *level) {
    loaded = level;
    door_count = 0;
    for (int row = 0; row < MAP_SIDE; row++)
        for (int column = 0; column < MAP_SIDE; column++) {
            Cell *cell = &cells[row][column];
            *cell = (Cell){.wall = least(deck_tile(WALL_LAYER, column, row), LIFT)};
            /* Whatever the map says, no ray may leave it. */
            bool on_edge = row % (MAP_SIDE - 1) == 0 || column % (MAP_SIDE - 1) == 0;
            bool is_outside = !cell->wall && !deck_tile(FLOOR_LAYER, column, row);
            if (is_outside || (on_edge && (!cell->wall || is_door(cell))))
                cell->wall = 1;
            if (is_door(cell) && door_count < MOST_DOORS)
                doors[door_count++] = cell;
        }
}

int deck_open_doors(Vector place, int keys) {
    static const Vector nearby[] = {{0, 0}, {CELL, 0}, {-CELL, 0}, {0, CELL}, {0, -CELL}};
    int wanting = 0;
    for (int i = 0; i < 5; i++) {
        Cell *cell = cell_at(plus(place, nearby[i]));
        if (!is_door(cell))
            continue;
        int lock = cell->wall == RED_DOOR    ? HAS_RED_KEY
                   : cell->wall == BLUE_DOOR ? HAS_BLUE_KEY
                                             : 0;
        if (lock & ~keys && !cell->opening) {
            wanting = lock;
            continue;
        }
        if (!cell->opening)
            sound_from(place, DOOR_CHANNEL, &hatch_wav);
        cell->hold = DOOR_HOLD;
    }
    return wanting;
}

void deck_open_all_doors(void) {
    for (int i = 0; i < door_count; i++)
        doors[i]->opening = FULLY_OPEN;
}

void deck_slide_doors(void) {
    for (int i = 0; i < door_count; i++) {
        Cell *door = doors[i];
        if (door->hold) {
            door->hold--;
            door->opening = least(door->opening + DOOR_SPEED, FULLY_OPEN);
        } else {
            door->opening = greatest(door->opening - DOOR_SPEED, 0);
        }
    }
}

bool deck_has_room(Vector place, int radius) {
    for (int corner = 0; corner < 4; corner++) {
        Vector offset = {corner & 1 ? radius : -radius, corner & 2 ? radius : -radius};
        if (is_solid(cell_at(plus(place, offset))))
            return false;
    }
    return true;
}

bool deck_is_clear_between(Vector from, Vector to) {
    int steps = rough_distance(from, to) / (CELL / 6) + 1;
    Vector step = {(to.x - from.x) / steps, (to.y - from.y) / steps};
    while (--steps) {
        from = plus(from, step);
        if (is_solid(cell_at(from)))
            return false;
    }
    return true;
}
