#include "thing.h"

void add_thing(Thing *slots, int count, Thing thing) {
    for (Thing *slot = slots; count--; slot++)
        if (!slot->life) {
            *slot = thing;
            return;
        }
}

void draw_thing(const Thing *thing, const Image *image, int frame) {
    draw_image(image, frame, (thing->x >> 4) - (image->width >> 1),
               (thing->y >> 4) - (image->height >> 1), 0);
}
