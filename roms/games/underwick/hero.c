#include "hero.h"
#include "assets.h"
#include "frame.h"
#include "items.h"
#include "log.h"
#include "monsters.h"
#include "sight.h"
#include "view.h"

enum { HEALTH_A_RANK = 5, TURNS_TO_HEAL = 12, BRAZIER_HEALTH = 6, BRAZIER_OIL = 50 };

static Hero *const hero = &game.hero;

void hero_start(void) {
    *hero = (Hero){.health = 24, .most_health = 24, .oil = FULL_OIL, .rank = 1};
    *items_carried(POTION) = 1;
}

int hero_attack(void) { return 4 + hero->rank / 2 + 2 * hero->weapon; }
int hero_defence(void) { return 1 + 2 * hero->armour; }

void hero_heal(int amount) { hero->health = least(hero->health + amount, hero->most_health); }

void hero_hurt(int damage) {
    hero->health = greatest(hero->health - damage, 0);
    effect_play(EFFECT_VOICE, hurt_mml);
    view_flash_hurt();
}

void hero_gain(int experience) {
    hero->experience += experience;
    while (hero->experience >= 12 * hero->rank * hero->rank) {
        hero->rank++;
        hero->most_health += HEALTH_A_RANK;
        hero_heal(hero->most_health / 3);
        say(GREEN, "You feel stronger. Welcome to rank %d!", hero->rank);
        effect_play(EFFECT_VOICE, rank_mml);
    }
}

static void strike(Monster *monster) {
    int damage = random_between(hero_attack() / 2, hero_attack());
    effect_play(EFFECT_VOICE, strike_mml);
    view_flash(monster->place, SLASH);
    /* The reward for catching it asleep. */
    monster_hurt(monster, monster->awake ? damage : 2 * damage);
}

static void kindle(int place) {
    sight_kindle(place);
    hero_heal(BRAZIER_HEALTH);
    hero->oil = least(hero->oil + BRAZIER_OIL, FULL_OIL);
    say(FLAME, "The brazier roars, and warms you.");
    effect_play(EFFECT_VOICE, fire_mml);
}

bool hero_step(int step) {
    int place = hero->place + step;
    Square *square = &game.map[place];
    if (square->monster) {
        strike(&game.monsters[square->monster]);
    } else if (square->terrain == COLD_BRAZIER) {
        kindle(place);
    } else if (square->terrain == DOOR) {
        square->terrain = OPEN_DOOR;
        effect_play(EFFECT_VOICE, door_mml);
    } else if (!is_passable(place)) {
        return false;
    } else if (hero->webbed) {
        say(VIOLET, "You tear at the web.");
    } else {
        hero->place = place;
        effect_play(EFFECT_VOICE, step_mml);
        if (square->item)
            items_pick_up(square);
        if (square->terrain == STAIRS)
            say(PALE, "Stairs lead down. Press A to descend.");
    }
    return true;
}

void hero_pass_time(void) {
    game.turn++;
    if (hero->webbed)
        hero->webbed--;
    if (hero->oil) {
        hero->oil--;
        if (hero->oil == FULL_OIL / 6)
            say(FLAME, "Your lantern is running low.");
        if (game.turn % TURNS_TO_HEAL == 0)
            hero_heal(1);
    } else if (game.turn % TURNS_TO_HEAL == 0) {
        say(RED, "The dark gnaws at you. Find oil!");
        hero_hurt(1);
    }
}
