/* Structs that the optimiser passes in registers, in every size and mixture. */
#include "check.h"

#define CALLED static __attribute__((noinline))

typedef struct { char r, g, b; } Colour;
typedef struct { float x, y; } Vector;
typedef struct { const char *text; int length; } Slice;
typedef struct { long left, top, right, bottom; } Box;
typedef union { double real; unsigned words[4]; } Bits;
typedef struct { unsigned small : 3; int wide : 12; char unset; } Packed;

CALLED Colour brighter(Colour c, int by) { c.r += by; c.b += by; return c; }
CALLED Vector sum(Vector a, Vector b) { return (Vector){ a.x + b.x, a.y + b.y }; }
CALLED Slice rest(Slice s) { return *s.text == ' ' ? rest((Slice){ s.text + 1, s.length - 1 }) : s; }
CALLED long area(int scale, Box a, Box b) { return scale * (a.right - a.left) * (b.bottom - b.top); }
CALLED Bits negated(Bits bits) { bits.words[3] ^= 0x8000; return bits; }
CALLED Packed partly_set(int wide) { Packed p; p.small = 5; p.wide = wide; return p; }

static Vector shared;
CALLED Vector after_a_change(Vector v) { shared.x = 9; return (Vector){ shared.y, v.x }; }

int main(void) {
    Colour dark = { 1, 2, OPAQUE(3) }, light = brighter(dark, OPAQUE(10));
    assert(dark.r == 1 && light.r == 11 && light.g == 2 && light.b == 13);
    Vector v = { OPAQUE(1.5f), 2 };
    v = sum(sum(v, v), v);
    assert(v.x == 4.5f && v.y == 6);
    Slice word = rest((Slice){ OPAQUE(&*"  ab"), 4 });
    assert(word.length == 2 && *word.text == 'a');
    Box box = { 1, 2, OPAQUE(70000), 5 };
    assert(area(OPAQUE(2), box, box) == 419994);
    assert(negated((Bits){ OPAQUE(2.25) }).real == -2.25);
    Packed packed = partly_set(OPAQUE(-7));
    assert(packed.small == 5 && packed.wide == -7);
    shared = v;
    shared = after_a_change(shared);
    assert(shared.x == 6 && shared.y == 4.5f);
}
