#ifndef ART_H
#define ART_H

#include <sd8516.h>

/* The sprites' colours: 0 to f in the art. */
enum {
    CLEAR, INK, PLUM, SLATE, SILVER, WHITE, WINE, RED,
    ORANGE, GOLD, CREAM, NAVY, TEAL, AQUA, VIOLET, PINK,
    SPRITE_COLOURS
};

typedef struct {
    Image bird, bat, moth, hornet, owl, feather, sting, firefly, heart;
} Art;

extern const uint32_t sprite_palette[SPRITE_COLOURS];
extern Art art;

void art_load(void);

#endif
