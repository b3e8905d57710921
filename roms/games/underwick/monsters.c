#include "monsters.h"
#include "assets.h"
#include "frame.h"
#include "hero.h"
#include "log.h"
#include "paths.h"
#include "view.h"

enum {
    FLITS = 1,    /* often moves at random */
    SPLITS = 2,   /* divides when it is hurt */
    SHOOTS = 4,   /* attacks along a row or column */
    WEBS = 8,     /* may hold the hero fast */
    DRAINS = 16,  /* steals lamp oil */
    SLOW = 32,    /* acts every other turn */
    SUMMONS = 64, /* calls up shades */
};

enum { SCENT_PLACES = 110, SHOT_RANGE = 4, DRAINED_OIL = 20 };

static const Species species[] = {
    [RAT] = {"rat", "bites", 5, 3, 2, 0},
    [BAT] = {"bat", "nips", 4, 4, 3, FLITS},
    [SLIME] = {"slime", "burns", 14, 4, 2, SPLITS},
    [GOBLIN] = {"goblin", "shoots", 9, 5, 6, SHOOTS},
    [SPIDER] = {"spider", "bites", 15, 7, 8, WEBS},
    [SKELETON] = {"skeleton", "slashes", 22, 10, 12, 0},
    [SHADE] = {"shade", "chills", 16, 9, 13, FLITS | DRAINS},
    [GOLEM] = {"golem", "crushes", 42, 19, 24, SLOW},
    [SNUFFER] = {"Snuffer", "smothers", 130, 17, 100, DRAINS | SUMMONS},
};

const Species *species_of(const Monster *monster) { return &species[monster->kind]; }

static bool has(const Monster *monster, unsigned trait) {
    return species_of(monster)->traits & trait;
}

static bool is_free(int place) {
    return is_passable(place) && !game.map[place].monster && place != game.hero.place;
}

Monster *monster_add(Tile kind, int place) {
    for (int i = 1; i < MOST_MONSTERS; i++)
        if (!game.monsters[i].kind) {
            game.monsters[i] = (Monster){kind, false, place, species[kind].health};
            game.map[place].monster = i;
            return &game.monsters[i];
        }
    return NULL;
}

static Monster *add_beside(Tile kind, int place) {
    for (int i = 0; i < 4; i++)
        if (is_free(place + steps[i]) && is_floor(place + steps[i]))
            return monster_add(kind, place + steps[i]);
    return NULL;
}

static void die(Monster *monster) {
    Square *square = &game.map[monster->place];
    if (monster->kind == SNUFFER) {
        say(GOLD, "The Snuffer falls, and drops the Ember!");
        square->item = EMBER;
    } else {
        say(WHITE, "The %s dies.", species_of(monster)->name);
    }
    effect_play(EFFECT_VOICE, kill_mml);
    hero_gain(species_of(monster)->experience);
    square->monster = monster->kind = game.foe = 0;
}

void monster_hurt(Monster *monster, int damage) {
    monster->awake = true;
    monster->health -= damage;
    if (monster->health <= 0) {
        die(monster);
        return;
    }
    game.foe = game.map[monster->place].monster;
    say(STEEL, "You hit the %s for %d.", species_of(monster)->name, damage);
    if (has(monster, SPLITS) && monster->health >= 4) {
        Monster *half = add_beside(monster->kind, monster->place);
        if (half) {
            half->health = monster->health /= 2;
            say(GREEN, "It splits in two!");
        }
    }
}

static void attack(Monster *monster) {
    const Species *kind = species_of(monster);
    int damage = random_between(kind->attack / 2, kind->attack);
    damage -= random_below(hero_defence() + 1);
    if (damage <= 0) {
        say(STEEL, "The %s misses.", kind->name);
        frame_next();
        return;
    }
    say(RED, "The %s %s you for %d.", kind->name, kind->verb, damage);
    if (has(monster, WEBS) && !game.hero.webbed && one_in(3)) {
        game.hero.webbed = 4;
        say(VIOLET, "You are caught in a web!");
    }
    if (has(monster, DRAINS) && game.hero.oil) {
        game.hero.oil = greatest(game.hero.oil - DRAINED_OIL, 0);
        say(VIOLET, "Your lantern gutters.");
    }
    hero_hurt(damage);
}

/* Shoots if the hero is near, along a clear row or column. */
static bool shoot(Monster *monster) {
    int range = distances[monster->place];
    for (int i = 0; i < 4; i++) {
        if (range > SHOT_RANGE || monster->place + range * steps[i] != game.hero.place)
            continue;
        for (int place = monster->place + steps[i]; place != game.hero.place; place += steps[i])
            if (game.map[place].monster)
                return false;
        effect_play(EFFECT_VOICE, shot_mml);
        for (int place = monster->place + steps[i]; place != game.hero.place; place += steps[i])
            view_flash(place, SPARK);
        attack(monster);
        return true;
    }
    return false;
}

static void step(Monster *monster, int place) {
    if (game.map[place].terrain == DOOR) {
        game.map[place].terrain = OPEN_DOOR;
        return;
    }
    game.map[place].monster = game.map[monster->place].monster;
    game.map[monster->place].monster = 0;
    monster->place = place;
}

static void chase(Monster *monster) {
    bool aimless = has(monster, FLITS) && one_in(3);
    for (int i = 0, first = random_below(4); i < 4; i++) {
        int place = monster->place + steps[(first + i) % 4];
        if (is_free(place) && (aimless || distances[place] < distances[monster->place])) {
            step(monster, place);
            return;
        }
    }
}

static void act(Monster *monster) {
    bool in_sight = game.map[monster->place].sight == IN_SIGHT;
    if (!monster->awake) {
        monster->awake = in_sight && one_in(2);
        return;
    }
    if (distances[monster->place] == OUT_OF_REACH || (has(monster, SLOW) && game.turn % 2))
        return;
    if (has(monster, SUMMONS) && in_sight && one_in(7) && add_beside(SHADE, monster->place))
        say(VIOLET, "A shade peels from the Snuffer's cloak.");
    else if (distances[monster->place] == 1)
        attack(monster);
    else if (!(has(monster, SHOOTS) && in_sight && one_in(2) && shoot(monster)))
        chase(monster);
}

void monsters_act(void) {
    paths_measure(game.hero.place, SCENT_PLACES);
    for (int i = 1; i < MOST_MONSTERS && game.hero.health > 0; i++)
        if (game.monsters[i].kind)
            act(&game.monsters[i]);
}
