/* The fox. */
#ifndef HERO_H
#define HERO_H

#include "body.h"

enum { MOST_HEARTS = 3 };

/* What the player asks for in one frame. */
typedef struct {
    int run; /* -1, 0 or 1 */
    bool jump_pressed, jump_held, down;
} Controls;

typedef struct {
    Body body;
    int last_y; /* where its feet were before this frame's move */
    int facing; /* -1 or 1 */
    int hearts;
    unsigned stride; /* how far it has run, for the animation */
    bool launched;   /* a toadstool's throw cannot be cut short, as a jump can */
    /* These count frames down to 0. */
    uint8_t ledge_grace, jump_wish, stunned, shielded;
} Hero;

void hero_place(Hero *hero, Point feet);
void hero_revive(Hero *hero, Point feet);
void hero_move(Hero *hero, Controls controls);
/* Throws the fox upwards. */
void hero_bounce(Hero *hero, int speed);
/* Takes a heart, and knocks the fox away from `from_x`. */
void hero_hurt(Hero *hero, int from_x);
void hero_draw(const Hero *hero);

#endif
