#include "check.h"
#include <string.h>

struct inner { int a[2]; char text[3]; };
struct outer { struct inner in[2]; long last; };
union either { char small; long large; };

#define ELIDED { 1, 2, "abc", 3, 4, { 'd' }, 5 }
#define DESIGNATED { .in[1].a[1] = 1, "e", 2, .in[0] = { { 9, 9 } }, .in[0] = { .a[1] = 3 } }
#define RANGES { [2 ... 4] = 7, 8, [3] = 1 }
#define SWITCHED { .large = -1, .small = 1 }
#define TABLE { 1, 2, 3, 4, 5, 6, 7, 8, 9 }

#define CHECK_ALL(storage) { \
    storage struct outer elided = ELIDED, designated = DESIGNATED; \
    storage int ranges[] = RANGES, table[12] = TABLE, empty[2] = {}, braced = { 4 }; \
    storage union either switched = SWITCHED; \
    storage char padded[6] = { "hi" }; \
    assert(elided.in[0].text[2] == 'c' && elided.in[1].a[0] == 3 && elided.in[1].text[1] == 0 && elided.last == 5); \
    assert(designated.in[1].a[1] == 1 && designated.in[1].text[0] == 'e' && designated.last == 2); \
    assert(designated.in[0].a[0] == 0 && designated.in[0].a[1] == 3); \
    assert(sizeof ranges == 12 && !memcmp(ranges, (int[]){ 0, 0, 7, 1, 7, 8 }, 12)); \
    assert(table[8] == 9 && table[11] == 0 && empty[1] == 0 && braced == 4); \
    assert(switched.large == 1 && padded[5] == 0); \
}

#define TEN 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
#define HUNDRED TEN, TEN, TEN, TEN, TEN, TEN, TEN, TEN, TEN, TEN
#define LONG_LIST { HUNDRED, HUNDRED, HUNDRED, 200, 100 + 1, -1, HUNDRED, }
static const unsigned char long_bytes[] = LONG_LIST;
static const struct { char bytes[2]; float real; } long_records[] = LONG_LIST;
static_assert(sizeof long_bytes == 403 && long_bytes[300] == 200 && long_bytes[301] == 101 && long_bytes[402] == 9);
static_assert(long_records[99].real == 9 && long_records[100].real == -1 && long_records[134].bytes[0] == 9);

static int cells[4];
static const struct inner original = { { 5, 6 }, "q" };
static struct inner copy = original;
static struct { int *cell; const char *text; long number; int *literal; int (*function)(void); } addresses;
static int answer(void) { return 42; }
static __typeof__(addresses) addresses = { &cells[3] - 1, "hello" + 1, (long)cells + 2, (int[]){ 7, 8 }, answer };
static long distance = (&cells[3] - cells) * (cells != 0);

int main(void)
{
    CHECK_ALL(static)
    CHECK_ALL(auto)

    int calls = 0, once[3] = { [0 ... 2] = ++calls };
    assert(calls == 1 && once[2] == 1 && copy.a[1] == 6 && distance == 3);
    assert(addresses.cell == cells + 2 && *addresses.text == 'e' && addresses.number == (long)&cells[1]);
    assert(addresses.literal[1] == 8 && addresses.function() == 42);

    for (int round = 0; round < 2; round++) {
        int *fresh = (int[2]){ round };
        assert(fresh[0] == round && fresh[1]++ == 0);
    }
}
