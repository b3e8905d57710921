#include "view.h"
#include "world.h"

enum {
    MOST_LEAD = 32,     /* the camera looks this far ahead of a running fox */
    STANDING_ROW = 136, /* where on the screen it keeps the ground that the fox stands on */
    HIGHEST_ROW = 52,   /* a jump does not move it, unless the fox's feet would pass these */
    LOWEST_ROW = 152,
};

static Point camera;
static int lead, footing;

static void move_camera(int y) {
    camera.x = clamp(world.hero.body.x + lead - WIDTH / 2, 0, world_width() - WIDTH);
    camera.y = clamp(y, 0, world_height() - HEIGHT);
}

void view_reset(void) {
    lead = 0;
    footing = world.hero.body.y;
    move_camera(footing - STANDING_ROW);
}

void view_follow(void) {
    const Body *fox = &world.hero.body;
    if (!world.hero.hearts)
        return;
    lead = clamp(lead + fox->dx / SPEED(1.5), -MOST_LEAD, MOST_LEAD);
    if (fox->grounded || fox->y > footing)
        footing = fox->y;
    int eased = camera.y + (footing - STANDING_ROW - camera.y) / 8;
    move_camera(clamp(eased, fox->y - LOWEST_ROW, fox->y - HIGHEST_ROW));
}

/* The maps hold the scenery too, as image layers, each with its parallax. The last layer is the
 * water: it goes in front of the actors, and flows. */
void view_draw(const Weather *weather) {
    const Level *level = world.level;
    draw_camera(camera.x, camera.y);
    for (int i = 0; i < level->layer_count - 1; i++)
        draw_layer(&level->layers[i]);
    world_draw();
    effects_draw();

    Layer water = level->layers[level->layer_count - 1];
    water.x -= frame_count() / 4 % water.image->width;
    water.y += sine(world.ticks * 2, 2);
    draw_layer(&water);

    draw_camera(0, 0);
    weather_draw(weather, camera);
}
