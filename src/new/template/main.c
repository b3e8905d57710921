/* Gather as many gems as you can before the time runs out. */
#include <sd8516.h>

#include "assets.h" /* each build makes this from the files in assets/ */

enum { WIDTH = 320, HEIGHT = 200, SIZE = 16, TOP = 24 };
enum { WHITE = 15, YELLOW = 14, BLACK = 0, GRASS = 255 };
enum { HERO_FRAME = 0, GEM_FRAME = 2 }; /* in sprites.16x16.png, with two frames each */
enum { SECOND = 60, ROUND = 30 * SECOND };

static Point hero, gem;
static bool is_walking, faces_left;
static unsigned score, frames_left;

/* Can the hero, or a gem, be here? */
static bool is_free(int x, int y) {
    return x >= 0 && x <= WIDTH - SIZE && y >= TOP && y <= HEIGHT - SIZE;
}

static void start_round(void) {
    hero = (Point){96, 96};
    gem = (Point){208, 96};
    score = 0;
    frames_left = ROUND;
    music_play(theme_mml, true);
}

static void walk(void) {
    int dx = 2 * (button_held(0, PAD_RIGHT) - button_held(0, PAD_LEFT));
    int dy = 2 * (button_held(0, PAD_DOWN) - button_held(0, PAD_UP));
    if (is_free(hero.x + dx, hero.y))
        hero.x += dx;
    if (is_free(hero.x, hero.y + dy))
        hero.y += dy;
    is_walking = dx || dy;
    if (dx)
        faces_left = dx < 0;
}

static void take_gem(void) {
    score++;
    effect_play(3, "T240 O6 L16 CEG>C");
    do
        gem = (Point){random_below(WIDTH), random_below(HEIGHT)};
    while (!is_free(gem.x, gem.y));
}

static void update(void) {
    if (frames_left == 0) {
        if (button_pressed(0, PAD_A | PAD_START))
            start_round();
        return;
    }
    walk();
    if (rects_overlap(hero.x, hero.y, SIZE, SIZE, gem.x, gem.y, SIZE, SIZE))
        take_gem();
    if (--frames_left == 0)
        music_stop();
}

static void draw(void) {
    int beat = frames_left / 8 % 2;
    draw_clear(GRASS);
    draw_image(&sprites_png, GEM_FRAME + beat, gem.x, gem.y, 0);
    draw_image(&sprites_png, HERO_FRAME + (is_walking ? beat : 0), hero.x, hero.y,
               faces_left ? DRAW_FLIP_X : 0);

    fill_rect(0, 0, WIDTH, TOP, BLACK);
    draw_printf(8, 8, YELLOW, "GEMS %u", score);
    draw_printf(256, 8, WHITE, "TIME %2u", (frames_left + SECOND - 1) / SECOND);
    if (frames_left == 0)
        draw_text(76, 96, "PRESS Z TO PLAY AGAIN", WHITE);
}

int main(void) {
    screen_mode(MODE_320X200X256);
    palette_set(GRASS, 0x2E5E4E);
    start_round();
    for (;;) {
        update();
        draw();
        frame_flip();
    }
}
