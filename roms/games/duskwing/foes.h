/* The flock that is in the air, and its stings. A boss is a flock of one. */
#ifndef FOES_H
#define FOES_H

#include "thing.h"

enum { FLOCK_SIZE = 7 };

typedef enum { IN_FILE, SCATTERED, IN_A_WEDGE, BOSS } Formation;

typedef struct {
    const Image *image;
    void (*steer)(Thing *);
    Formation formation;
    int reach, life, points;
    int colour; /* of its sparks */
} Species;

/* species.c */
extern const Species bat, moth, hornet, dragonfly, crow, owl, moth_queen, bat_king;

extern const Species *flock;
extern Thing foes[FLOCK_SIZE];
/* Added to the speeds of foes and stings. */
extern int haste;

void foes_clear(void);
void foes_send(const Species *species);
/* Returns how many are left. */
int foes_move(void);
/* Harms the foe that the feather touches, and says whether there was one. */
bool foes_take_hit(const Thing *feather);
void foes_draw(void);

void add_sting(const Thing *from, int angle);

#endif
