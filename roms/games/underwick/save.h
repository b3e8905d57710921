/* The saved game. */
#pragma once
#include <stdbool.h>

typedef enum { NO_SAVE, DAMAGED_SAVE, GOOD_SAVE } SaveState;

bool save_store(void);
/* Reads and checks the file, and leaves the game alone. */
SaveState save_inspect(void);
/* Takes up the game that save_inspect found to be good. */
void save_resume(void);
void save_erase(void);
