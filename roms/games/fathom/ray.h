/* Following a ray to the first wall. */
#pragma once
#include "space.h"

typedef struct {
    int depth;       /* in units, if the ray's length is UNIT */
    uint8_t texture; /* a tile */
    uint8_t column;  /* of that texture */
    bool faces_sideways;
    Vector place;
} Hit;

/* Marks each cell on the way as seen, too. */
Hit ray_cast(Vector from, Vector ray);
