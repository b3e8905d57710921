#include "things.h"
#include "deck.h"
#include "enemies.h"
#include "player.h"
#include "sounds.h"
#include <stdlib.h>
#include <string.h>

enum { BLAST_FRAME_TIME = 7, SPARK_TIME = 7, FLASH_TIME = 5 };
enum { BARREL_HEALTH = 2, BARREL_REACH = CELL * 7 / 4, BARREL_DAMAGE = 8, BOLT_DAMAGE = 9 };

Thing things[MOST_THINGS];

Thing *things_add(Kind kind, Vector place) {
    for (Thing *thing = things; thing < things + MOST_THINGS; thing++)
        if (thing->kind == START) {
            *thing = (Thing){.kind = kind, .frame = kind, .place = place};
            thing->health = is_enemy(thing)  ? enemy_health(kind)
                            : kind == BARREL ? BARREL_HEALTH
                                             : 0;
            return thing;
        }
    return NULL;
}

Vector things_load(void) {
    Vector start = middle_of_cell(1, 1);
    memset(things, 0, sizeof things);
    for (int row = 0; row < MAP_SIDE; row++)
        for (int column = 0; column < MAP_SIDE; column++) {
            int kind = deck_tile(THING_LAYER, column, row) - FIRST_THING_TILE;
            if (kind == START)
                start = middle_of_cell(column, row);
            else if (kind > START && kind <= WARDEN)
                things_add(kind, middle_of_cell(column, row));
        }
    return start;
}

int things_count(Kind first, Kind last) {
    int count = 0;
    EACH_THING(thing) { count += thing->kind >= first && thing->kind <= last; }
    return count;
}

static bool overlap(Vector a, Vector b, int reach) {
    return abs(a.x - b.x) < reach && abs(a.y - b.y) < reach;
}

/* Only a move that makes a new overlap is stopped, so a body is never in its own way. */
static bool bumps(Vector from, Vector to, Vector other) {
    return overlap(to, other, 2 * BODY_RADIUS) && !overlap(from, other, 2 * BODY_RADIUS);
}

static bool try_move(Vector *place, Vector step) {
    Vector to = plus(*place, step);
    if (!deck_has_room(to, BODY_RADIUS) || bumps(*place, to, player.place))
        return false;
    EACH_THING(thing) {
        bool is_bulky = thing->health || thing->kind == TANK || thing->kind == CRATES;
        if (is_bulky && bumps(*place, to, thing->place))
            return false;
    }
    *place = to;
    return true;
}

void things_slide(Vector *place, Vector step) {
    if (!try_move(place, step) && !try_move(place, (Vector){step.x, 0}))
        try_move(place, (Vector){0, step.y});
}

static void burst_barrel(Vector place) {
    EACH_THING(thing) {
        if (thing->health && rough_distance(thing->place, place) < BARREL_REACH &&
            deck_is_clear_between(place, thing->place))
            things_hurt(thing, BARREL_DAMAGE);
    }
    if (rough_distance(player.place, place) < BARREL_REACH &&
        deck_is_clear_between(place, player.place))
        player_hurt(3 * BARREL_DAMAGE);
}

void things_hurt(Thing *thing, int damage) {
    thing->awake = true;
    thing->flash = FLASH_TIME;
    thing->health = greatest(thing->health - damage, 0);
    if (thing->health)
        return;
    Kind kind = thing->kind;
    *thing = (Thing){.kind = BLAST, .frame = BLAST, .place = thing->place};
    sound_from(thing->place, BLAST_CHANNEL, &blast_wav);
    if (kind == BARREL)
        burst_barrel(thing->place);
    else if (kind == DIVER || kind == WARDEN)
        things_add(kind == WARDEN ? BLUE_KEY : CELLS, thing->place);
}

static void fly(Thing *bolt) {
    bolt->place = plus(bolt->place, bolt->velocity);
    bool hits = overlap(bolt->place, player.place, BODY_RADIUS);
    if (hits)
        player_hurt(BOLT_DAMAGE);
    if (hits || is_solid(cell_at(bolt->place)))
        bolt->kind = START;
}

void things_update(void) {
    EACH_THING(thing) {
        if (thing->flash)
            thing->flash--;
        if (is_enemy(thing)) {
            enemy_update(thing);
        } else if (thing->kind == BOLT) {
            fly(thing);
        } else if (thing->kind == BLAST) {
            thing->kind = ++thing->timer < 3 * BLAST_FRAME_TIME ? BLAST : WRECK;
            thing->frame = BLAST + thing->timer / BLAST_FRAME_TIME;
        } else if (thing->kind == SPARK) {
            thing->kind = ++thing->timer < SPARK_TIME ? SPARK : START;
        } else if (thing->kind <= PEARL && overlap(thing->place, player.place, CELL * 5 / 8) &&
                   player_take(thing->kind)) {
            thing->kind = START;
        }
    }
}
