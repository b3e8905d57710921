#include "hud.h"
#include "assets.h"
#include "deck.h"
#include "player.h"
#include "things.h"
#include "view.h"

enum { MESSAGE_TIME = 100, FIGURE_TOP = VIEW_HEIGHT + 15, HEALTH_BARS = 13 };
enum { SONAR_X = VIEW_WIDTH / 2, SONAR_Y = VIEW_HEIGHT + 17, SONAR_RADIUS = 12, SONAR_SCALE = 700 };

static const char *message;
static uint32_t message_end;

void hud_say(const char *text) {
    message = text;
    message_end = player.frames + MESSAGE_TIME;
}

void hud_draw_line(int y, const char *text, int colour) {
    int x = (VIEW_WIDTH - text_width(text)) / 2;
    draw_text(x + 1, y + 1, text, BLACK);
    draw_text(x, y, text, colour);
}

void hud_draw_gun(void) {
    int swing = sine(player.stride, 7), recoil = player.reload * player.reload / 28;
    int x = VIEW_WIDTH / 2 - 6 + swing + recoil / 2;
    int y = VIEW_HEIGHT - GUN_PNG_HEIGHT + 3 + swing * swing / 12 + recoil;
    draw_image(&gun_png, player_is_firing(), x, y, 0);
    for (int side = -1; side <= 1; side += 2) {
        draw_line(VIEW_WIDTH / 2 + 2 * side, HORIZON, VIEW_WIDTH / 2 + 3 * side, HORIZON, FOAM);
        draw_line(VIEW_WIDTH / 2, HORIZON + 2 * side, VIEW_WIDTH / 2, HORIZON + 3 * side, FOAM);
    }
}

static void draw_figure(int right, int number) {
    do {
        right -= DIGITS_PNG_WIDTH + 1;
        draw_image(&digits_png, number % 10, right, FIGURE_TOP, 0);
    } while (number /= 10);
}

static void draw_health(void) {
    int lit = (player.health * HEALTH_BARS + FULL_HEALTH - 1) / FULL_HEALTH;
    int colour = player.health > FULL_HEALTH / 3 ? GREEN : RED;
    draw_figure(79, player.health);
    for (int bar = 0; bar < HEALTH_BARS; bar++) {
        fill_rect(81 + 4 * bar, FIGURE_TOP, 3, 13, bar < lit ? colour - 1 : SLATE);
        if (bar < lit)
            fill_rect(81 + 4 * bar, FIGURE_TOP, 3, 4, colour + 1);
    }
}

static void draw_sonar(void) {
    int sweep = player.frames * 2 % 256;
    for (int trail = 3; trail >= 0; trail--)
        draw_line(SONAR_X, SONAR_Y, SONAR_X + cosine(sweep - 4 * trail, SONAR_RADIUS),
                  SONAR_Y + sine(sweep - 4 * trail, SONAR_RADIUS), GREEN - trail);
    Vector direction = vector_at(player.angle, UNIT);
    EACH_THING(thing) {
        if (!is_enemy(thing) ||
            rough_distance(thing->place, player.place) > (SONAR_RADIUS - 1) * SONAR_SCALE)
            continue;
        Vector seen = seen_along(minus(thing->place, player.place), direction);
        fill_rect(SONAR_X + seen.x / SONAR_SCALE, SONAR_Y - seen.y / SONAR_SCALE, 2, 2,
                  thing->awake ? RED : AMBER);
    }
}

void hud_draw_status(int deck_number) {
    if (message && player.frames < message_end)
        hud_draw_line(6, message, CREAM);
    draw_image(&status_png, 0, 0, VIEW_HEIGHT, 0);
    draw_figure(29, deck_number);
    draw_health();
    draw_sonar();
    draw_figure(222, player.cells);
    if (player.keys & HAS_RED_KEY)
        draw_image(&keys_png, 0, 246, FIGURE_TOP - 2, 0);
    if (player.keys & HAS_BLUE_KEY)
        draw_image(&keys_png, 1, 260, FIGURE_TOP - 2, 0);
    draw_figure(309, player.pearls);
}
