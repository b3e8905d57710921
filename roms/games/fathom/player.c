#include "player.h"
#include "deck.h"
#include "hud.h"
#include "ray.h"
#include "sounds.h"
#include "things.h"
#include <stdlib.h>

enum { THRUST = 15, SLOWEST_TURN = 100, FASTEST_TURN = 520, TURN_GAIN = 35 };
enum { MOST_CELLS = 99, CELLS_A_PACK = 12, MEDICINE_HEALTH = 30, FLASH_TIME = 5 };
/* An empty gun charges itself a little, so no deck can become impossible. */
enum { TRICKLE_CELLS = 4, TRICKLE_TIME = 50 };

Player player;

void player_arrive(Vector place) {
    player = (Player){.place = place,
                      .angle = 3u * QUARTER_TURN,
                      .health = player.health,
                      .cells = player.cells,
                      .pearls = player.pearls,
                      .reload = RELOAD_TIME - FLASH_TIME};
}

void player_hurt(int damage) {
    player.health = greatest(player.health - damage, 0);
    player.pain = 12;
    effect_play(EFFECT_VOICE, pain_mml);
}

bool player_take(Kind kind) {
    if ((kind == MEDICINE && player.health == FULL_HEALTH) ||
        (kind == CELLS && player.cells == MOST_CELLS))
        return false;
    if (kind == MEDICINE) {
        player.health = least(player.health + MEDICINE_HEALTH, FULL_HEALTH);
        hud_say("First aid");
    } else if (kind == CELLS) {
        player.cells = least(player.cells + CELLS_A_PACK, MOST_CELLS);
        hud_say("Power cells");
    } else if (kind == PEARL) {
        player.pearls++;
        hud_say("A pearl!");
    } else {
        player.keys |= kind == RED_KEY ? HAS_RED_KEY : HAS_BLUE_KEY;
        hud_say(kind == RED_KEY ? "The red key" : "The blue key");
    }
    player.gleam = 8;
    effect_play(EFFECT_VOICE, kind <= CELLS ? supplies_mml : treasure_mml);
    return true;
}

bool player_is_firing(void) { return player.reload > RELOAD_TIME - FLASH_TIME; }

/* The shot arrives at once, at the nearest thing in line or else at the wall. From close by it
 * does double damage. */
static void fire(void) {
    Vector direction = vector_at(player.angle, UNIT);
    int range = 16 * CELL;
    Thing *target = NULL;
    EACH_THING(thing) {
        if (!thing->health || rough_distance(thing->place, player.place) > range + CELL)
            continue;
        Vector seen = seen_along(minus(thing->place, player.place), direction);
        if (seen.y > 0 && seen.y < range && abs(seen.x) < BODY_RADIUS + seen.y / 32 &&
            deck_is_clear_between(thing->place, player.place)) {
            target = thing;
            range = seen.y;
        }
    }
    if (target)
        things_hurt(target, range < 2 * CELL ? 2 : 1);
    range = least(range, ray_cast(player.place, direction).depth);
    things_add(SPARK, plus(player.place, vector_at(player.angle, range - range / 8)));
    player.cells--;
    player.reload = RELOAD_TIME;
    sound_from(player.place, GUN_CHANNEL, &zap_wav);
}

static int axis(unsigned held, unsigned less, unsigned more) {
    return !!(held & more) - !!(held & less);
}

static void move(void) {
    /* The second pad is W, A, S and D on the keyboard. */
    unsigned pad = VC3_PAD0, second = VC3_PAD1;
    int ahead = axis(pad | second, PAD_DOWN, PAD_UP), turn = axis(pad, PAD_LEFT, PAD_RIGHT);
    int aside = axis(pad, PAD_L, PAD_R) + axis(second, PAD_LEFT, PAD_RIGHT);
    if (pad & PAD_B) {
        aside = turn;
        turn = 0;
    }
    /* Turning starts slowly, so that a tap can aim. */
    player.turning = turn ? least(player.turning + TURN_GAIN, FASTEST_TURN) : SLOWEST_TURN;
    player.angle += turn * player.turning;

    Vector push = {0, 0};
    if (ahead || aside)
        push = vector_at(player.angle + ((Angle)angle_of(ahead, aside) << 8), THRUST);
    player.velocity = plus(push, (Vector){player.velocity.x * 3 / 4, player.velocity.y * 3 / 4});
    things_slide(&player.place, player.velocity);
    player.stride += rough_distance(player.velocity, (Vector){0, 0}) / 12;
}

void player_update(void) {
    player.frames++;
    player.pain = greatest(player.pain - 1, 0);
    player.gleam = greatest(player.gleam - 1, 0);
    player.reload = greatest(player.reload - 1, 0);
    move();

    int wanting = deck_open_doors(player.place, player.keys);
    if (wanting)
        hud_say(wanting == HAS_RED_KEY ? "This needs the red key" : "This needs the blue key");
    player.in_lift = cell_at(plus(player.place, vector_at(player.angle, CELL / 2)))->wall == LIFT;

    if (player.cells < TRICKLE_CELLS && player.frames % TRICKLE_TIME == 0)
        player.cells++;
    if (button_held(0, PAD_A) && player.cells && !player.reload)
        fire();
}
