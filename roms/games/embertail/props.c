/* What helps the fox: pickups, toadstools, rafts, lanterns and the beacon. */
#include "assets.h"
#include "effects.h"
#include "world.h"
#include <stdlib.h>

enum { TOADSTOOL_THROW = SPEED(7.6) };
enum { TOADSTOOL_STILL, TOADSTOOL_SQUASHED, TOADSTOOL_STRETCHED };

static void pick_up(Actor *pickup, const char *sound) {
    effect_add(&sparkle_png, pickup->body.x, pickup->body.y - 7);
    effect_play(EFFECT_VOICE, sound);
    pickup->role = NULL;
}

/* Its place is mixed in, so that neighbours do not flicker in step. */
static void flicker(Actor *ember) {
    ember->frame = (world.ticks + ember->body.x) / 4 % EMBER_PNG_FRAMES;
}

static void take_ember(Actor *ember) {
    world.embers++;
    pick_up(ember, ember_mml);
}

static void bob(Actor *heart) {
    heart->body.y = heart->object->y + heart->object->height + sine(world.ticks * 4, 3);
}

static void take_heart(Actor *heart) {
    world.hero.hearts = MOST_HEARTS;
    pick_up(heart, heart_mml);
}

static void wobble(Actor *toadstool) {
    toadstool->timer -= toadstool->timer > 0;
    toadstool->frame = !toadstool->timer      ? TOADSTOOL_STILL
                       : toadstool->timer & 4 ? TOADSTOOL_SQUASHED
                                              : TOADSTOOL_STRETCHED;
}

static void throw_up(Actor *toadstool) {
    if (world.hero.body.dy <= 0)
        return;
    toadstool->timer = 16;
    hero_bounce(&world.hero, TOADSTOOL_THROW);
    effect_play(EFFECT_VOICE, spring_mml);
}

/* The fox has already moved, and has sunk into the deck if it is aboard. */
static void ferry(Actor *raft) {
    Body *deck = &raft->body, *fox = &world.hero.body;
    int old_x = deck->x, old_top = deck->y - deck->height;
    follow_line(raft);
    int top = deck->y - deck->height;
    bool over_deck = abs(fox->x - old_x) < deck->reach + fox->reach;
    bool lands = world.hero.last_y <= old_top && (fox->y >= old_top || fox->y >= top);
    if (over_deck && lands && fox->dy >= 0 && !fox->grounded && world.hero.hearts) {
        fox->x += deck->x - old_x;
        fox->y = top;
        fox->dy = 0;
        fox->grounded = true;
    }
}

/* A lantern's timer is 1 once it is lit. Frame 0 shows it cold. */
static void glow(Actor *lantern) { lantern->frame = lantern->timer ? 1 + world.ticks / 16 % 2 : 0; }

static void light_lantern(Actor *lantern) {
    world.checkpoint = (Point){lantern->body.x, lantern->body.y};
    if (lantern->timer)
        return;
    lantern->timer = 1;
    effect_add(&sparkle_png, lantern->body.x + 4, lantern->body.y - 24);
    sound_play(1, &bell_wav, 100, false);
}

static void blaze(Actor *beacon) {
    beacon->frame = world.won ? 1 + world.ticks / 4 % (BEACON_PNG_FRAMES - 1) : 0;
    if (world.won && world.ticks % 8 == 0)
        effect_add(&sparkle_png, beacon->body.x + random_between(-28, 28),
                   beacon->body.y - random_between(40, 90));
}

static void light_beacon(Actor *beacon) {
    (void)beacon;
    if (!world.won)
        sound_play(1, &blaze_wav, 150, false);
    world.won = true;
}

/* A lantern and the beacon are taller than they look, so that no jump can miss them. */
const Role lantern_role = {&lantern_png, 10, 96, 1, glow, light_lantern};
const Role beacon_role = {&beacon_png, 28, 160, 1, blaze, light_beacon};
const Role ember_role = {&ember_png, 7, 16, 1, flicker, take_ember};
const Role heart_role = {&heart_png, 7, 12, 1, bob, take_heart};
const Role toadstool_role = {&toadstool_png, 9, 13, 1, wobble, throw_up};
const Role raft_role = {&raft_png, 23, RAFT_PNG_HEIGHT - 2, 1, ferry, NULL};
