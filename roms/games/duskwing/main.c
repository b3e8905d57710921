/* Duskwing: fly a swift home, through three nights. Start reading here.
 *
 *     main.c     the scenes                      scenery.c  the sky, the shore and the water
 *     nights.c   the levels                      sparks.c   explosions
 *     bird.c     the player                      signs.c    text
 *     foes.c     flocks and their stings         thing.c    what all that flies has in common
 *     species.c  how each foe and boss behaves   assets/    pictures and music
 *
 * The whole game is the loop in main: move everything, draw everything, flip the page.
 */
#include "assets.h"
#include "bird.h"
#include "colours.h"
#include "nights.h"
#include "signs.h"
#include "sparks.h"

enum { SAVE_VERSION = 1, POINTS_A_HEART = 2000, WIPE_TIME = 20 };

static enum { TITLE, FLYING, PAUSED, DAYBREAK, GAME_OVER, HOME } scene;
static const Night *night = nights;
static int flocks; /* sent so far tonight; the boss is the one after FLOCKS_A_NIGHT */
static int hour;
static int lull; /* frames until the scene goes on */
static int wipe; /* frames until the curtain has opened on a new shore */
static uint32_t best;

/* Also called between flocks, so that closing the window in flight does not lose a record. */
static void keep_best(void) {
    if (score > best) {
        best = score;
        save_write("best", SAVE_VERSION, &best, sizeof best);
    }
}

static void fly_to(const Night *next) {
    if (next != night)
        wipe = WIPE_TIME;
    night = next;
    flocks = 0;
}

static void show_title(void) {
    scene = TITLE;
    fly_to(nights);
    foes_clear();
    bird_reset();
    music_play(title_mml, true);
}

static void begin_night(const Night *next) {
    scene = FLYING;
    fly_to(next);
    haste = night->haste;
    lull = 120;
    music_play(night->music, true);
}

static void end_flight(bool is_home) {
    scene = is_home ? HOME : GAME_OVER;
    score += (uint32_t)bird.life * POINTS_A_HEART;
    lull = 90;
    music_play(is_home ? title_mml : game_over_mml, is_home);
    keep_best();
}

/* The sky is clear: sends the next flock, or the boss, or lets the day break. */
static void go_on(void) {
    keep_best();
    lull = 20;
    if (flocks < FLOCKS_A_NIGHT) {
        foes_send(night->flocks[flocks]);
    } else if (flocks == FLOCKS_A_NIGHT) {
        foes_send(night->boss);
        music_play(boss_mml, true);
    } else {
        scene = DAYBREAK;
        lull = 240;
        bird_gain_heart();
        music_play(dawn_mml, false);
    }
    flocks++;
}

/* The light catches up with the flocks: dusk lingers, and the boss comes near midnight. */
static void pass_time(void) {
    int due = scene == DAYBREAK || scene == HOME ? DAWN : flocks * flocks * 4;
    if (hour != due)
        hour = (hour + (hour > MIDNIGHT ? 2 - hour % 2 : 1)) % WHOLE_NIGHT;
}

static void update(void) {
    if (button_pressed(0, PAD_START) && (scene == FLYING || scene == PAUSED))
        scene = scene == FLYING ? PAUSED : FLYING;
    if (scene == PAUSED)
        return;

    pass_time();
    sparks_move();
    feathers_move();
    bool is_clear = foes_move() == 0;
    if (is_clear || scene == GAME_OVER)
        lull -= lull > 0;

    bool go = button_pressed(0, PAD_A | PAD_START);
    if (scene == TITLE || scene == HOME)
        bird_glide();
    else if (bird.life)
        bird_steer();

    if (scene == TITLE && go) {
        random_seed(frame_count());
        begin_night(nights);
    } else if ((scene == FLYING || scene == DAYBREAK) && !bird.life) {
        end_flight(false);
    } else if (scene == FLYING && is_clear && !lull) {
        go_on();
    } else if (scene == DAYBREAK && !lull) {
        if (night == &nights[NIGHTS - 1])
            end_flight(true);
        else
            begin_night(night + 1);
    } else if ((scene == GAME_OVER || scene == HOME) && !lull && go) {
        show_title();
    }
}

static void draw_words(void) {
    draw_best(score > best ? score : best);
    if (scene == TITLE) {
        draw_title();
        return;
    }
    draw_status();
    if (scene == PAUSED) {
        draw_centred(40, "PAUSED", WHITE);
    } else if (scene == DAYBREAK) {
        draw_centred(40, "DAY BREAKS", CREAM);
    } else if (scene == GAME_OVER || scene == HOME) {
        draw_centred(30, scene == HOME ? "HOME AT LAST, UNDER THE EAVES" : "GAME OVER", WHITE);
        if (score && score == best)
            draw_centred(44, "YOUR BEST FLIGHT YET", GOLD);
    } else if (flocks == 0) {
        draw_centred(40, night->title, CREAM);
    }
}

/* Slats hide the change of shore: they close as day ends, and open on the next night. */
static void draw_wipe(void) {
    bool closing = scene == DAYBREAK && lull < WIPE_TIME && night != &nights[NIGHTS - 1];
    int height = closing ? WIPE_TIME - lull : wipe;
    wipe -= wipe > 0;
    for (int y = 0; height && y < HEIGHT; y += WIPE_TIME)
        fill_rect(0, y, WIDTH, height, INK);
}

static void draw(void) {
    scenery_draw(&night->shore, hour);
    draw_camera(shake_offset(), 0);
    foes_draw();
    bird_draw();
    sparks_draw();
    draw_camera(0, 0);
    scenery_reflect();
    draw_words();
    draw_wipe();
}

int main(void) {
    screen_mode(MODE_320X200X256);
    draw_font(&letters_png);
    scenery_load();
    save_read("best", SAVE_VERSION, &best, sizeof best);
    show_title();
    for (;;) {
        update();
        draw();
        frame_flip();
    }
}
