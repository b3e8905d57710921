/* Lamplight. It never moves, so it is worked out before a deck begins. */
#pragma once
#include "art.h"
#include "space.h"

/* The whole deck's ceiling and floor as one lit picture, so drawing them needs no map. */
enum { SURFACE_TEXELS = 32, SURFACE_SIDE = MAP_SIDE * SURFACE_TEXELS };
extern TexelPair surface[SURFACE_SIDE][SURFACE_SIDE];

/* Begins to light the loaded deck, and leaves its doors open. `ambient` is the shade where no lamp
 * reaches. */
void light_begin(int ambient);
/* Does a frame's worth of the work. Returns the percentage that is done. */
int light_continue(void);
/* In eighths of a shade. */
int light_at(Vector place);
