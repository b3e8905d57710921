/* The view in three dimensions. Walls are drawn first, and what they leave in `view` tells the
 * floor and the sprites where they are hidden. */
#pragma once
#include "space.h"

enum { VIEW_WIDTH = 320, VIEW_HEIGHT = 168, HORIZON = VIEW_HEIGHT / 2 };
/* A wall at a depth of one cell is this many pixels high. */
enum { FOCAL_LENGTH = 224 };

typedef struct {
    Vector eye, direction;
    int glare;       /* extra shades, from the gun's flash */
    uint8_t *pixels; /* the hidden page */
    int wall_depth[VIEW_WIDTH];
    uint8_t wall_reach[VIEW_WIDTH]; /* rows above the horizon, and below it */
} View;

extern View view;

void view_draw(Vector eye, Angle angle, int glare);
/* How something lit by `light`, in eighths of a shade, looks from `depth` away. */
const uint8_t *view_shade(int light, int depth);

void walls_draw(void);
void floors_draw(void);
void sprites_draw(void);
