#include "check.h"

struct flags { unsigned a : 3; int b : 7; bool c : 1; unsigned : 0; unsigned long d : 20; char after; };
struct __attribute__((packed)) wide { unsigned a : 7; unsigned long long b : 64; signed char c : 2; };
struct forty { unsigned long long value : 40; };

static_assert(sizeof(struct flags) == 6 && sizeof(struct wide) == 10 && sizeof(struct forty) == 5);

static struct flags initial = { 5, -3, 2, 0xABCDE, 'x' };

int main(void)
{
    volatile struct flags f = initial;
    assert(f.a == 5 && f.b == -3 && f.c == 1 && f.d == 0xABCDE && f.after == 'x');
    assert(f.a - 6 < 0 && (unsigned)f.a - 6 > 0);
    assert((f.a = OPAQUE(9)) == 1 && (f.b += 70) == -61 && f.a-- == 1 && --f.a == 7);
    f.d++;
    assert(f.d == 0xABCDF && f.c == 1 && f.after == 'x');

    struct wide w = { 127, OPAQUE(0x8123456789ABCDEF), -2 };
    assert(w.a == 127 && w.b == 0x8123456789ABCDEF && w.c == -2);
    w.b = 0;
    assert(w.a == 127 && w.c == -2);

    /* Arithmetic keeps the width of a field that is wider than long. */
    struct forty big = { OPAQUE(1ull << 39) };
    assert(big.value << 1 == 0 && big.value + big.value == 0 && big.value * 2ull == 1ull << 40);
    assert((big.value = 0xFFFFFFFFFF) + 1 == 0);
}
