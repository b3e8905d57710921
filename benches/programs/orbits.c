/* Software double: planets that pull on each other. Only correctly rounded operations are used. */
#include <math.h>

#include "bench.h"

enum { BODIES = 6 };

struct body {
    double position[3], velocity[3], mass;
};

static struct body bodies[BODIES];

static double distance_between(const struct body *a, const struct body *b, double offset[3])
{
    double square = 0.01;
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = b->position[axis] - a->position[axis];
        square += offset[axis] * offset[axis];
    }
    return sqrt(square);
}

static void step(double time)
{
    for (int i = 0; i < BODIES; i++) {
        for (int j = i + 1; j < BODIES; j++) {
            double offset[3], distance = distance_between(&bodies[i], &bodies[j], offset);
            double pull = time / (distance * distance * distance);
            for (int axis = 0; axis < 3; axis++) {
                bodies[i].velocity[axis] += offset[axis] * pull * bodies[j].mass;
                bodies[j].velocity[axis] -= offset[axis] * pull * bodies[i].mass;
            }
        }
        for (int axis = 0; axis < 3; axis++)
            bodies[i].position[axis] += bodies[i].velocity[axis] * time;
    }
}

int main(void)
{
    bodies[0].mass = 40;
    for (int i = 1; i < BODIES; i++) {
        double radius = 1.5 * i + random_below(100) / 200.0;
        bodies[i].position[0] = radius;
        bodies[i].position[2] = random_below(100) / 500.0;
        bodies[i].velocity[1] = sqrt(bodies[0].mass / radius);
        bodies[i].mass = (1 + random_below(50)) / 1000.0;
    }
    for (int round = 0; round < ROUNDS(500); round++) {
        for (int i = 0; i < 50; i++)
            step(0.005);
        for (int i = 0; i < BODIES; i++)
            check((int32_t)(bodies[i].position[i % 3] * 1e6));
    }
    return report("orbits");
}
