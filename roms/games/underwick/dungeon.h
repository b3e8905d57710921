/* The floors, and how they are dug. */
#pragma once
#include "game.h"

/* The rows of scenery.png and palette.png. */
typedef enum { CELLARS, CAVES, CRYPT } Region;

typedef struct {
    const char *name;
    Region region;
    const char *music;
    uint8_t monsters[4]; /* the kinds that live here */
} Floor;

const Floor *dungeon_floor(void);
/* Makes a new map for game.depth, and puts the hero on it. */
void dungeon_dig(void);
/* Gives each wall above open ground a face, and wears some of the floor. */
void dungeon_dress(void);
/* Some floor with nothing on it. */
int dungeon_empty_place(void);
