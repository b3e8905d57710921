/* Screens that stop the game until the player has done with them. */
#pragma once
#include "tiles.h"

/* Offers `count` lines from row `top` down. Returns the one chosen, or -1 for B. */
int menu_choose(int top, const char *const *lines, int count, int paper);
/* Returns the item to use, or 0. */
Tile menu_pack(void);
void menu_chart(void);
void menu_log(void);
/* Returns whether to save and leave. */
bool menu_pause(void);
