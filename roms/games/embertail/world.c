#include "world.h"
#include "assets.h"
#include <assert.h>

/* Actors further than this from the middle of the action are off the screen, and wait. */
enum { AWAKE_RANGE = WIDTH / 2 + 60 };

World world;

/* The OBJECT_ names come from the classes of the objects in the maps. */
static const Role *const roles[OBJECT_KINDS] = {
    [OBJECT_BEETLE] = &beetle_role,   [OBJECT_BURR] = &burr_role,
    [OBJECT_FROG] = &frog_role,       [OBJECT_BAT] = &bat_role,
    [OBJECT_EMBER] = &ember_role,     [OBJECT_HEART] = &heart_role,
    [OBJECT_RAFT] = &raft_role,       [OBJECT_TOADSTOOL] = &toadstool_role,
    [OBJECT_LANTERN] = &lantern_role, [OBJECT_BEACON] = &beacon_role,
};

static Point feet_of(const MapObject *object) {
    return (Point){object->x + object->width / 2, object->y + object->height};
}

static void add_actor(const MapObject *object) {
    const Role *role = roles[object->kind];
    assert(role && world.actor_count < MOST_ACTORS);
    Point feet = feet_of(object);
    world.actors[world.actor_count++] = (Actor){
        .body = {.x = feet.x, .y = feet.y, .reach = role->reach, .height = role->height},
        .role = role,
        .object = object,
        .period = property_number(object->properties, "frames", 240),
        .facing = role->facing,
    };
    world.embers_in_level += role == &ember_role;
}

void world_start(const Level *level, const TileMap *ground) {
    world = (World){.level = level, .ground = ground};
    for (int i = 0; i < level->object_count; i++) {
        if (level->objects[i].kind == OBJECT_START)
            world.checkpoint = feet_of(&level->objects[i]);
        else
            add_actor(&level->objects[i]);
    }
    hero_place(&world.hero, world.checkpoint);
}

static int middle_of_action(void) {
    return clamp(world.hero.body.x, WIDTH / 2, world_width() - WIDTH / 2);
}

/* One unsigned comparison tests both ends of the range. */
static bool is_awake(const Actor *actor, int middle) {
    return (unsigned)(actor->body.x - middle + AWAKE_RANGE) < 2 * AWAKE_RANGE && actor->role;
}

void world_step(Controls controls) {
    world.ticks++;
    hero_move(&world.hero, controls);
    int middle = middle_of_action();
    for (Actor *actor = world.actors, *end = actor + world.actor_count; actor < end; actor++) {
        if (!is_awake(actor, middle))
            continue;
        const Role *role = actor->role;
        role->act(actor);
        if (role->touch && world.hero.hearts && bodies_touch(&actor->body, &world.hero.body))
            role->touch(actor);
    }
}

void follow_line(Actor *actor) {
    const MapObject *object = actor->object;
    assert(object->point_count == 2);
    Point end = object->points[1];
    int angle = (uint32_t)(world.ticks % actor->period) * 256 / actor->period;
    actor->body.x = object->x + (end.x - cosine(angle, end.x)) / 2;
    actor->body.y = object->y + (end.y - cosine(angle, end.y)) / 2;
}

void draw_standing(const Image *image, int frame, const Body *body, int facing) {
    draw_image(image, frame, body->x - image->width / 2, body->y - image->height + 1,
               facing < 0 ? DRAW_FLIP_X : 0);
}

void world_draw(void) {
    int middle = middle_of_action();
    for (const Actor *actor = world.actors, *end = actor + world.actor_count; actor < end; actor++)
        if (is_awake(actor, middle))
            draw_standing(actor->role->image, actor->frame, &actor->body, actor->facing);
    hero_draw(&world.hero);
}
