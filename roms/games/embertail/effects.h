/* Puffs, sparkles and weather. They are only for show: nothing in the world depends on them. */
#ifndef EFFECTS_H
#define EFFECTS_H

#include <sd8516.h>

/* Plays the four frames of `image` once, centred on a point of the level. */
void effect_add(const Image *image, int x, int y);
void effects_draw(void);

/* Specks that drift across the screen: leaves, spores or snow. */
typedef struct {
    uint8_t colour;
    int8_t dx, dy; /* in 16ths of a pixel a frame */
} Weather;

/* Call this with the library's camera at 0, 0. `view` is where the game's own is. */
void weather_draw(const Weather *weather, Point view);

#endif
