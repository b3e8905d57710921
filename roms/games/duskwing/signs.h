/* All that is written over the picture. */
#ifndef SIGNS_H
#define SIGNS_H

#include <sd8516.h>

void draw_centred(int y, const char *text, int colour);
void draw_best(uint32_t best);
void draw_title(void);
/* The score, the hearts, and the life of a boss. */
void draw_status(void);

#endif
