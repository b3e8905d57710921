/* How the fox feels to play is all in the numbers at the top. */
#include "assets.h"
#include "effects.h"
#include "world.h"
#include <stdlib.h>

enum {
    RUN_SPEED = SPEED(2),
    GROUND_GRIP = SPEED(0.14), /* the most that its speed changes in a frame */
    AIR_GRIP = SPEED(0.1),
    JUMP_SPEED = SPEED(5.2), /* clears three tiles up, or five across */
    LEDGE_GRACE = 6,         /* frames in which it can still jump after running off an edge */
    JUMP_WISH = 6,           /* frames for which a jump pressed before landing is remembered */
    STUN_TIME = 18,
    SHIELD_TIME = 100,
};

/* The frames of fox.png. */
enum { STAND = 0, BLINK = 4, RUN = 5, RUN_FRAMES = 6, RISE = 11, FALL, OUCH, CHEER };

void hero_place(Hero *hero, Point feet) {
    *hero = (Hero){.body = {.x = feet.x, .y = feet.y, .reach = 5, .height = 20, .grounded = true},
                   .facing = 1,
                   .hearts = MOST_HEARTS};
}

void hero_revive(Hero *hero, Point feet) {
    hero_place(hero, feet);
    hero->shielded = SHIELD_TIME; /* a foe may have wandered there */
}

static void count_down(uint8_t *timer) { *timer -= *timer > 0; }

static void run(Hero *hero, int direction) {
    Body *body = &hero->body;
    int grip = body->grounded ? GROUND_GRIP : AIR_GRIP;
    if (direction * body->dx < 0)
        grip *= 2; /* turning is quicker than setting off */
    body->dx += clamp(direction * RUN_SPEED - body->dx, -grip, grip);
    if (direction)
        hero->facing = direction;
    hero->stride += abs(body->dx) / 16;
}

static void jump(Hero *hero, Controls controls) {
    Body *body = &hero->body;
    if (body->grounded)
        hero->ledge_grace = LEDGE_GRACE;
    if (controls.jump_pressed)
        hero->jump_wish = JUMP_WISH;
    if (!hero->jump_wish || !hero->ledge_grace)
        return;

    hero->jump_wish = hero->ledge_grace = 0;
    unsigned below = flags_at(body->x - body->reach, body->y) |
                     flags_at(body->x + body->reach - 1, body->y);
    if (controls.down && below == TILE_LEDGE) {
        body->y++; /* now below the ledge's top, so it falls through */
    } else {
        hero_bounce(hero, JUMP_SPEED);
        effect_play(EFFECT_VOICE, jump_mml);
    }
}

void hero_move(Hero *hero, Controls controls) {
    Body *body = &hero->body;
    hero->last_y = body->y;
    if (!hero->hearts) { /* it tumbles off the screen, through everything */
        body->dy = clamp(body->dy + GRAVITY, -SPEED(8), SPEED(4));
        body->y += body->dy >> 8;
        return;
    }

    count_down(&hero->ledge_grace);
    count_down(&hero->jump_wish);
    count_down(&hero->stunned);
    count_down(&hero->shielded);
    if (!hero->stunned) {
        run(hero, controls.run);
        jump(hero, controls);
    }

    /* Letting go of the button on the way up makes the jump a short one. */
    bool cut_short = body->dy < 0 && !controls.jump_held && !hero->launched;
    bool falling_fast = body->dy > SPEED(3);
    body_move(body, cut_short ? 3 * GRAVITY : GRAVITY);
    if (body->grounded && falling_fast)
        effect_add(&dust_png, body->x, body->y);

    if (flags_at(body->x, body->y - 9) & flags_at(body->x, body->y - 1) & TILE_SPIKES)
        hero_hurt(hero, body->x + hero->facing);
    if (body->y > world_height() + TILE) {
        hero->hearts = 0;
        effect_play(EFFECT_VOICE, splash_mml);
    }
}

void hero_bounce(Hero *hero, int speed) {
    hero->body.dy = -speed;
    hero->body.grounded = false;
    hero->ledge_grace = 0;
    hero->launched = speed > JUMP_SPEED;
}

void hero_hurt(Hero *hero, int from_x) {
    if (hero->shielded || world.won)
        return;
    hero->hearts--;
    hero->stunned = STUN_TIME;
    hero->shielded = SHIELD_TIME;
    hero->body.dx = hero->body.x < from_x ? -SPEED(1.25) : SPEED(1.25);
    hero_bounce(hero, SPEED(4.5));
    sound_play(0, &yelp_wav, 110, false);
}

static int frame_of(const Hero *hero) {
    const Body *body = &hero->body;
    if (hero->stunned || !hero->hearts)
        return OUCH;
    if (!body->grounded)
        return body->dy < 0 ? RISE : FALL;
    if (abs(body->dx) > SPEED(0.25))
        return RUN + hero->stride / 128 % RUN_FRAMES;
    if (world.won)
        return CHEER + world.ticks / 16 % 2;
    return world.ticks % 256 < 8 ? BLINK : STAND + world.ticks / 8 % 4;
}

void hero_draw(const Hero *hero) {
    if (hero->hearts && !hero->stunned && hero->shielded & 4)
        return; /* it flickers while nothing can hurt it */
    draw_standing(&fox_png, frame_of(hero), &hero->body, hero->facing);
}
