#include "signs.h"
#include "assets.h"
#include "bird.h"
#include "colours.h"
#include "foes.h"

enum { SCORE_DIGITS = 6, BAR_WIDTH = 100 };

void draw_centred(int y, const char *text, int colour) {
    int x = (WIDTH - text_width(text)) / 2;
    draw_text(x + 1, y + 1, text, INK);
    draw_text(x, y, text, colour);
}

void draw_best(uint32_t best) {
    draw_text(254, 4, "HI", PINK);
    draw_number(274, 4, best, SCORE_DIGITS, CREAM);
}

void draw_title(void) {
    draw_image(&logo_png, 0, (WIDTH - LOGO_PNG_WIDTH) / 2, 22, 0);
    if (frame_count() % 64 < 44)
        draw_centred(168, "PRESS START", AQUA);
    draw_centred(184, "ARROWS FLY   A (Z) FIRES", WHITE);
}

void draw_status(void) {
    draw_number(4, 4, score, SCORE_DIGITS, WHITE);
    for (int i = 0; i < bird.life; i++)
        draw_image(&heart_png, 0, 52 + i * 10, 3, 0);
    if (foes[0].life && flock->formation == BOSS) {
        int left = (WIDTH - BAR_WIDTH) / 2 + 16;
        int filled = 1 + foes[0].life * (BAR_WIDTH - 1) / flock->life;
        fill_rect(left - 1, 4, BAR_WIDTH + 2, 7, INK);
        fill_rect(left, 5, BAR_WIDTH, 5, PLUM);
        fill_rect(left, 5, filled, 5, RED);
        fill_rect(left, 6, filled, 1, ORANGE);
    }
}
