#include "check.h"

static long corner(int rows, int columns, long grid[rows][columns]) { return grid[rows - 1][columns - 1]; }

static void spoil(void *bytes) { *(char *)bytes = 0; }

static void members(int n)
{
    union { char small[n]; long large[n]; char fixed[7]; } either;
    struct { char head[n]; _Alignas(4) char tail; } aligned;
    assert(sizeof either == 12 && sizeof aligned == 8 && &aligned.tail - aligned.head == 4);

    /* Each value is given back once it has been used. */
    struct text { char letters[n * 1000]; } kept;
    for (int round = 0; round < 1000; round++) {
        kept = ({ struct text made __attribute__((cleanup(spoil))); made.letters[0] = 7; made; });
        if (({ struct text made; made.letters[9] = 8; made; }).letters[9] != 8)
            kept.letters[0] = 0;
        assert(kept.letters[0] == 7);
    }
}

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

    members(OPAQUE(3));
}
