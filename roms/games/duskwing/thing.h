/* Anything that flies. Things live in fixed arrays, where a slot whose life is 0 is free. */
#ifndef THING_H
#define THING_H

#include "scenery.h"

/* Places and speeds are in 16ths of a pixel, which fits an int and moves smoothly. */
#define PIXELS(n) ((n) * 16)
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define EACH(thing, array)                                                                         \
    for (Thing *thing = array; thing < array + COUNT(array); thing++)                              \
        if (thing->life)

enum { TOP = PIXELS(20), BOTTOM = PIXELS(HORIZON - 8) };

typedef struct {
    int life; /* hits that a foe can take, or frames that a spark will last */
    int x, y; /* its centre */
    int dx, dy;
    int age;
    uint8_t colour; /* of a spark */
} Thing;

/* Does nothing if no slot is free. */
void add_thing(Thing *slots, int count, Thing thing);
void draw_thing(const Thing *thing, const Image *image, int frame);

static inline void move_thing(Thing *thing) {
    thing->x += thing->dx;
    thing->y += thing->dy;
    thing->age++;
}

static inline bool off_screen(const Thing *thing) {
    return (unsigned)thing->x > PIXELS(WIDTH) || (unsigned)thing->y > PIXELS(HORIZON);
}

/* One unsigned comparison tests both ends of a range. */
static inline bool within(const Thing *a, const Thing *b, int reach) {
    return (unsigned)(a->x - b->x + reach) < 2u * reach &&
           (unsigned)(a->y - b->y + reach) < 2u * reach;
}

static inline int clamp(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

#endif
