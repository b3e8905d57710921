/* Duskwing: fly a swift across the lake until dawn.
 *
 * The pad steers and A throws feathers. A flock that is brought down whole leaves a firefly,
 * which adds a feather to each throw. Every night ends with the owl, and the next is quicker.
 *
 * The whole game is the loop in main: move everything, draw everything, flip the page.
 */
#include "art.h"
#include "scenery.h"
#include "tunes.h"
#include <string.h>

/* Places and speeds are in 16ths of a pixel, which fits an int and moves smoothly. */
#define PIXELS(n) ((n) * 16)
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EACH(thing, array)                                                                         \
    for (Thing *thing = array; thing < array + COUNT(array); thing++)                              \
        if (thing->life)

enum { FLOCKS_A_NIGHT = 12, FLOCK_SIZE = 7, MOST_POWER = 3, SAVE_VERSION = 1 };
enum { TOP = PIXELS(20), BOTTOM = PIXELS(HORIZON - 8) };

typedef enum { BAT, MOTH, HORNET, OWL } Species;

/* Anything that moves. A slot whose life is 0 is free. */
typedef struct {
    int life; /* hits that a foe can take, or frames that a spark will last */
    int x, y; /* its centre */
    int dx, dy;
    int age;
    uint8_t kind; /* a foe's species, or a spark's colour */
} Thing;

static const struct {
    const Image *image;
    int reach, life, points, colour;
} species[] = {
    [BAT] = {&art.bat, PIXELS(8), 1, 50, PINK},
    [MOTH] = {&art.moth, PIXELS(8), 3, 150, ORANGE},
    [HORNET] = {&art.hornet, PIXELS(7), 2, 100, GOLD},
    [OWL] = {&art.owl, PIXELS(16), 60, 5000, SILVER},
};

static enum { TITLE, FLYING, GAME_OVER } scene;
static Thing bird, firefly, foes[FLOCK_SIZE], feathers[9], stings[16], sparks[48];
static uint32_t score, best;
static int night, flocks, downed, power;
static int hour;
static int reload, shield, shake, lull; /* count frames down to 0 */
static unsigned ticks;
static Image logo;

/* ---- Things ---- */

static void add(Thing *slots, int count, Thing thing) {
    for (Thing *slot = slots; count--; slot++)
        if (!slot->life) {
            *slot = thing;
            return;
        }
}

static void move(Thing *thing) {
    thing->x += thing->dx;
    thing->y += thing->dy;
    thing->age++;
}

static bool off_screen(const Thing *thing) {
    return (unsigned)thing->x > PIXELS(WIDTH) || (unsigned)thing->y > PIXELS(HORIZON);
}

/* One unsigned comparison tests both ends of a range. */
static bool within(const Thing *a, const Thing *b, int reach) {
    return (unsigned)(a->x - b->x + reach) < 2u * reach &&
           (unsigned)(a->y - b->y + reach) < 2u * reach;
}

static int clamp(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

static void burst(const Thing *at, int count, int colour) {
    for (int i = 0; i < count; i++) {
        int angle = random_below(256), speed = random_between(12, 44);
        add(sparks, COUNT(sparks),
            (Thing){speed / 2 + 12, at->x, at->y, cosine(angle, speed), sine(angle, speed),
                    .kind = i % 3 ? colour : WHITE});
    }
}

/* ---- Foes ---- */

static void send_flock(void) {
    static const Species order[] = {BAT, BAT, HORNET, MOTH, BAT, MOTH, HORNET};
    Species kind = flocks == FLOCKS_A_NIGHT ? OWL : order[flocks % COUNT(order)];
    int y = random_between(PIXELS(44), PIXELS(116));
    for (int i = 0; i < FLOCK_SIZE; i++) {
        Thing foe = {species[kind].life, PIXELS(WIDTH + 24 + i * 22), y, -20 - 3 * night,
                     .kind = kind};
        if (kind != BAT)
            foe.y = PIXELS(30 + (i * 3 + flocks) % FLOCK_SIZE * 17);
        if (kind == OWL) {
            foe.life += 20 * night;
            foe.y = PIXELS(84);
            foes[0] = foe;
            music_play(OWL_MUSIC, true);
            break;
        }
        foes[i] = foe;
    }
    flocks++;
    downed = 0;
}

/* `spread` turns the shot away from the bird. */
static void sting(const Thing *foe, int spread) {
    int angle = angle_of(bird.x - foe->x, bird.y - foe->y) + spread, speed = 20 + 3 * night;
    add(stings, COUNT(stings),
        (Thing){1, foe->x, foe->y, cosine(angle, speed), sine(angle, speed)});
}

static void steer_foe(Thing *foe) {
    switch (foe->kind) {
    case BAT: /* They all follow one wave. */
        foe->dy = cosine(foe->x / 8, 20);
        break;
    case MOTH: /* Drifts, and shoots. */
        foe->dx = -11 - night;
        foe->dy = sine(foe->age * 3, 8);
        if ((foe->age + foe->x / 64) % 96 == 0 && foe->x > bird.x && !off_screen(foe))
            sting(foe, 0);
        break;
    case HORNET: /* Homes in, faster and faster. */
        if (!off_screen(foe) && foe->x > bird.x && foe->age % 4 == 0) {
            foe->dx--;
            foe->dy = clamp(foe->dy + (bird.y > foe->y ? 2 : -2), -14, 14);
        }
        break;
    case OWL: /* Keeps its distance, and shoots in fans. */
        foe->age %= 256;
        foe->dx = foe->x > PIXELS(244) ? -16 : 0;
        foe->dy = cosine(foe->age, 18);
        if (foe->age % 64 == 63)
            for (int spread = -24; spread <= 24; spread += foe->age & 64 ? 12 : 16)
                sting(foe, spread);
        break;
    }
}

static void hit_foe(Thing *foe) {
    if (--foe->life) {
        burst(foe, 1, WHITE);
        effect_play(3, HIT_SOUND);
        return;
    }
    if (scene == FLYING)
        score += species[foe->kind].points;
    burst(foe, foe->kind == OWL ? 32 : 12, species[foe->kind].colour);
    effect_play(2, BURST_SOUND);
    if (++downed == FLOCK_SIZE)
        firefly = (Thing){1, foe->x, foe->y, -10};
    if (foe->kind == OWL && scene == FLYING) {
        music_play(DAWN_SOUND, false);
        memset(stings, 0, sizeof stings);
        bird.life += bird.life < 5;
        night += night < 9;
        flocks = 0;
        shake = 30;
        lull = 300;
    }
}

/* ---- The bird ---- */

static void start_game(void) {
    random_seed(frame_count());
    scene = FLYING;
    bird.life = 3;
    score = flocks = 0;
    night = power = 1;
    lull = 90;
}

/* Also called between flocks, so that closing the window in flight does not lose a record. */
static void keep_best(void) {
    if (score > best) {
        best = score;
        save_write("best", SAVE_VERSION, &best, sizeof best);
    }
}

static void hurt_bird(void) {
    if (shield || !bird.life)
        return;
    burst(&bird, 16, AQUA);
    effect_play(3, CRASH_SOUND);
    power -= power > 1;
    shield = 120;
    reload = 40;
    shake = 16;
    if (--bird.life)
        return;
    scene = GAME_OVER;
    lull = 90;
    music_play(GAME_OVER_MUSIC, false);
    keep_best();
}

static void steer_bird(void) {
    /* Speed builds up and dies away, so that the bird glides. */
    bird.dx = (bird.dx + 14 * (button_held(0, PAD_RIGHT) - button_held(0, PAD_LEFT))) * 3 / 4;
    bird.dy = (bird.dy + 14 * (button_held(0, PAD_DOWN) - button_held(0, PAD_UP))) * 3 / 4;
    move(&bird);
    bird.x = clamp(bird.x, PIXELS(14), PIXELS(WIDTH - 14));
    bird.y = clamp(bird.y, TOP, BOTTOM);

    if (button_held(0, PAD_A | PAD_B) && !reload) {
        for (int i = 0; i < power; i++)
            add(feathers, COUNT(feathers),
                (Thing){1, bird.x + PIXELS(10), bird.y, PIXELS(8), (2 * i + 1 - power) * 7});
        effect_play(3, FEATHER_SOUND);
        reload = 11;
    }
    if (firefly.life && within(&firefly, &bird, PIXELS(14))) {
        firefly.life = 0;
        score += 250;
        power += power < MOST_POWER;
        effect_play(2, FIREFLY_SOUND);
    }
}

/* ---- One frame's moves ---- */

/* Returns how many foes are left. */
static int move_things(void) {
    int foes_left = 0;
    EACH(foe, foes) {
        foes_left++;
        steer_foe(foe);
        move(foe);
        foe->y = clamp(foe->y, TOP, BOTTOM);
        int reach = species[foe->kind].reach;
        if (within(foe, &bird, reach + PIXELS(2)))
            hurt_bird();
        EACH(feather, feathers) {
            if (foe->life && within(feather, foe, reach + PIXELS(1))) {
                feather->life = 0;
                hit_foe(foe);
            }
        }
        if (foe->x < PIXELS(-16))
            foe->life = 0;
    }
    EACH(feather, feathers) {
        move(feather);
        feather->life = feather->age < 24 && !off_screen(feather);
    }
    EACH(shot, stings) {
        move(shot);
        shot->life = !off_screen(shot);
        if (within(shot, &bird, PIXELS(5)))
            hurt_bird();
    }
    EACH(spark, sparks) {
        move(spark);
        spark->dy++;
        spark->life--;
    }
    if (firefly.life) {
        firefly.dy = sine(firefly.age * 4, 8);
        move(&firefly);
        firefly.life = firefly.x > 0;
    }
    return foes_left;
}

static void show_title(void) {
    scene = TITLE;
    memset(foes, 0, sizeof foes);
    memset(stings, 0, sizeof stings);
    firefly.life = flocks = shield = 0;
    bird = (Thing){1, PIXELS(120)};
    music_play(TITLE_MUSIC, true);
}

static void update(void) {
    ticks++;
    reload -= reload > 0;
    shield -= shield > 0;
    shake -= shake > 0;
    /* The light catches up with the flocks: dusk lingers, and the owl comes at midnight. */
    if (hour != flocks * flocks * 3)
        hour = (hour + (hour > MIDNIGHT ? 2 - hour % 2 : 1)) % WHOLE_NIGHT;

    int foes_left = move_things();
    bool go = button_pressed(0, PAD_A | PAD_START);
    switch (scene) {
    case TITLE:
        bird.y = PIXELS(112) + sine(ticks, PIXELS(8));
        if (go)
            start_game();
        break;
    case FLYING:
        steer_bird();
        if (!foes_left && --lull <= 0) {
            if (flocks == 0)
                music_play(FLIGHT_MUSIC, true);
            keep_best();
            send_flock();
            lull = 20;
        }
        break;
    case GAME_OVER:
        if (lull)
            lull--;
        else if (go)
            show_title();
        break;
    }
}

/* ---- One frame's picture ---- */

static void draw_thing(const Thing *thing, const Image *image, int frame) {
    draw_image(image, frame, (thing->x >> 4) - (image->width >> 1),
               (thing->y >> 4) - (image->height >> 1), 0);
}

static void draw_things(void) {
    int flap = ticks / 8 % 2;
    EACH(feather, feathers) draw_thing(feather, &art.feather, 0);
    EACH(foe, foes) draw_thing(foe, species[foe->kind].image, foe->age >> 3 & 1);
    if (firefly.life)
        draw_thing(&firefly, &art.firefly, flap);
    if (bird.life && shield % 8 < 4)
        draw_thing(&bird, &art.bird, ticks / 6 % 4);
    EACH(shot, stings) draw_thing(shot, &art.sting, flap);
    EACH(spark, sparks) {
        int size = spark->life > 10 ? 2 : 1;
        fill_rect(spark->x >> 4, spark->y >> 4, size, size, spark->kind);
    }
}

static void draw_centred(int y, const char *text, int colour) {
    int x = WIDTH / 2 - 4 * (int)strlen(text);
    draw_text(x + 1, y + 1, text, INK);
    draw_text(x, y, text, colour);
}

/* Large text is slow, so the logo is painted once. Clipping gives it its stripes. */
static void paint_logo(void) {
    static const uint8_t stripes[] = {WHITE, CREAM, CREAM, GOLD, GOLD, ORANGE, RED};
    logo = image_layer(34);
    draw_into(&logo);
    draw_large_text(36, 2, "DUSKWING", INK, 4);
    for (int row = 0; row < (int)COUNT(stripes); row++) {
        draw_clip(0, row * 4, WIDTH, 4);
        draw_large_text(34, 0, "DUSKWING", stripes[row], 4);
    }
    draw_into(NULL);
}

static void draw_status(void) {
    draw_text(228, 4, "HI", PINK);
    draw_number(252, 4, score > best ? score : best, 8, CREAM);
    if (scene == TITLE) {
        draw_image(&logo, 0, 0, 24, 0);
        if (ticks % 64 < 44)
            draw_centred(168, "PRESS A OR START", AQUA);
        draw_centred(184, "ARROWS FLY   Z FIRES   F1 HELP", WHITE);
        return;
    }
    draw_number(4, 4, score, 8, WHITE);
    for (int i = 0; i < bird.life; i++)
        draw_image(&art.heart, 0, 76 + i * 10, 3, 0);
    if (foes[0].life && foes[0].kind == OWL) {
        fill_rect(WIDTH / 2 - foes[0].life / 2 - 1, 15, foes[0].life + 2, 5, INK);
        fill_rect(WIDTH / 2 - foes[0].life / 2, 16, foes[0].life, 3, RED);
    }
    if (scene == GAME_OVER) {
        draw_centred(30, "G A M E   O V E R", WHITE);
        if (score && score == best)
            draw_centred(46, "YOUR BEST FLIGHT YET", GOLD);
    } else if (flocks == 0) {
        char banner[] = "NIGHT 0";
        banner[6] += night;
        draw_centred(40, banner, CREAM);
    }
}

int main(void) {
    screen_mode(MODE_320X200X256);
    art_load();
    scenery_load();
    paint_logo();
    save_read("best", SAVE_VERSION, &best, sizeof best);
    show_title();

    for (;;) {
        update();
        scenery_draw(hour);
        draw_camera(sine(shake * 80, shake / 4), 0);
        draw_things();
        draw_camera(0, 0);
        scenery_reflect();
        draw_status();
        frame_flip();
    }
}
