/* Everything that is in play: a level, the fox, and the actors that the level's objects became. */
#ifndef WORLD_H
#define WORLD_H

#include "actor.h"
#include "hero.h"

enum { WIDTH = 320, HEIGHT = 200, MOST_ACTORS = 96 };
/* The music leaves this voice free. */
enum { EFFECT_VOICE = 3 };

typedef struct {
    const Level *level;
    const TileMap *ground;
    Hero hero;
    Point checkpoint;
    unsigned ticks;
    int embers, embers_in_level;
    bool won;
    int actor_count;
    Actor actors[MOST_ACTORS];
} World;

extern World world;

void world_start(const Level *level, const TileMap *ground);
/* Moves everything on by a frame. */
void world_step(Controls controls);
/* Draws the actors and the fox. */
void world_draw(void);
/* Draws a frame with the middle of its last row at a body's feet. Art faces right. */
void draw_standing(const Image *image, int frame, const Body *body, int facing);

static inline int world_width(void) { return world.level->columns * TILE; }
static inline int world_height(void) { return world.level->rows * TILE; }

static inline int clamp(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

#endif
