/* Gauges and frames. */
#pragma once

/* Draws the hero's state above the map, and the floor or foe below it. */
void panels_draw(void);
/* Draws an empty framed box in the middle of the page, from row `top`. */
void panels_box(int top, int width, int height, const char *title);
