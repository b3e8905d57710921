#include "bird.h"
#include "assets.h"
#include "colours.h"
#include "foes.h"
#include "sparks.h"

enum { FIRST_HEARTS = 3, MOST_HEARTS = 5, MOST_POWER = 3, FEATHER_TIME = 24, FIREFLY_POINTS = 250 };

Thing bird, firefly;
uint32_t score;

static Thing feathers[9];
static int power;          /* feathers in a throw */
static int reload, shield; /* count frames down to 0 */

void bird_reset(void) {
    bird = (Thing){.life = FIRST_HEARTS, .x = PIXELS(120), .y = PIXELS(104)};
    firefly.life = shield = 0;
    power = 1;
    score = 0;
}

/* Speed builds up and dies away, so that the bird glides. */
static void fly(int push_x, int push_y) {
    bird.dx = (bird.dx + push_x) * 3 / 4;
    bird.dy = (bird.dy + push_y) * 3 / 4;
    move_thing(&bird);
    bird.age %= 768; /* a whole number of wing beats, and of the glide's swoops */
    bird.x = clamp(bird.x, PIXELS(14), PIXELS(WIDTH - 14));
    bird.y = clamp(bird.y, TOP, BOTTOM);
    reload -= reload > 0;
    shield -= shield > 0;
}

void bird_glide(void) {
    fly((PIXELS(120) - bird.x) / 64, (PIXELS(104) + sine(bird.age, PIXELS(12)) - bird.y) / 32);
}

static void throw_feathers(void) {
    for (int i = 0; i < power; i++)
        add_thing(feathers, COUNT(feathers),
                  (Thing){.life = 1, .x = bird.x + PIXELS(10), .y = bird.y, .dx = PIXELS(8),
                          .dy = (2 * i + 1 - power) * 7});
    effect_play(EFFECT_VOICE, feather_mml);
    reload = 11;
}

void bird_steer(void) {
    fly(14 * (button_held(0, PAD_RIGHT) - button_held(0, PAD_LEFT)),
        14 * (button_held(0, PAD_DOWN) - button_held(0, PAD_UP)));
    if (button_held(0, PAD_A | PAD_B) && !reload)
        throw_feathers();
    if (firefly.life && within(&firefly, &bird, PIXELS(14))) {
        firefly.life = 0;
        score += FIREFLY_POINTS;
        power += power < MOST_POWER;
        effect_play(BORROWED_VOICE, firefly_mml);
    }
}

void bird_hurt(void) {
    if (shield || !bird.life)
        return;
    add_sparks(&bird, 12, AQUA);
    shake_screen(16);
    effect_play(EFFECT_VOICE, crash_mml);
    bird.life--;
    power -= power > 1;
    shield = 120;
    reload = 40;
}

void bird_gain_heart(void) { bird.life += bird.life < MOST_HEARTS; }

void feathers_move(void) {
    EACH(feather, feathers) {
        move_thing(feather);
        feather->life = bird.life && feather->age < FEATHER_TIME && !off_screen(feather) &&
                        !foes_take_hit(feather);
    }
    if (firefly.life) {
        firefly.dy = sine(firefly.age * 4, 8);
        move_thing(&firefly);
        firefly.life = firefly.x > 0;
    }
}

void bird_draw(void) {
    EACH(feather, feathers) draw_thing(feather, &feather_png, 0);
    if (firefly.life)
        draw_thing(&firefly, &firefly_png, firefly.age / 8 % FIREFLY_PNG_FRAMES);
    if (bird.life && shield % 8 < 4)
        draw_thing(&bird, &bird_png, bird.age / 6 % BIRD_PNG_FRAMES);
}
