/* Things, as flat pictures that face the eye, from the farthest to the nearest. */
#include "light.h"
#include "things.h"
#include "view.h"

enum { FRACTION = 10, NEAREST = CELL * 2 / 5, FARTHEST = 20 * CELL };

/* Things are a little brighter than their surroundings, so that they stand out. */
enum { EXTRA_LIGHT = 6 * 8 };

typedef struct {
    const Thing *thing;
    Vector seen; /* x to the right, y ahead */
} Billboard;

/* Scales a column of texels into a sprite one pixel wide. `step` is texels to a pixel. */
static void scale_column(Sprite *strip, const SpriteColumn *column, unsigned step,
                         const uint8_t *shade) {
    static uint8_t pixels[VIEW_HEIGHT];
    /* The texture's top is above the horizon by this many whole rows, which may be off screen. */
    int above = ((unsigned)TEXELS / 2 << FRACTION) / step;
    int first = ((unsigned)column->top << FRACTION) / step;
    int end = (((unsigned)column->bottom << FRACTION) - 1) / step + 1;
    first = greatest(first, above - HORIZON);
    end = least(end, above + HORIZON);
    *strip =
        (Sprite){.y = HORIZON - above + first, .width = 1, .height = end - first, .pixels = pixels};
    uint8_t *pixel = pixels;
    for (unsigned v = first * step; first < end; first++, v += step)
        *pixel++ = shade[column->texels[v >> FRACTION]];
}

/* A near thing's columns are several pixels wide. Each is scaled once, and the PPU repeats it. */
static void draw_billboard(const Billboard *board) {
    const Thing *thing = board->thing;
    int depth = board->seen.y, size = (long)FOCAL_LENGTH * CELL / depth;
    int left = VIEW_WIDTH / 2 + (long)board->seen.x * FOCAL_LENGTH / depth - size / 2;
    unsigned step = (long)depth * TEXELS / FOCAL_LENGTH;
    const uint8_t *shade = thing->flash ? art_shade(BRIGHTEST_SHADE)
                                        : view_shade(light_at(thing->place) + EXTRA_LIGHT, depth);
    const SpriteColumn *scaled = NULL;
    Sprite strip;
    for (int x = greatest(left, 0); x < least(left + size, VIEW_WIDTH); x++) {
        const SpriteColumn *column = &sprite_columns[thing->frame][(x - left) * step >> FRACTION];
        if (!column->bottom || view.wall_depth[x] < depth)
            continue;
        if (column != scaled)
            scale_column(&strip, scaled = column, step, shade);
        strip.x = x;
        if (strip.height > 0)
            draw_sprites(&strip, 1);
    }
}

void sprites_draw(void) {
    static Billboard boards[MOST_THINGS];
    int count = 0;
    EACH_THING(thing) {
        if (rough_distance(thing->place, view.eye) > FARTHEST)
            continue;
        Vector seen = seen_along(minus(thing->place, view.eye), view.direction);
        if (seen.y < NEAREST || seen.x > seen.y + CELL / 2 || -seen.x > seen.y + CELL / 2)
            continue;
        int slot = count++;
        for (; slot && boards[slot - 1].seen.y < seen.y; slot--)
            boards[slot] = boards[slot - 1];
        boards[slot] = (Billboard){thing, seen};
    }
    for (int i = 0; i < count; i++)
        draw_billboard(&boards[i]);
}
