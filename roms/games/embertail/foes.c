/* What hurts the fox. All but the burr can be jumped on. */
#include "assets.h"
#include "effects.h"
#include "world.h"

enum { STOMP_BOUNCE = SPEED(4.5), FLAT_BEETLE = 4, FROG_REST = 70 };
enum { FROG_SITS, FROG_PUFFS, FROG_LEAPS };

static void vanish(Actor *foe) {
    effect_add(&puff_png, foe->body.x, foe->body.y - 6);
    foe->role = NULL;
}

static void sting(Actor *foe) { hero_hurt(&world.hero, foe->body.x); }

/* A fox whose feet were above the foe's middle a frame ago wins. Any other is hurt. */
static bool is_stomped(Actor *foe) {
    if (world.hero.last_y > foe->body.y - foe->body.height / 2) {
        sting(foe);
        return false;
    }
    hero_bounce(&world.hero, STOMP_BOUNCE);
    effect_play(EFFECT_VOICE, stomp_mml);
    return true;
}

static void pop_or_sting(Actor *foe) {
    if (is_stomped(foe))
        vanish(foe);
}

static bool is_safe_ground(int x, int y) {
    return flags_at(x, y) & (TILE_SOLID | TILE_LEDGE) && !flags_at(x, y - 1);
}

/* Walks to and fro, turning at walls, edges and spikes. */
static void patrol(Actor *foe, int speed) {
    Body *body = &foe->body;
    body->dx = foe->facing * speed;
    body_move(body, GRAVITY);
    if (!is_safe_ground(body->x + foe->facing * (body->reach + 1), body->y))
        foe->facing = -foe->facing;
}

static void lie_flat(Actor *beetle) {
    if (--beetle->timer == 0)
        vanish(beetle);
}

static const Role flat_beetle_role = {.image = &beetle_png, .act = lie_flat};

static void crawl(Actor *beetle) {
    patrol(beetle, SPEED(0.5));
    beetle->frame = world.ticks / 8 % 4;
}

static void flatten_or_sting(Actor *beetle) {
    if (is_stomped(beetle)) {
        beetle->role = &flat_beetle_role;
        beetle->frame = FLAT_BEETLE;
        beetle->timer = 24;
    }
}

static void roll(Actor *burr) {
    patrol(burr, SPEED(0.875));
    burr->frame = world.ticks / 4 % BURR_PNG_FRAMES;
}

/* Rests, then leaps at the fox: or straight up, if there is nothing to land on. */
static void hop(Actor *frog) {
    Body *body = &frog->body;
    if (body->grounded) {
        body->dx = 0;
        frog->facing = world.hero.body.x < body->x ? -1 : 1;
        if (++frog->timer == FROG_REST) {
            frog->timer = 0;
            body->dy = -SPEED(4);
            if (is_safe_ground(body->x + frog->facing * 36, body->y))
                body->dx = frog->facing * SPEED(1);
        }
    }
    body_move(body, GRAVITY);
    frog->frame = !body->grounded ? FROG_LEAPS : frog->timer & 16 ? FROG_PUFFS : FROG_SITS;
}

static void flit(Actor *bat) {
    follow_line(bat);
    bat->frame = world.ticks / 4 % BAT_PNG_FRAMES;
}

const Role beetle_role = {&beetle_png, 7, 11, -1, crawl, flatten_or_sting};
const Role burr_role = {&burr_png, 6, 14, -1, roll, sting};
const Role frog_role = {&frog_png, 6, 12, -1, hop, pop_or_sting};
const Role bat_role = {&bat_png, 7, 14, 1, flit, pop_or_sting};
