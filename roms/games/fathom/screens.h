/* The screens between decks. Each returns when the player presses A or Start. */
#pragma once
#include <sd8516.h>

typedef struct {
    int machines, machines_left;
    int pearls, pearls_left;
    uint32_t frames;
} Tally;

/* Flips the page, and mixes the whole palette with a colour. `amount` is out of 256. */
void screens_show(uint32_t tint, int amount);
void screens_title(void);
/* Lights the loaded deck while the player reads. `lines` ends with NULL. */
void screens_briefing(int deck_number, const char *name, const char *const *lines);
void screens_tally(const Tally *tally);
void screens_ending(int pearls);
