/* An enemy sleeps until it sees the player. Then it walks for a while, winds up an attack if it
 * can, and chooses a new course. */
#include "enemies.h"
#include "deck.h"
#include "player.h"
#include "sounds.h"

enum { SIGHT = 9 * CELL, WIND_UP = 18, BOLT_SPEED = 84, BOLT_SPREAD = 1900 };
enum { CLAW_REACH = CELL + CELL / 8, CLAW_DAMAGE = 11 };

typedef struct {
    int health, speed;
    int patience; /* frames of walking between attacks */
    int distance; /* it comes no nearer than this */
    int bolts;    /* 0 for claws */
} Model;

static const Model *model_of(Kind kind) {
    static const Model models[] = {
        {3, 20, 80, 2 * CELL, 1},      /* drone */
        {4, 38, 16, CELL * 7 / 8, 0},  /* crab */
        {9, 13, 50, CELL * 3 / 2, 1},  /* diver */
        {56, 18, 44, CELL * 5 / 2, 3}, /* warden */
    };
    return &models[(kind - DRONE) / 3];
}

int enemy_health(Kind kind) { return model_of(kind)->health; }

static bool can_reach_player(const Thing *enemy, int range) {
    return rough_distance(enemy->place, player.place) < range &&
           deck_is_clear_between(enemy->place, player.place);
}

static void choose_course(Thing *enemy, const Model *model) {
    int swerve = model->bolts ? QUARTER_TURN / 4 * 3 : QUARTER_TURN / 3;
    Angle course = angle_between(enemy->place, player.place) + random_between(-swerve, swerve);
    enemy->velocity = vector_at(course, model->speed);
    enemy->timer = model->patience + random_below(model->patience / 2);
}

static void attack(const Thing *enemy, const Model *model) {
    if (!model->bolts) {
        if (can_reach_player(enemy, CLAW_REACH))
            player_hurt(CLAW_DAMAGE);
        return;
    }
    effect_play(EFFECT_VOICE, bolt_mml);
    for (int i = 0; i < model->bolts; i++) {
        Angle aim =
            angle_between(enemy->place, player.place) + (i - model->bolts / 2) * BOLT_SPREAD;
        Thing *bolt = things_add(BOLT, enemy->place);
        if (bolt)
            bolt->velocity = vector_at(aim, BOLT_SPEED);
    }
}

static void walk(Thing *enemy, const Model *model) {
    enemy->frame = enemy->kind + player.frames / (model->bolts ? 16 : 6) % 2;
    if (rough_distance(plus(enemy->place, enemy->velocity), player.place) < model->distance)
        return;
    deck_open_doors(enemy->place, 0);
    things_slide(&enemy->place, enemy->velocity);
}

/* The timer is above 0 while it walks, and below while it winds up. */
void enemy_update(Thing *enemy) {
    const Model *model = model_of(enemy->kind);
    if (!enemy->awake) {
        /* Sleepers take turns to look, which spreads the cost. */
        if ((player.frames + (enemy - things)) % 16 == 0 && can_reach_player(enemy, SIGHT)) {
            enemy->awake = true;
            effect_play(EFFECT_VOICE, alarm_mml);
            choose_course(enemy, model);
        }
    } else if (enemy->timer > 0) {
        enemy->timer--;
        walk(enemy, model);
    } else if (enemy->timer == 0 && !can_reach_player(enemy, model->bolts ? SIGHT : CLAW_REACH)) {
        choose_course(enemy, model);
    } else if (--enemy->timer > -WIND_UP) {
        enemy->frame = enemy->kind + 2;
    } else {
        attack(enemy, model);
        choose_course(enemy, model);
    }
}
