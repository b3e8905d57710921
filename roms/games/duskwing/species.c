/* How each sort of foe flies and fights. A steering function runs once a frame for each foe. */
#include "assets.h"
#include "bird.h"
#include "colours.h"
#include "foes.h"

static int angle_to_bird(const Thing *foe) { return angle_of(bird.x - foe->x, bird.y - foe->y); }

static bool sees_bird(const Thing *foe) { return foe->x > bird.x && !off_screen(foe); }

/* They all follow one wave. */
static void steer_bat(Thing *foe) { foe->dy = cosine(foe->x / 8, 20); }

/* Drifts, and shoots. */
static void steer_moth(Thing *foe) {
    foe->dx = -11 - haste / 3;
    foe->dy = sine(foe->age * 3, 8);
    if ((foe->age + foe->x / 64) % 96 == 0 && sees_bird(foe))
        add_sting(foe, angle_to_bird(foe));
}

/* Homes in, faster and faster. */
static void steer_hornet(Thing *foe) {
    if (sees_bird(foe) && foe->age % 4 == 0) {
        foe->dx--;
        foe->dy = clamp(foe->dy + (bird.y > foe->y ? 2 : -2), -14, 14);
    }
}

/* Hovers, then darts. */
static void steer_dragonfly(Thing *foe) {
    if (foe->age % 64 == 0) {
        foe->dx = -44 - haste;
        foe->dy = sees_bird(foe) ? clamp((bird.y - foe->y) / 32, -16, 16) : 0;
    } else if (foe->age % 64 == 28) {
        foe->dx = foe->dy = 0;
    }
}

/* Keeps its place in the wedge, and shoots once. */
static void steer_crow(Thing *foe) {
    enum { RANGE = PIXELS(250) };
    if (foe->x >= RANGE && foe->x + foe->dx < RANGE)
        add_sting(foe, angle_to_bird(foe));
}

/* ---- Bosses. Each has a round of 256 or 512 frames, which it repeats ---- */

static void hover(Thing *boss, int round) {
    boss->age %= round;
    boss->dx = boss->x > PIXELS(250) ? -16 : 0;
    boss->dy = cosine(boss->age, 18);
}

static void shoot_fan(const Thing *boss, int gap) {
    int aim = angle_to_bird(boss);
    for (int spread = -24; spread <= 24; spread += gap)
        add_sting(boss, aim + spread);
}

static void steer_owl(Thing *boss) {
    hover(boss, 256);
    if (boss->age % 64 == 63)
        shoot_fan(boss, boss->age & 64 ? 12 : 16);
}

/* Sweeps a stream of stings up and down, then shoots a ring. */
static void steer_queen(Thing *boss) {
    hover(boss, 256);
    if (boss->age < 176 && boss->age % 10 == 9)
        add_sting(boss, 128 + sine(boss->age * 3, 36));
    if (boss->age == 216)
        for (int angle = 0; angle < 256; angle += 22)
            add_sting(boss, angle);
}

/* Shoots fans, trembles as a warning, and charges across the screen and back. */
static void steer_king(Thing *boss) {
    hover(boss, 512);
    if (boss->age < 320) {
        if (boss->age % 48 == 47)
            shoot_fan(boss, boss->age % 96 == 47 ? 12 : 16);
    } else if (boss->age < 368) {
        boss->dx = boss->age & 2 ? 24 : -24;
        boss->dy = boss->age < 344 ? (bird.y - boss->y) / 16 : 0;
    } else if (boss->age < 464) {
        boss->dx = boss->age < 416 ? -68 : 68;
        boss->dy = 0;
    } else {
        boss->dy = (PIXELS(84) - boss->y) / 16;
    }
}

/*                         picture, steering, formation, reach, life, points, colour */
const Species bat = {&bat_png, steer_bat, IN_FILE, PIXELS(8), 1, 50, PINK};
const Species moth = {&moth_png, steer_moth, SCATTERED, PIXELS(8), 3, 150, ORANGE};
const Species hornet = {&hornet_png, steer_hornet, SCATTERED, PIXELS(7), 2, 100, GOLD};
const Species dragonfly = {&dragonfly_png, steer_dragonfly, SCATTERED, PIXELS(7), 2, 150, AQUA};
const Species crow = {&crow_png, steer_crow, IN_A_WEDGE, PIXELS(8), 2, 200, SLATE};
const Species owl = {&owl_png, steer_owl, BOSS, PIXELS(16), 70, 5000, SILVER};
const Species moth_queen = {&queen_png, steer_queen, BOSS, PIXELS(18), 110, 10000, GOLD};
const Species bat_king = {&king_png, steer_king, BOSS, PIXELS(18), 150, 20000, VIOLET};
