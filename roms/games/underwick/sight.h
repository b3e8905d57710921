/* What can be seen, and how brightly it is lit. */
#pragma once
#include "game.h"

/* The view reaches this many squares from the hero. */
enum { VIEW_ACROSS = 10, VIEW_DOWN = 5 };
enum { BRIGHTEST = 4 };

/* The lantern's light on each cell of the view, whose middle is always the hero. */
typedef uint8_t LanternLight[2 * VIEW_DOWN + 1][2 * VIEW_ACROSS + 1][4];
extern LanternLight *lantern;

/* Works out the lantern's light for each amount of oil. Call it once. */
void sight_prepare(void);
/* Marks the squares that the hero sees now. */
void sight_look(void);
/* Lights the brazier at `place`, and all that it shines on. */
void sight_kindle(int place);
