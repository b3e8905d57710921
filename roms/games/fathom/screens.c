#include "screens.h"
#include "hud.h"
#include "light.h"
#include "sounds.h"
#include <stdio.h>

enum { WIDTH = 320, HEIGHT = 200, BUBBLES = 24, FADE_TIME = 16 };

void screens_show(uint32_t tint, int amount) {
    frame_flip();
    palette_fade(assets_palette, ASSETS_COLOURS, tint, amount);
}

/* Fades in over a screen's first frames. Returns whether the player wants to go on. */
static bool show(uint32_t time) {
    screens_show(0, time < FADE_TIME ? 256 - time * (256 / FADE_TIME) : 0);
    return time > FADE_TIME && button_pressed(0, PAD_A | PAD_START);
}

static void draw_sea(uint32_t time) {
    draw_image(&station_png, 0, 0, 0, 0);
    for (int i = 0; i < BUBBLES; i++) {
        int risen = (time * (2 + i % 3) / 6 + i * 67) % HEIGHT;
        int x = i * 131 % WIDTH + sine(risen * 5 + i * 40, 3);
        draw_circle(x, HEIGHT - risen, i % 3 == 0 ? 2 : 0, SEA + 9 + risen / 20);
    }
}

static void draw_bell(int y) {
    enum { X = 10 };
    fill_rect(X + BELL_PNG_WIDTH / 2, 0, 1, y + 4, SLATE);
    draw_image(&bell_png, 0, X, y, 0);
}

static void draw_prompt(uint32_t time, const char *text) {
    if (time % 64 < 44)
        hud_draw_line(187, text, AMBER);
}

static void draw_plaque(const char *heading) {
    enum { LEFT = 50, TOP = 14, WIDE = WIDTH - 2 * LEFT, HIGH = 86 };
    fill_rect(LEFT, TOP, WIDE, HIGH, SEA);
    draw_rect(LEFT + 1, TOP + 1, WIDE, HIGH, BRASS - 9);
    draw_rect(LEFT, TOP, WIDE, HIGH, BRASS);
    fill_rect(LEFT + 12, TOP + 21, WIDE - 24, 1, SEA + 8);
    hud_draw_line(TOP + 8, heading, AMBER);
}

static void draw_lines(int y, const char *const *lines) {
    for (; *lines; lines++, y += 12)
        hud_draw_line(y, *lines, FOAM);
}

void screens_title(void) {
    music_play(title_mml, true);
    uint32_t time = 0;
    do {
        if (time % 384 == 0)
            sound_play(DOOR_CHANNEL, &ping_wav, 30, false);
        draw_sea(time);
        draw_bell(84 + sine(time, 3));
        draw_image(&logo_png, 0, 51, 14, 0);
        hud_draw_line(70, "Station Nine has gone quiet", FOAM);
        draw_prompt(time, "Press Start or Enter");
    } while (!show(time++));
}

void screens_briefing(int deck_number, const char *name, const char *const *lines) {
    char heading[32];
    snprintf(heading, sizeof heading, "Deck %d: %s", deck_number, name);
    for (uint32_t time = 0;; time++) {
        int percent = light_continue();
        draw_sea(time);
        draw_plaque(heading);
        draw_lines(44, lines);
        if (percent < 100)
            fill_rect(WIDTH / 2 - 50, 189, percent, 3, AMBER);
        else
            draw_prompt(time, "Press fire");
        if (show(time) && percent == 100)
            return;
    }
}

void screens_tally(const Tally *tally) {
    char machines[32], pearls[32], clock[32];
    unsigned long seconds = tally->frames / 60;
    snprintf(machines, sizeof machines, "Machines stopped: %d of %d",
             tally->machines - tally->machines_left, tally->machines);
    snprintf(pearls, sizeof pearls, "Pearls found: %d of %d", tally->pearls - tally->pearls_left,
             tally->pearls);
    snprintf(clock, sizeof clock, "Time taken: %lu:%02lu", seconds / 60, seconds % 60);
    music_play(secured_mml, false);
    uint32_t time = 0;
    do {
        draw_sea(time);
        draw_plaque("Deck secured");
        draw_lines(50, (const char *[]){machines, pearls, clock, NULL});
        draw_prompt(time, "Press fire");
    } while (!show(time++));
}

void screens_ending(int pearls) {
    char haul[32];
    snprintf(haul, sizeof haul, "Pearls in your pocket: %d", pearls);
    music_play(title_mml, true);
    uint32_t time = 0;
    do {
        draw_sea(time);
        if (time < 600)
            draw_bell(140 - (int)time / 3);
        draw_lines(20, (const char *[]){"The Warden is scrap.", "The crew is awake.",
                                        "You ring for the surface.", "", haul, NULL});
        draw_prompt(time, "THE END");
    } while (!show(time++));
}
