/* The title and the endings. Each begins and ends with the screen dark. */
#pragma once
#include <stdbool.h>

/* Returns whether the player chose the saved game. */
bool story_title(void);
void story_opening(void);
void story_death(void);
void story_victory(void);
