/* The camera, and the picture of the world through it. */
#ifndef VIEW_H
#define VIEW_H

#include "effects.h"

/* Points the camera straight at the fox. */
void view_reset(void);
/* Lets it catch up a little. */
void view_follow(void);
/* Draws the whole screen, and leaves the library's camera at 0, 0 for text. */
void view_draw(const Weather *weather);

#endif
