/* The levels. */
#ifndef NIGHTS_H
#define NIGHTS_H

#include "foes.h"

enum { NIGHTS = 3, FLOCKS_A_NIGHT = 10 };

typedef struct {
    const char *title;
    Shore shore;
    const char *music;
    int haste;
    const Species *flocks[FLOCKS_A_NIGHT], *boss;
} Night;

extern const Night nights[NIGHTS];

#endif
