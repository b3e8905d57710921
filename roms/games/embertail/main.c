/* Embertail: a fox carries the last flame to four beacons. Start reading here.
 *
 *     main.c    the scenes                  view.c     the camera and the scenery
 *     world.c   a level in play             effects.c  puffs and weather
 *     body.c    collisions with the map     signs.c    text and panels
 *     hero.c    running and jumping         stages.c   the list of stages, and saved records
 *     foes.c, props.c   the actors          assets/    pictures, maps, music and samples
 *
 * Each scene is a loop: step the world, draw it, write over it, show the frame.
 */
#include "assets.h"
#include "signs.h"
#include "view.h"
#include "world.h"

enum { JUMP = PAD_A | PAD_B, CONFIRM = PAD_A | PAD_START, BANNER_TIME = 120, TUMBLE_TIME = 50 };

static const Controls hands_off;
static int stage;
static int blinds; /* how far they are shut; they open by themselves */

static Controls read_controls(void) {
    return (Controls){.run = button_held(0, PAD_RIGHT) - button_held(0, PAD_LEFT),
                      .jump_pressed = button_pressed(0, JUMP),
                      .jump_held = button_held(0, JUMP),
                      .down = button_held(0, PAD_DOWN)};
}

static void step_and_draw(Controls controls) {
    world_step(controls);
    view_follow();
    view_draw(&stages[stage].weather);
}

static void show_frame(void) {
    draw_blinds(blinds);
    blinds -= blinds > 0;
    frame_flip();
}

static void shut_blinds(void) {
    for (int amount = 1; amount <= BLINDS_SHUT; amount++) {
        step_and_draw(hands_off);
        blinds = amount;
        show_frame();
    }
}

/* Setting up takes a frame of its own, in which the last picture stays. */
static void load_stage(void) {
    world_start(stages[stage].level, stages[stage].ground);
    view_reset();
    frame_wait();
}

static void title(void) {
    music_play(title_mml, true);
    load_stage();
    do {
        int choice = stage + button_pressed(0, PAD_RIGHT) - button_pressed(0, PAD_LEFT);
        if (choice != stage && stage_is_open(choice)) {
            stage = choice;
            effect_play(EFFECT_VOICE, ember_mml);
            load_stage();
        }
        step_and_draw(hands_off);
        draw_title(stage);
        show_frame();
    } while (!button_pressed(0, CONFIRM));
}

/* Returns false if the player gives up. */
static bool pause(void) {
    do {
        view_draw(&stages[stage].weather);
        draw_banner("START GOES ON   SELECT GIVES UP");
        show_frame();
    } while (!button_pressed(0, PAD_START | PAD_SELECT));
    return !button_pressed(0, PAD_SELECT);
}

static void return_to_checkpoint(unsigned seconds) {
    for (int i = 0; i < TUMBLE_TIME; i++) {
        step_and_draw(hands_off);
        draw_status(seconds);
        show_frame();
    }
    shut_blinds();
    hero_revive(&world.hero, world.checkpoint);
    view_reset();
}

static void celebrate(Record result) {
    bool is_best = records_offer(stage, result);
    music_play(beacon_mml, false);
    for (int wait = 90; wait || !button_pressed(0, CONFIRM); wait -= wait > 0) {
        step_and_draw(hands_off);
        if (wait < 45)
            draw_result(result, is_best);
        show_frame();
    }
}

/* Returns whether the beacon was lit. */
static bool play_stage(void) {
    load_stage();
    music_play(stages[stage].music, true);
    uint32_t frames = 0;
    while (!world.won) {
        if (button_pressed(0, PAD_START) && !pause())
            return false;
        step_and_draw(read_controls());
        draw_status(++frames / 60);
        if (frames < BANNER_TIME && !blinds)
            draw_banner(stage_title(stage));
        show_frame();
        if (!world.hero.hearts)
            return_to_checkpoint(frames / 60);
    }
    celebrate((Record){frames / 60, world.embers});
    return true;
}

static void ending(void) {
    music_play(title_mml, true);
    do {
        step_and_draw(hands_off);
        draw_ending();
        show_frame();
    } while (!button_pressed(0, CONFIRM));
}

int main(void) {
    screen_mode(MODE_320X200X256);
    draw_font(&letters_png);
    records_load();
    for (;;) {
        title();
        shut_blinds();
        while (play_stage()) {
            if (stage == STAGES - 1) {
                ending();
                break;
            }
            shut_blinds();
            stage++;
        }
        shut_blinds();
    }
}
