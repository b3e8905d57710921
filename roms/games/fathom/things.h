/* All that is on a deck, besides its walls and the player. */
#pragma once
#include "art.h"
#include "space.h"

enum { MOST_THINGS = 128, BODY_RADIUS = CELL * 5 / 16 };

typedef struct {
    uint8_t kind; /* a Kind, or START in a free slot */
    uint8_t frame;
    uint8_t flash; /* frames for which it shows a hit */
    bool awake;
    Vector place, velocity;
    int health; /* 0 if it cannot be shot */
    int timer;
} Thing;

extern Thing things[MOST_THINGS];

#define EACH_THING(thing)                                                                          \
    for (Thing *thing = things; thing < things + MOST_THINGS; thing++)                             \
        if (thing->kind != START)

static inline bool is_enemy(const Thing *thing) { return thing->kind >= DRONE; }

/* Sets out the loaded deck's things. Returns where the player starts. */
Vector things_load(void);
/* Returns NULL when there is no room. */
Thing *things_add(Kind kind, Vector place);
int things_count(Kind first, Kind last);
/* Moves a body by `step`, sliding along whatever is in the way. */
void things_slide(Vector *place, Vector step);
void things_hurt(Thing *thing, int damage);
void things_update(void);
