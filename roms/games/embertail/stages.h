/* The four stages, and the player's best in each, which is saved. */
#ifndef STAGES_H
#define STAGES_H

#include "effects.h"

enum { STAGES = 4 };

typedef struct {
    const Level *level;
    const TileMap *ground;
    const char *music;
    Weather weather;
} Stage;

typedef struct {
    unsigned seconds; /* 0 until the stage has been finished */
    int embers;
} Record;

extern const Stage stages[STAGES];
extern Record records[STAGES];

const char *stage_title(int stage);
/* The first stage is always open, and each other once the one before it has been finished. */
bool stage_is_open(int stage);

void records_load(void);
/* Keeps whichever of the two figures is a new best, and says whether either was. */
bool records_offer(int stage, Record result);

#endif
