/* What lives down there, and how it fights. */
#pragma once
#include "game.h"

typedef struct {
    const char *name, *verb;
    int health, attack, experience;
    unsigned traits;
} Species;

const Species *species_of(const Monster *monster);
/* Returns NULL when the floor is full. */
Monster *monster_add(Tile kind, int place);
void monster_hurt(Monster *monster, int damage);
/* Gives each monster its turn. */
void monsters_act(void);
