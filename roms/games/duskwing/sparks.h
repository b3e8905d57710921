/* Sparks, blasts and the shaking of the screen. They are only for show. */
#ifndef SPARKS_H
#define SPARKS_H

#include "thing.h"

void add_sparks(const Thing *at, int count, int colour);
/* Somewhere within `scatter` of the thing. */
void add_blast(const Thing *at, int scatter);
void shake_screen(int frames);
void sparks_move(void);
void sparks_draw(void);
/* How far the shaking moves the picture in this frame. */
int shake_offset(void);

#endif
