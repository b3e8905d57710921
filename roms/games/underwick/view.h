/* The dungeon round the hero. */
#pragma once
#include "game.h"

/* Works out how each pair of colours looks in each light. Call it once. */
void view_prepare(void);
/* Draws the lit map on the page, from row `top` down. */
void view_draw_map(int top);
/* Draws the whole playing screen. */
void view_draw(void);
/* Shows a tile for a moment, over a place that is in sight. */
void view_flash(int place, Tile tile);
void view_flash_hurt(void);
