/* Things to pick up and use. */
#pragma once
#include "game.h"

typedef struct {
    const char *name, *help;
    void (*use)(void);
} PackItem;

/* These two take the tiles from POTION to MAP_SCROLL. */
const PackItem *items_describe(Tile item);
uint8_t *items_carried(Tile item);

void items_pick_up(Square *square);
void items_use(Tile item);
