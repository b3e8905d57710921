/* Boxes that fall, and that the level's ground stops. */
#ifndef BODY_H
#define BODY_H

#include <sd8516.h>

/* Speeds are in 256ths of a pixel a frame. */
#define SPEED(pixels) ((int)((pixels) * 256))

enum { TILE = 16, GRAVITY = SPEED(0.235) };

typedef struct {
    int x, y;  /* between its feet, in pixels: y is the first row below the box */
    int reach; /* from x to either side */
    int height;
    int dx, dy;
    uint8_t part_x, part_y; /* the 256ths that have not yet come to a pixel */
    bool grounded, blocked; /* the last move ended on the ground, or against a wall */
} Body;

/* The TILE_ flags at a pixel of the level. Its two ends are walls. */
unsigned flags_at(int x, int y);
/* Adds `gravity` to the body's speed, and moves it as far as it can go. */
void body_move(Body *body, int gravity);
bool bodies_touch(const Body *a, const Body *b);

#endif
