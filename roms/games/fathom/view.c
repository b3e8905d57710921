#include "view.h"
#include "art.h"

enum { THICKEST_GLOOM = 7 };

View view;

const uint8_t *view_shade(int light, int depth) {
    unsigned clarity = greatest(NORMAL_SHADE + 2 - depth / (CELL * 5 / 8), THICKEST_GLOOM);
    return art_shade(least(light * (clarity + view.glare) / (8 * NORMAL_SHADE), BRIGHTEST_SHADE));
}

void view_draw(Vector eye, Angle angle, int glare) {
    view.eye = eye;
    view.direction = vector_at(angle, UNIT);
    view.glare = glare;
    view.pixels = (uint8_t *)VC3_PPU_TARGET;
    walls_draw();
    floors_draw();
    sprites_draw();
}
