#ifndef SCENERY_H
#define SCENERY_H

#include <sd8516.h>

enum { WIDTH = 320, HEIGHT = 200, HORIZON = 156 };
/* The hours of a night. */
enum { DUSK = 0, MIDNIGHT = 512, DAWN = 768, WHOLE_NIGHT = 1024 };

/* Two pictures as wide as the screen, whose ends meet. */
typedef struct {
    const Image *far, *near;
} Shore;

void scenery_load(void);
/* Draws all that is above the water. */
void scenery_draw(const Shore *shore, int hour);
/* Fills the water with the reflection of whatever has been drawn above it. */
void scenery_reflect(void);

#endif
