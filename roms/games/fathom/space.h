/* Places and directions. x runs east and y south. */
#pragma once
#include <sd8516.h>

/* A cell of the map is 1,024 units wide and as high, so 32 cells just fit an int. */
enum { CELL = 1024, MAP_SIDE = 32 };

typedef struct {
    int x, y;
} Vector;

/* A full turn is 65,536, clockwise from the east, so angles wrap by themselves. */
typedef uint16_t Angle;
enum { QUARTER_TURN = 0x4000 };

static inline int least(int a, int b) { return a < b ? a : b; }
static inline int greatest(int a, int b) { return a > b ? a : b; }
static inline Vector plus(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y}; }
static inline Vector minus(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y}; }

static inline Vector middle_of_cell(int column, int row) {
    return (Vector){column * CELL + CELL / 2, row * CELL + CELL / 2};
}

/* Directions are vectors of this length. */
enum { UNIT = 4096 };

Vector vector_at(Angle angle, int length);
Angle angle_between(Vector from, Vector to);
/* Within 7% of the truth, with no square root. */
int rough_distance(Vector a, Vector b);
/* Turns `offset` so that y is how far it lies along `direction`, and x how far to the right. */
Vector seen_along(Vector offset, Vector direction);
