/* Underwick: carry a lantern down six floors, and bring back the First Ember.
 *
 *     main.c      the turns                     frame.c   waiting, input and fades
 *     game.h      all that is saved             page.c    the hidden text screen
 *     dungeon.c   digging a floor               tiles.c   pictures made of glyphs
 *     hero.c, monsters.c, items.c   the rules   view.c    the lit map
 *     sight.c, paths.c   light and distance     menus.c, panels.c, log.c, story.c   words
 *
 * It runs in the 40-column text mode at 4 MHz. A turn is more work than one frame has time for, so
 * its steps are spread over several, and the flames never stutter.
 */
#include "assets.h"
#include "dungeon.h"
#include "frame.h"
#include "hero.h"
#include "items.h"
#include "log.h"
#include "menus.h"
#include "monsters.h"
#include "save.h"
#include "sight.h"
#include "story.h"
#include "view.h"
#include <string.h>

Game game;

static void redraw(void) {
    frame_next();
    sight_look();
    frame_next();
    view_draw();
}

/* Brings up the floor from darkness. */
static void arrive(void) {
    tiles_load(dungeon_floor()->region);
    music_play(dungeon_floor()->music, true);
    redraw();
    fade_in(dungeon_floor()->region);
}

static bool save(void) {
    bool saved = save_store();
    if (!saved)
        say(RED, "The game could not be saved.");
    return saved;
}

static void descend(void) {
    effect_play(EFFECT_VOICE, stairs_mml);
    fade_out();
    game.depth++;
    dungeon_dig();
    say(PALE, "You enter %s.", dungeon_floor()->name);
    if (game.depth == 1)
        say(STEEL, "Enter or Start shows the controls.");
    save();
    arrive();
}

/* Carries out a button's command. Returns whether that took a turn. */
static bool obey(unsigned button) {
    switch (button) {
    case PAD_UP:
        return hero_step(NORTH);
    case PAD_DOWN:
        return hero_step(SOUTH);
    case PAD_LEFT:
        return hero_step(WEST);
    case PAD_RIGHT:
        return hero_step(EAST);
    case PAD_A:
        if (game.map[game.hero.place].terrain != STAIRS)
            return true;
        descend();
        break;
    case PAD_B: {
        Tile item = menu_pack();
        if (item)
            items_use(item);
        return item;
    }
    case PAD_X:
        menu_chart();
        break;
    case PAD_Y:
        menu_log();
        break;
    }
    return false;
}

static bool is_over(void) { return game.hero.health == 0 || game.hero.has_ember; }

/* Plays until the game is over, or has been saved for later. */
static void play(void) {
    while (!is_over()) {
        unsigned button = frame_await_button();
        game.fresh_messages = 0;
        if (button == PAD_START && menu_pause() && save())
            return;
        if (obey(button) && !is_over()) {
            redraw();
            frame_show(1);
            monsters_act();
            if (!is_over())
                hero_pass_time();
        }
        redraw();
    }
    save_erase();
    music_stop();
    frame_show(90);
}

int main(void) {
    screen_mode(MODE_TEXT_40);
    font_install(&letters_png);
    fade_out();
    tiles_convert();
    sight_prepare();
    view_prepare();
    for (;;) {
        bool resumes = story_title();
        if (!resumes)
            story_opening();
        random_seed(frame_count());
        if (resumes) {
            save_resume();
            arrive();
        } else {
            memset(&game, 0, sizeof game);
            hero_start();
            descend();
        }
        play();
        fade_out();
        if (game.hero.has_ember)
            story_victory();
        else if (game.hero.health == 0)
            story_death();
    }
}
