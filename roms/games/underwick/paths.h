/* Walking distances. A monster finds the hero by stepping to a smaller number. */
#pragma once
#include "game.h"

enum { OUT_OF_REACH = 255 };

extern uint8_t distances[PLACES];

/* Measures from `origin` to the nearest `most` places. Returns the farthest of them. */
int paths_measure(int origin, int most);
