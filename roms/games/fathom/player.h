/* The player, and the gun. */
#pragma once
#include "art.h"
#include "space.h"

enum { FULL_HEALTH = 100, RELOAD_TIME = 15 };

typedef struct {
    Vector place, velocity;
    Angle angle;
    int turning;
    int health, cells, keys, pearls;
    int reload;      /* frames until the gun can fire */
    int pain, gleam; /* frames of red or gold over the screen */
    unsigned stride; /* an angle, which swings the gun */
    uint32_t frames; /* on this deck */
    bool in_lift;
} Player;

extern Player player;

/* Puts the player on a new deck, with no keys. */
void player_arrive(Vector place);
void player_update(void);
void player_hurt(int damage);
/* Returns false for something that is of no use just now. */
bool player_take(Kind kind);
bool player_is_firing(void);
