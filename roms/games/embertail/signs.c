#include "signs.h"
#include "assets.h"
#include "colours.h"
#include "world.h"
#include <string.h>

enum { LETTER = 7, MIDDLE = WIDTH / 2, MOST_SECONDS = 99 * 60 + 59 };

static void draw_shadowed(int x, int y, const char *text, int colour) {
    draw_text(x + 1, y + 1, text, INK);
    draw_text(x, y, text, colour);
}

static int left_of(const char *text) { return MIDDLE - (int)strlen(text) * LETTER / 2; }

/* For text on a panel, which needs no shadow. */
static void draw_centred(int y, const char *text, int colour) {
    draw_text(left_of(text), y, text, colour);
}

static void draw_panel(int y, int width, int height) {
    int x = MIDDLE - width / 2;
    fill_rect(x, y + 1, width, height - 2, INK);
    draw_rect(x + 1, y, width - 2, height, INK);
    draw_rect(x + 2, y + 2, width - 4, height - 4, RUST);
}

/* printf would take a tenth of the frame, so figures are written into the text by hand. */
static void put_two_digits(char *place, unsigned number) {
    place[0] = '0' + number / 10 % 10;
    place[1] = '0' + number % 10;
}

static void put_time(char *place, unsigned seconds) {
    if (seconds > MOST_SECONDS)
        seconds = MOST_SECONDS;
    put_two_digits(place, seconds / 60);
    put_two_digits(place + 3, seconds % 60);
}

static void draw_record(int y, Record record) {
    char text[] = "TIME 00:00  EMBERS 00/00";
    put_time(text + 5, record.seconds);
    put_two_digits(text + 19, record.embers);
    put_two_digits(text + 22, world.embers_in_level);
    draw_centred(y, text, CREAM);
}

static bool blink(void) { return world.ticks % 64 < 44; }

void draw_title(int stage) {
    draw_image(&logo_png, 0, MIDDLE - LOGO_PNG_WIDTH / 2, 10 + sine(world.ticks * 2, 2), 0);
    draw_panel(156, 200, 40);
    draw_centred(162, stage_title(stage), GOLD);
    if (stage_is_open(stage - 1))
        draw_text(MIDDLE - 90, 162, "<", WHITE);
    if (stage_is_open(stage + 1))
        draw_text(MIDDLE + 83, 162, ">", WHITE);
    if (records[stage].seconds)
        draw_record(173, records[stage]);
    else
        draw_centred(173, "ARROWS RUN   A (Z) JUMPS", CREAM);
    if (blink())
        draw_centred(184, "PRESS START", WHITE);
}

void draw_status(unsigned seconds) {
    for (int i = 0; i < MOST_HEARTS; i++)
        draw_image(&heart_png, i >= world.hero.hearts, 6 + i * 12, 5, 0);

    char embers[] = "00", time[] = "00:00";
    put_two_digits(embers, world.embers);
    put_time(time, seconds);
    draw_image(&ember_png, 0, 52, 1, 0);
    draw_shadowed(66, 6, embers, WHITE);
    draw_shadowed(WIDTH - 6 - 5 * LETTER, 6, time, WHITE);
}

void draw_banner(const char *text) {
    draw_panel(36, (int)strlen(text) * LETTER + 24, 19);
    draw_centred(42, text, GOLD);
}

void draw_result(Record result, bool is_best) {
    draw_panel(148, 200, 44);
    draw_centred(155, "THE BEACON IS LIT!", GOLD);
    draw_record(167, result);
    if (blink())
        draw_centred(179, is_best ? "A NEW BEST!" : "PRESS START", WHITE);
}

void draw_ending(void) {
    draw_image(&logo_png, 0, MIDDLE - LOGO_PNG_WIDTH / 2, 0, 0);
    draw_panel(148, 232, 44);
    draw_centred(155, "FOUR FIRES BURN ON THE HILLS,", CREAM);
    draw_centred(167, "AND SPRING CAN FIND ITS WAY.", CREAM);
    draw_centred(179, "THE END", GOLD);
}

void draw_blinds(int amount) {
    if (amount > 0)
        for (int y = 0; y < HEIGHT; y += BLINDS_SHUT)
            fill_rect(0, y, WIDTH, amount, INK);
}
