#include "check.h"

static long corner(int rows, int columns, long grid[rows][columns]) { return grid[rows - 1][columns - 1]; }

int main(void)
{
    int n = OPAQUE(3);
    typedef long row[n++];
    row grid[n];
    n = 100;
    assert(sizeof(row) == 12 && sizeof grid == 48 && &grid[3] - grid == 3);
    grid[3][2] = 77;
    assert(corner(4, 3, grid) == 77);
    row *cursor = grid;
    cursor += 3;
    assert((*cursor)[2] == 77 && sizeof(char[n++]) == 100 && n == 101);

    /* Each way out gives the stack back: together these are far more than there is. */
    for (int round = 0; round < 300; round++) {
        volatile char block[n * 100];
        block[0] = 1;
        if (round % 2)
            continue;
    }
    int rounds = 0;
again:;
    volatile char block[n * 100];
    block[0] = 1;
    if (++rounds < 300)
        goto again;

    char zeros[n] = {};
    struct { char head[n]; long tail; } sized;
    sized.tail = 5;
    assert(zeros[100] == 0 && sizeof sized == 105 && (char *)&sized.tail - sized.head == 101);

    char *bytes = __builtin_alloca(n);
    bytes[100] = 9;
    assert(bytes[100] == 9 && sized.tail == 5);
}
