/* The player's swift, its feathers, the firefly and the score. */
#ifndef BIRD_H
#define BIRD_H

#include "thing.h"

/* Voice 3 is kept for feathers and hits. Longer effects borrow voice 2 from the music. */
enum { BORROWED_VOICE = 2, EFFECT_VOICE = 3 };

extern Thing bird, firefly; /* the bird's life is its hearts */
extern uint32_t score;

void bird_reset(void);
/* Flies by the pad. */
void bird_steer(void);
/* Flies by itself, for the title and the ending. */
void bird_glide(void);
void bird_hurt(void);
void bird_gain_heart(void);
/* Moves the feathers and the firefly. */
void feathers_move(void);
void bird_draw(void);

#endif
