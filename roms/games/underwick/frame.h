/* Time and the player. The rest of the game is plain loops, which call these when they wait. */
#pragma once
#include <sd8516.h>

/* Waits for the next frame, and keeps the flames and creatures moving. */
void frame_next(void);
/* Shows the page for some frames. */
void frame_show(int frames);
/* Shows the page, and waits for one PAD_ button of either pad. Held directions repeat. */
unsigned frame_await_button(void);
void fade_out(void);
/* Shows the page, in the colours of one of the rows of palette.png. */
void fade_in(int palette_row);
