/* The palette. palette.png holds the colours before SKY, as they are at dusk. */
#ifndef COLOURS_H
#define COLOURS_H

/* The sprites' colours never change. */
enum {
    CLEAR, INK, PLUM, SLATE, SILVER, WHITE, WINE, RED,
    ORANGE, GOLD, CREAM, NAVY, TEAL, AQUA, VIOLET, PINK,
};

/* The scenery's change with the hour. Adding REFLECTED to any colour gives its reflection. */
enum {
    LAND = PINK + 1,
    CLOUD = LAND, CLOUD_LIT, CLOUD_RIM,
    FAR_SHADE, FAR, FAR_LIT, FAR_RIM, NEAR, NEAR_LIT, SHORE,
    LAMP, SUN, HALO, STAR,
    SKY, SKY_BANDS = 25,
    COLOURS = SKY + SKY_BANDS,
    REFLECTED = 64
};

#endif
