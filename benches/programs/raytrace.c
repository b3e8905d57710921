/* Software float, and small structs by value: shiny spheres over a chequered floor. */
#include <math.h>

#include "bench.h"

enum { WIDTH = 32, HEIGHT = 20, SPHERES = 5 };

typedef struct {
    float x, y, z;
} vector;

static struct sphere {
    vector centre;
    float radius, shine;
} spheres[SPHERES];

static vector plus(vector a, vector b) { return (vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static vector minus(vector a, vector b) { return (vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static vector times(vector a, float k) { return (vector){a.x * k, a.y * k, a.z * k}; }
static float dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static vector unit(vector a) { return times(a, 1 / sqrtf(dot(a, a))); }

static const struct sphere *nearest_hit(vector from, vector direction, float *nearest)
{
    const struct sphere *hit = NULL;
    *nearest = 1000;
    for (const struct sphere *sphere = spheres; sphere < spheres + SPHERES; sphere++) {
        vector offset = minus(sphere->centre, from);
        float along = dot(offset, direction);
        float inside = sphere->radius * sphere->radius - dot(offset, offset) + along * along;
        if (inside < 0)
            continue;
        float distance = along - sqrtf(inside);
        if (distance > 0.01f && distance < *nearest) {
            *nearest = distance;
            hit = sphere;
        }
    }
    return hit;
}

static float lighting(vector point, vector normal)
{
    const vector sun = {0.48f, 0.8f, -0.36f};
    float distance, facing = dot(normal, sun);
    return facing <= 0 || nearest_hit(point, sun, &distance) ? 0.1f : 0.1f + 0.9f * facing;
}

static float trace(vector from, vector direction, int bounces)
{
    float distance;
    const struct sphere *hit = nearest_hit(from, direction, &distance);
    if (hit) {
        vector point = plus(from, times(direction, distance));
        vector normal = unit(minus(point, hit->centre));
        float light = lighting(point, normal) * (1 - hit->shine);
        if (bounces > 0) {
            vector reflected = minus(direction, times(normal, 2 * dot(direction, normal)));
            light += hit->shine * trace(point, reflected, bounces - 1);
        }
        return light;
    }
    if (direction.y > -0.02f)
        return 0.3f + 0.5f * direction.y;
    vector point = plus(from, times(direction, -from.y / direction.y));
    long square = (long)(point.x + 1000) + (long)(point.z + 1000);
    return lighting(point, (vector){0, 1, 0}) * (square % 2 ? 0.9f : 0.4f);
}

int main(void)
{
    for (int round = 0; round < ROUNDS(150); round++) {
        for (int i = 0; i < SPHERES; i++) {
            spheres[i].radius = 0.5f + random_below(60) / 100.0f;
            spheres[i].centre = (vector){(i - 2) * 1.7f, spheres[i].radius, 4 + random_below(30) / 10.0f};
            spheres[i].shine = random_below(80) / 100.0f;
        }
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                vector direction = unit((vector){x - WIDTH / 2, HEIGHT / 3 - y, HEIGHT});
                check((int)(255 * trace((vector){0, 1.5f, 0}, direction, 3)));
            }
        }
    }
    return report("raytrace");
}
