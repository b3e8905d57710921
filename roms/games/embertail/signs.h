/* All that is written over the picture of the world. */
#ifndef SIGNS_H
#define SIGNS_H

#include "stages.h"

void draw_title(int stage);
/* The hearts, the embers and the clock. */
void draw_status(unsigned seconds);
void draw_banner(const char *text);
void draw_result(Record result, bool is_best);
void draw_ending(void);
/* Blinds that hide the screen: none at 0, and all of it at BLINDS_SHUT. */
void draw_blinds(int amount);
enum { BLINDS_SHUT = 20 };

#endif
