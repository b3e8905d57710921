/* The promises that make the fox pleasant to steer, checked on the first stage. */
#include "../body.c"
#include "../effects.c"
#include "../foes.c"
#include "../hero.c"
#include "../props.c"
#include "../world.c"

static const Controls idle, rightwards = {.run = 1}, hold = {.jump_held = true};
static const Controls press = {.jump_pressed = true, .jump_held = true};
static Body *const fox = &world.hero.body;

/* In Fernwood, `height` tiles above the bottom of the map. */
static void stand_at(int column, int height) {
    world_start(&wood_tmx, &wood_tmx_ground);
    hero_place(&world.hero, (Point){column * TILE, world_height() - height * TILE});
}

static void steps(int count, Controls controls) {
    while (count--)
        world_step(controls);
}

static int jump_height(int frames_held) {
    stand_at(4, 3);
    int ground = fox->y;
    for (world_step(press); fox->dy < 0; frames_held--)
        world_step(frames_held > 0 ? hold : idle);
    return ground - fox->y;
}

static bool jumps_after_leaving_an_edge(int frames) {
    stand_at(34, 6);
    while (fox->grounded)
        world_step(rightwards);
    steps(frames, rightwards);
    world_step(press);
    return fox->dy < 0;
}

static bool jumps_if_pressed_above_the_ground(int pixels) {
    stand_at(4, 8);
    fox->grounded = false;
    while (fox->y < world_height() - 3 * TILE - pixels)
        world_step(idle);
    world_step(press);
    while (!fox->grounded)
        world_step(hold);
    world_step(hold);
    return fox->dy < 0;
}

static void check_ledge(void) {
    stand_at(16, 3);
    int ground = fox->y;
    world_step(press);
    steps(60, hold);
    assert(fox->grounded && fox->y == ground - 3 * TILE);
    world_step((Controls){.jump_pressed = true, .down = true});
    steps(60, idle);
    assert(fox->grounded && fox->y == ground);
}

static void check_lantern_and_spikes(void) {
    stand_at(77, 3);
    world_step(idle);
    assert(world.checkpoint.x / TILE == 77);
    stand_at(104, 3);
    steps(2, idle);
    assert(world.hero.hearts == MOST_HEARTS - 1);
}

int main(void) {
    assert(jump_height(60) > 3 * TILE && jump_height(60) < 4 * TILE);
    assert(jump_height(0) < 2 * TILE);
    assert(jumps_after_leaving_an_edge(3) && !jumps_after_leaving_an_edge(8));
    assert(jumps_if_pressed_above_the_ground(16) && !jumps_if_pressed_above_the_ground(60));
    check_ledge();
    check_lantern_and_spikes();
}
