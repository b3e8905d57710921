/* The lamplighter. */
#pragma once
#include "game.h"

void hero_start(void);
int hero_attack(void);
int hero_defence(void);
/* Walks, or deals with what is in the way. Returns whether that took a turn. */
bool hero_step(int step);
/* Burns oil and heals, as a turn goes by. */
void hero_pass_time(void);
void hero_heal(int amount);
void hero_hurt(int damage);
void hero_gain(int experience);
