#include "check.h"
#include <stddef.h>

typedef struct { int x, y; } point;
struct shape { char kind; union { struct { long w, h; }; point centre; }; char name[]; };
struct spaced { char a; _Alignas(8) char b; };
#pragma pack(push, 2)
struct limited { char a; _Alignas(8) char b; };
#pragma pack(pop)
union number { long whole; float real; };

static_assert(sizeof(struct shape) == 9 && offsetof(struct shape, h) == 5 && offsetof(struct shape, name[2]) == 11);
static_assert(sizeof(struct spaced) == 16 && sizeof(struct limited) == 4);

static struct shape named = { 1, .h = 7, .name = "box" };
static char large[70000];
static _Alignas(256) char page[3];

static point swapped(point p) { p = (point){ p.y, p.x }; return p; }
static point twice(point p) { return p.x ? swapped(swapped(p)) : p; }
static struct text { char letters[4]; } word(void) { return (struct text){ "abc" }; }

typedef struct { point from, to; unsigned turn : 3; char name[5], map[200]; } level;

static level reversed(const level *old) { return (level){ old->to, old->from, old->turn + 1, "back" }; }

/* These are built in place, but must read the old value. */
static void large_literals(void)
{
    level now = (level){ { 1, 2 }, { 3, 4 }, 5, .map[199] = 9 };
    now = (level){ now.to, { now.from.y, now.from.x }, now.turn + 1, "next", { now.map[199] } };
    assert(now.from.x == 3 && now.to.x == 2 && now.to.y == 1 && now.turn == 6 && now.name[3] == 't');
    assert(now.map[0] == 9 && now.map[199] == 0);
    now = reversed(&now);
    assert(now.from.x == 2 && now.to.y == 4 && now.turn == 7 && now.name[0] == 'b' && now.map[0] == 0);
}

int main(void)
{
    point a = { 1, 2 }, b, c;
    b = c = swapped(a);
    assert(a.x == 1 && b.x == 2 && c.y == 1 && twice(a).y == 2);
    a = swapped(a);
    assert(a.x == 2 && a.y == 1 && (OPAQUE(0) ? a : (point){ 8 }).x == 8);
    assert(word().letters[OPAQUE(1)] == 'b');
    assert(named.w == 0 && named.h == 7 && named.name[2] == 'x' && named.name[3] == 0);
    assert(((union number)OPAQUE(1.0f)).whole == 0x3F800000);

    large[OPAQUE(69999L)] = 3;
    assert(large[69999] == 3 && large[69999 - 65536] == 0 && &large[69999] - OPAQUE(&large[0]) == 69999);

    _Alignas(16) char local[2];
    assert((unsigned long)OPAQUE(&page[0]) % 256 == 0 && (unsigned long)OPAQUE(&local[0]) % 16 == 0);

    large_literals();
}
