#include "space.h"
#include <stdlib.h>

/* The library's 256 angles are five pixels apart on the screen, so this goes between them. */
static int fine_sine(Angle angle, int length) {
    int below = sine(angle >> 8, length), above = sine((angle >> 8) + 1, length);
    return below + (long)(above - below) * (angle & 255) / 256;
}

Vector vector_at(Angle angle, int length) {
    return (Vector){fine_sine(angle + QUARTER_TURN, length), fine_sine(angle, length)};
}

Angle angle_between(Vector from, Vector to) {
    return (Angle)angle_of(to.x - from.x, to.y - from.y) << 8;
}

int rough_distance(Vector a, Vector b) {
    int across = abs(a.x - b.x), down = abs(a.y - b.y);
    long distance = (long)greatest(across, down) + least(across, down) / 8 * 3;
    return distance < INT16_MAX ? distance : INT16_MAX;
}

Vector seen_along(Vector offset, Vector direction) {
    return (Vector){((long)offset.y * direction.x - (long)offset.x * direction.y) / UNIT,
                    ((long)offset.x * direction.x + (long)offset.y * direction.y) / UNIT};
}
