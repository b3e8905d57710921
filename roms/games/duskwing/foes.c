#include "foes.h"
#include "assets.h"
#include "bird.h"
#include "colours.h"
#include "sparks.h"
#include <stdlib.h>
#include <string.h>

enum { DEATH_THROES = 90 };

const Species *flock = &bat;
Thing foes[FLOCK_SIZE];
int haste;

static Thing stings[24];
static int downed; /* of this flock */
static int throes; /* frames for which a beaten boss goes on exploding */

void foes_clear(void) {
    memset(foes, 0, sizeof foes);
    memset(stings, 0, sizeof stings);
    throes = 0;
}

void foes_send(const Species *species) {
    flock = species;
    downed = 0;
    int y = random_between(56, 104), count = species->formation == BOSS ? 1 : FLOCK_SIZE;
    for (int i = 0; i < count; i++) {
        int from_middle = i - FLOCK_SIZE / 2;
        Point place = {i * 22, y};
        if (species->formation == SCATTERED)
            place.y = 30 + (i * 3 + y) % FLOCK_SIZE * 17;
        else if (species->formation == IN_A_WEDGE)
            place = (Point){abs(from_middle) * 24, y + from_middle * 11};
        else if (species->formation == BOSS)
            place = (Point){16, 84};
        foes[i] = (Thing){.life = species->life, .x = PIXELS(WIDTH + 24 + place.x),
                          .y = PIXELS(place.y), .dx = -20 - haste};
    }
}

void add_sting(const Thing *from, int angle) {
    int speed = 20 + haste;
    add_thing(stings, COUNT(stings),
              (Thing){.life = 1, .x = from->x, .y = from->y, .dx = cosine(angle, speed),
                      .dy = sine(angle, speed)});
}

static void bring_down(Thing *foe) {
    score += flock->points;
    add_sparks(foe, 6, flock->colour);
    add_blast(foe, 0);
    effect_play(BORROWED_VOICE, burst_mml);
    if (++downed == FLOCK_SIZE)
        firefly = (Thing){.life = 1, .x = foe->x, .y = foe->y, .dx = -10};
    if (flock->formation == BOSS) {
        memset(stings, 0, sizeof stings);
        music_stop();
        throes = DEATH_THROES;
    }
}

bool foes_take_hit(const Thing *feather) {
    int reach = flock->reach + PIXELS(1);
    EACH(foe, foes) {
        if (!within(feather, foe, reach))
            continue;
        if (--foe->life) {
            add_sparks(feather, 1, WHITE);
            effect_play(EFFECT_VOICE, hit_mml);
        } else {
            bring_down(foe);
        }
        return true;
    }
    return false;
}

static void explode_boss(Thing *boss) {
    boss->y += 4;
    if (--throes % 6)
        return;
    add_blast(boss, PIXELS(22));
    add_sparks(boss, throes ? 3 : 20, flock->colour);
    shake_screen(throes ? 8 : 30);
    effect_play(BORROWED_VOICE, throes ? burst_mml : crash_mml);
}

int foes_move(void) {
    if (throes) {
        explode_boss(&foes[0]);
        return 1;
    }
    int left = 0;
    EACH(foe, foes) {
        left++;
        flock->steer(foe);
        move_thing(foe);
        foe->y = clamp(foe->y, TOP, BOTTOM);
        if (within(foe, &bird, flock->reach + PIXELS(2)))
            bird_hurt();
        if (foe->x < PIXELS(-16))
            foe->life = 0;
    }
    EACH(sting, stings) {
        move_thing(sting);
        sting->life = !off_screen(sting);
        if (within(sting, &bird, PIXELS(5)))
            bird_hurt();
    }
    return left;
}

void foes_draw(void) {
    if (throes & 2)
        draw_thing(&foes[0], flock->image, 0);
    EACH(foe, foes) draw_thing(foe, flock->image, foe->age >> 3 & 1);
    EACH(sting, stings) draw_thing(sting, &sting_png, sting->age >> 3 & 1);
}
