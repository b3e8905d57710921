/* A body moves along one axis at a time, so it slides along whatever it meets. It never moves as
 * much as a tile in a frame, so only the tiles at its leading edge need a look. */
#include "assets.h"
#include "world.h"
#include <stdlib.h>

enum { FASTEST_FALL = SPEED(5.5), CORNER_GRACE = 4 };

unsigned flags_at(int x, int y) {
    if ((unsigned)x >= world.level->columns * TILE)
        return TILE_SOLID;
    return world.level->tile_flags[map_get(world.ground, x >> 4, y >> 4)];
}

static int tile_start(int pixel) { return pixel & -TILE; }

/* The whole pixels that `speed` gives in this frame. What is left over is kept for the next. */
static int pixels_due(uint8_t *part, int speed) {
    int sum = *part + speed;
    *part = sum & 255;
    return sum >> 8;
}

static bool wall_at(const Body *body, int x) {
    unsigned flags = flags_at(x, body->y - 1) | flags_at(x, body->y - body->height);
    if (body->height > TILE)
        flags |= flags_at(x, body->y - TILE);
    return flags & TILE_SOLID;
}

static void move_across(Body *body) {
    int step = pixels_due(&body->part_x, body->dx);
    body->x += step;
    int edge = step > 0 ? body->x + body->reach - 1 : body->x - body->reach;
    body->blocked = step && wall_at(body, edge);
    if (body->blocked) {
        body->x = step > 0 ? tile_start(edge) - body->reach : tile_start(edge) + TILE + body->reach;
        body->dx = 0;
    }
}

static void move_down(Body *body, int step) {
    /* Ground stops only feet that come from above it, which is all that a ledge needs. */
    int surface = tile_start(body->y + step);
    body->grounded = surface >= body->y && (flags_at(body->x - body->reach, surface) |
                                            flags_at(body->x + body->reach - 1, surface)) &
                                               (TILE_SOLID | TILE_LEDGE);
    body->y = body->grounded ? surface : body->y + step;
    if (body->grounded)
        body->dy = body->part_y = 0;
}

static void move_up(Body *body, int step) {
    body->grounded = false;
    body->y += step;
    int top = body->y - body->height;
    int left = body->x - body->reach, right = body->x + body->reach - 1;
    bool left_hits = flags_at(left, top) & TILE_SOLID;
    bool right_hits = flags_at(right, top) & TILE_SOLID;
    if (!left_hits && !right_hits)
        return;

    /* A head that only clips a corner is nudged round it. */
    int nudge = left_hits ? tile_start(left) + TILE - left : tile_start(right) - 1 - right;
    if (left_hits != right_hits && abs(nudge) <= CORNER_GRACE) {
        body->x += nudge;
    } else {
        body->y = tile_start(top) + TILE + body->height;
        body->dy = 0;
    }
}

void body_move(Body *body, int gravity) {
    move_across(body);
    body->dy += gravity;
    if (body->dy > FASTEST_FALL)
        body->dy = FASTEST_FALL;
    int step = pixels_due(&body->part_y, body->dy);
    if (body->dy >= 0)
        move_down(body, step);
    else
        move_up(body, step);
}

bool bodies_touch(const Body *a, const Body *b) {
    return abs(a->x - b->x) < a->reach + b->reach && a->y > b->y - b->height &&
           b->y > a->y - a->height;
}
