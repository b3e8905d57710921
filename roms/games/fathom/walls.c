/* One ray, and one strip of wall, for each column of the screen. */
#include "light.h"
#include "ray.h"
#include "view.h"

/* Places in a texture have ten bits after the point. */
enum { FRACTION = 10, NEAREST = CELL / 16 };

static void draw_strip(uint8_t *lower, int reach, const TexelPair *texels, unsigned step,
                       const uint8_t *shade) {
    uint8_t *upper = lower - VIEW_WIDTH;
    for (unsigned v = step / 2; reach; reach--, v += step) {
        const TexelPair *pair = &texels[v >> FRACTION];
        *upper = shade[pair->upper];
        *lower = shade[pair->lower];
        upper -= VIEW_WIDTH;
        lower += VIEW_WIDTH;
    }
}

void walls_draw(void) {
    /* The rays end on a straight line, not an arc, so a ray's depth needs no correction. */
    Fixed step_x = -view.direction.y * 65536L / FOCAL_LENGTH;
    Fixed step_y = view.direction.x * 65536L / FOCAL_LENGTH;
    Fixed ray_x = view.direction.x * 65536L - step_x * (VIEW_WIDTH / 2);
    Fixed ray_y = view.direction.y * 65536L - step_y * (VIEW_WIDTH / 2);

    for (int x = 0; x < VIEW_WIDTH; x++, ray_x += step_x, ray_y += step_y) {
        Hit hit = ray_cast(view.eye, (Vector){fixed_to_int(ray_x), fixed_to_int(ray_y)});
        unsigned step = (long)greatest(hit.depth, NEAREST) * TEXELS / FOCAL_LENGTH;
        int reach = least((((unsigned)TEXELS / 2 << FRACTION) + step / 2 - 1) / step, HORIZON);
        int light = light_at(hit.place);
        /* A little difference between the faces makes corners stand out. */
        if (hit.faces_sideways)
            light -= light / 6;
        draw_strip(view.pixels + HORIZON * VIEW_WIDTH + x, reach,
                   wall_columns[hit.texture][hit.column], step, view_shade(light, hit.depth));
        view.wall_depth[x] = hit.depth;
        view.wall_reach[x] = reach;
    }
}
