#include "check.h"

static const double third = 1.0 / 3;
static float rounded = 16777217;

int main(void)
{
    assert(OPAQUE(1.0) / 3 == third && rounded == 16777216.0f);
    assert(0x1.8p1 == 3 && 0x.1p4f == 1 && 1e2L == 100 && .5 == 5e-1);
    assert(OPAQUE(0.1f) != 0.1 && (float)OPAQUE(0.1) == 0.1f);
    assert((int)OPAQUE(-2.9) == -2 && (unsigned)OPAQUE(65535.9f) == 65535);
    assert((double)OPAQUE(0xFFFFFFFFFFFFFFFFull) == 0x1p64 && (float)OPAQUE(65535u) == 65535);
    assert((bool)OPAQUE(0.5) && !OPAQUE(-0.0));

    double nan = OPAQUE(0.0) / 0;
    assert(nan != nan && !(nan < 1) && !(nan >= 1) && nan);
    assert(__builtin_isnan(nan) && __builtin_isunordered(nan, 1.0f) && !__builtin_islessgreater(nan, 1.0));
    assert(__builtin_isinf_sign(-OPAQUE(__builtin_inff())) == -1 && !__builtin_isfinite(nan));
    assert(__builtin_signbit(-OPAQUE(0.0)) && __builtin_copysign(2, OPAQUE(-0.0)) == -2);
    assert(__builtin_fpclassify(1, 2, 3, 4, 5, OPAQUE(1e-40f)) == 4);
    assert(__builtin_fpclassify(1, 2, 3, 4, 5, OPAQUE(1e-40)) == 3);
    assert(__builtin_fabs(OPAQUE(-3.0)) == 3);

    double _Complex pair;
    __real pair = 1, __imag pair = 2;
    assert(sizeof pair == 16 && ((double *)&pair)[1] == 2);
}
