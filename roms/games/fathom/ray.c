/* A ray goes from one grid line to the next, each time taking whichever is nearer: the next line
 * across x, or the next across y. */
#include "ray.h"
#include "deck.h"
#include <stdlib.h>

/* Depths here have four more bits, or the steps' rounding would add up to a texel. */
enum { FINE = 16 };

typedef struct {
    uint32_t next, gap; /* the depth of the next line, and between lines */
    int step;           /* to the next cell */
} Axis;

static Axis axis_of(int from, int ray, int stride) {
    unsigned slope = greatest(abs(ray), 1), inside = (unsigned)from % CELL;
    unsigned to_line = ray < 0 ? inside : CELL - inside;
    return (Axis){(uint32_t)to_line * UNIT * FINE / slope, (uint32_t)CELL * UNIT * FINE / slope,
                  ray < 0 ? -stride : stride};
}

static Hit hit_at(Vector from, Vector ray, uint32_t fine_depth, bool crosses_x) {
    long depth = fine_depth / FINE;
    Vector place = {from.x + depth * ray.x / UNIT, from.y + depth * ray.y / UNIT};
    unsigned along = crosses_x ? place.y : place.x;
    return (Hit){depth < INT16_MAX ? depth : INT16_MAX, 0, along % CELL / (CELL / TEXELS),
                 crosses_x, place};
}

Hit ray_cast(Vector from, Vector ray) {
    Axis x = axis_of(from.x, ray.x, 1), y = axis_of(from.y, ray.y, MAP_SIDE);
    Cell *cell = cell_at(from);
    for (;;) {
        const Cell *before = cell;
        bool crosses_x = x.next < y.next;
        uint32_t depth = crosses_x ? x.next : y.next;
        if (crosses_x) {
            x.next += x.gap;
            cell += x.step;
        } else {
            y.next += y.gap;
            cell += y.step;
        }
        cell->seen = true;
        if (!cell->wall)
            continue;

        if (!is_door(cell)) {
            Hit hit = hit_at(from, ray, depth, crosses_x);
            hit.texture = is_door(before) ? DOOR_FRAME : cell->wall;
            /* Two of a block's faces would be back to front. */
            if (crosses_x ? ray.x < 0 : ray.y > 0)
                hit.column = TEXELS - 1 - hit.column;
            return hit;
        }
        /* A door is half a cell in. The ray may meet its frame first, or pass through the gap. */
        depth += (crosses_x ? x.gap : y.gap) / 2;
        if (depth < (crosses_x ? y.next : x.next)) {
            Hit hit = hit_at(from, ray, depth, crosses_x);
            if (hit.column >= cell->opening) {
                hit.texture = cell->wall;
                hit.column -= cell->opening;
                return hit;
            }
        }
    }
}
