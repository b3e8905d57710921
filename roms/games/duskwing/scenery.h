#ifndef SCENERY_H
#define SCENERY_H

enum { WIDTH = 320, HEIGHT = 200, HORIZON = 156 };

/* The light. An hour lies anywhere between two of these, and goes round from DAWN to DUSK. */
enum { DUSK = 0, TWILIGHT = 256, MIDNIGHT = 512, DAWN = 768, WHOLE_NIGHT = 1024 };

void scenery_load(void);
/* Draws everything above the horizon, to go behind the sprites. */
void scenery_draw(int hour);
/* Mirrors all that has been drawn so far in the lake. */
void scenery_reflect(void);

#endif
