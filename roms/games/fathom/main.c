/* Fathom: clear four decks of a station on the sea floor, whose machines have turned.
 *
 *     main.c     the decks and the frame loop    view.c     walls.c, floors.c and sprites.c in turn
 *     player.c   walking and shooting            ray.c      a ray through the grid
 *     things.c   pickups, drums and bolts        light.c    lamps, painted in beforehand
 *     enemies.c  the machines                    art.c      pictures, rearranged for speed
 *     deck.c     the map and its doors           hud.c, chart.c, screens.c   all that is flat
 *
 * It is a raycaster, so the CPU draws almost every pixel. That takes a far faster clock.
 */
#include "assets.h"
#include "chart.h"
#include "deck.h"
#include "hud.h"
#include "light.h"
#include "player.h"
#include "screens.h"
#include "things.h"
#include "view.h"

#define CLOCK_HZ 140000000
#define PAIN_TINT 0xD01010
#define GLEAM_TINT 0xFFE890

enum { FIRST_CELLS = 30, DYING_TIME = 80, GUN_GLARE = 5 };

typedef struct {
    const char *name;
    const Level *level;
    const char *music;
    int ambient_shade;
    const char *briefing[5];
} Deck;

static const Deck decks[] = {
    {"The Dock",
     &dock_tmx,
     patrol_mml,
     10,
     {"Find the red key, and then the lift.", "Arrows move, and A (the Z key) fires.",
      "Hold B (the X key) to sidestep.", "Y (the V key) shows the chart."}},
    {"The Engines",
     &engines_tmx,
     pressure_mml,
     10,
     {"The boilers are still burning,", "and the diving suits walk", "with nobody inside.",
      "Fuel drums burst if shot."}},
    {"The Laboratory",
     &laboratory_tmx,
     patrol_mml,
     11,
     {"The log says that the crew sleep", "in the shelter, safe for now.",
      "It says that they dug too deep,", "and woke something."}},
    {"The Trench",
     &trench_tmx,
     pressure_mml,
     11,
     {"The Warden rules the machines", "from a cave under the station.", "It holds the last key.",
      "Keep moving."}},
};

enum { DECK_COUNT = sizeof decks / sizeof *decks };

static void draw(int number, bool shows_chart) {
    if (shows_chart) {
        chart_draw(decks[number - 1].name);
    } else {
        view_draw(player.place, player.angle, player_is_firing() ? GUN_GLARE : 0);
        hud_draw_gun();
    }
    hud_draw_status(number);
}

static void pause(int number) {
    do {
        draw(number, true);
        hud_draw_line(24, "PAUSED", AMBER);
        screens_show(0, 0);
    } while (!button_pressed(0, PAD_START));
}

static void die(int number) {
    music_play(lost_mml, false);
    for (int time = 0; time < 2 * DYING_TIME; time++) {
        view_draw(player.place, player.angle, 0);
        hud_draw_line(HORIZON - 4, "Your suit is breached", WHITE);
        hud_draw_status(number);
        screens_show(0x300008, least(time, DYING_TIME) * 2);
    }
}

/* Plays until the player dies or reaches the lift. */
static void play(int number) {
    bool shows_chart = false;
    while (player.health && !player.in_lift) {
        if (button_pressed(0, PAD_START))
            pause(number);
        if (button_pressed(0, PAD_Y | PAD_SELECT) || key_pressed(VC3_KEY_TAB))
            shows_chart = !shows_chart;
        player_update();
        things_update();
        deck_slide_doors();
        draw(number, shows_chart);
        if (player.pain)
            screens_show(PAIN_TINT, player.pain * 8);
        else
            screens_show(GLEAM_TINT, player.gleam * 5);
    }
}

/* A death starts the deck again, in full health. */
static void play_deck(int number) {
    const Deck *deck = &decks[number - 1];
    deck_load(deck->level);
    light_begin(deck->ambient_shade);
    screens_briefing(number, deck->name, deck->briefing);

    Player on_arrival = player;
    for (;;) {
        deck_load(deck->level);
        player_arrive(things_load());
        Tally tally = {.machines = things_count(DRONE, WARDEN),
                       .pearls = things_count(PEARL, PEARL)};
        hud_say(NULL);
        music_play(deck->music, true);
        frame_wait(); /* all that has used up most of this frame */
        play(number);
        if (player.health) {
            tally.machines_left = things_count(DRONE, WARDEN);
            tally.pearls_left = things_count(PEARL, PEARL);
            tally.frames = player.frames;
            screens_tally(&tally);
            return;
        }
        die(number);
        player = on_arrival;
        player.health = FULL_HEALTH;
        player.cells = greatest(player.cells, FIRST_CELLS);
    }
}

int main(void) {
    clock_set(CLOCK_HZ);
    screen_mode(MODE_320X200X256);
    draw_font(&letters_png);
    art_prepare();
    for (;;) {
        screens_title();
        player = (Player){.health = FULL_HEALTH, .cells = FIRST_CELLS};
        for (int number = 1; number <= DECK_COUNT; number++)
            play_deck(number);
        screens_ending(player.pearls);
    }
}
