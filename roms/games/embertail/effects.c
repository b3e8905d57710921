#include "effects.h"
#include "world.h"

enum { EFFECTS = 8, FRAME_TIME = 4, EFFECT_TIME = 4 * FRAME_TIME, SPECKS = 32 };

typedef struct {
    const Image *image;
    int x, y;
    unsigned time_left;
} Effect;

static Effect effects[EFFECTS];

/* The newest takes the place of the oldest, so there is always room. */
void effect_add(const Image *image, int x, int y) {
    static unsigned next;
    effects[next++ % EFFECTS] =
        (Effect){image, x - image->width / 2, y - image->height / 2, EFFECT_TIME};
}

void effects_draw(void) {
    for (Effect *effect = effects; effect < effects + EFFECTS; effect++)
        if (effect->time_left) {
            unsigned age = EFFECT_TIME - effect->time_left--;
            draw_image(effect->image, age / FRAME_TIME, effect->x, effect->y, 0);
        }
}

/* A speck has no state: its place follows from its number and the wind so far. The specks wrap
 * round a field of 512 by 256, which needs no division. Odd ones are nearer: larger and faster. */
void weather_draw(const Weather *weather, Point view) {
    static unsigned wind_x, wind_y;
    wind_x += weather->dx;
    wind_y += weather->dy;
    for (unsigned i = 0; i < SPECKS; i++) {
        unsigned size = 1 + i % 2;
        unsigned x = (i * 197 + wind_x * size / 16 - view.x * (size + 1) / 2) % 512;
        unsigned y = (i * i * 29 + wind_y * size / 16 - view.y) % 256;
        if (x < WIDTH && y < HEIGHT)
            fill_rect(x, y, size, size, weather->colour);
    }
}
