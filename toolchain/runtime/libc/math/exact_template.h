/* The functions that only rearrange a number's bits, written once for float and for double.
 *
 * The including file defines TYPE, the unsigned type BITS of the same size, NAME(f) for the
 * function's name in that type, and FORMAT(x) for the constants of ieee.h. */
#include <errno.h>
#include <limits.h>
#include <math.h>

#include "../number/real.h"

#define SIGN FORMAT(SIGN)
#define PLACES FORMAT(FRACTION_BITS)

union view {
    TYPE value;
    BITS bits;
};

static BITS bits_of(TYPE x) { return (union view){.value = x}.bits; }
static TYPE value_of(BITS bits) { return (union view){.bits = bits}.value; }
static BITS magnitude_of(TYPE x) { return bits_of(x) & ~SIGN; }
static bool is_nan(TYPE x) { return magnitude_of(x) > FORMAT(INFINITY); }
static bool is_finite_and_not_zero(TYPE x) { return magnitude_of(x) - 1 < FORMAT(INFINITY) - 1; }
static int exponent_of(TYPE x) { return (int)(magnitude_of(x) >> PLACES) - FORMAT(BIAS); }

int NAME(__signbit)(TYPE x) { return (bits_of(x) & SIGN) != 0; }
TYPE NAME(fabs)(TYPE x) { return value_of(magnitude_of(x)); }
TYPE NAME(copysign)(TYPE x, TYPE sign) { return value_of(magnitude_of(x) | (bits_of(sign) & SIGN)); }
TYPE NAME(nan)(const char *detail) { return (void)detail, NAN; }

int NAME(__fpclassify)(TYPE x)
{
    BITS magnitude = magnitude_of(x);
    if (magnitude >= FORMAT(INFINITY))
        return magnitude == FORMAT(INFINITY) ? FP_INFINITE : FP_NAN;
    return magnitude >= FORMAT(HIDDEN) ? FP_NORMAL : magnitude != 0 ? FP_SUBNORMAL : FP_ZERO;
}

TYPE NAME(fmax)(TYPE x, TYPE y) { return x > y || is_nan(y) || bits_of(y) == (bits_of(x) | SIGN) ? x : y; }
TYPE NAME(fmin)(TYPE x, TYPE y) { return -NAME(fmax)(-x, -y); }
TYPE NAME(fdim)(TYPE x, TYPE y) { return x <= y ? 0 : x - y; }

enum rounding { TOWARD_ZERO, AWAY_FROM_ZERO, HALF_AWAY, HALF_EVEN };

/* Adds to the bits and then clears those of the fraction. A carry runs on into the exponent. */
static inline TYPE round_whole(TYPE x, enum rounding rounding)
{
    BITS bits = bits_of(x), magnitude = magnitude_of(x);
    int exponent = exponent_of(x);
    if (exponent >= PLACES)
        return x;
    if (exponent < 0) {
        bool is_one = rounding == AWAY_FROM_ZERO ? magnitude != 0
                      : rounding == HALF_AWAY    ? magnitude >= bits_of(0.5)
                                                 : rounding == HALF_EVEN && magnitude > bits_of(0.5);
        return value_of((bits & SIGN) | (is_one ? bits_of(1) : 0));
    }
    BITS unit = FORMAT(HIDDEN) >> exponent;
    if (rounding == AWAY_FROM_ZERO)
        bits += unit - 1;
    else if (rounding != TOWARD_ZERO)
        bits += unit / 2 - (rounding == HALF_EVEN && !(bits & unit));
    return value_of(bits & -unit);
}

TYPE NAME(trunc)(TYPE x) { return round_whole(x, TOWARD_ZERO); }
TYPE NAME(floor)(TYPE x) { return round_whole(x, bits_of(x) & SIGN ? AWAY_FROM_ZERO : TOWARD_ZERO); }
TYPE NAME(ceil)(TYPE x) { return -NAME(floor)(-x); }
TYPE NAME(round)(TYPE x) { return round_whole(x, HALF_AWAY); }
TYPE NAME(rint)(TYPE x) { return round_whole(x, HALF_EVEN); }
TYPE NAME(nearbyint)(TYPE x) { return NAME(rint)(x); }
long NAME(lrint)(TYPE x) { return NAME(rint)(x); }
long NAME(lround)(TYPE x) { return NAME(round)(x); }
long long NAME(llrint)(TYPE x) { return NAME(rint)(x); }
long long NAME(llround)(TYPE x) { return NAME(round)(x); }

TYPE NAME(modf)(TYPE x, TYPE *whole)
{
    *whole = NAME(trunc)(x);
    return NAME(copysign)(magnitude_of(x) == FORMAT(INFINITY) ? 0 : x - *whole, x);
}

TYPE NAME(scalbln)(TYPE x, long twos)
{
    if (!is_finite_and_not_zero(x))
        return x;
    int exponent = exponent_of(x);
    if (exponent > -FORMAT(BIAS) && twos > -FORMAT(BIAS) - exponent && twos <= FORMAT(BIAS) - exponent)
        return value_of(bits_of(x) + ((BITS)twos << PLACES));
    real number = __unpack_real(bits_of(x), PLACES);
    number.exponent += twos < -4096 ? -4096 : twos > 4096 ? 4096 : twos;
    return value_of(__pack_real_checked(number, PLACES));
}

TYPE NAME(scalbn)(TYPE x, int twos) { return NAME(scalbln)(x, twos); }
TYPE NAME(ldexp)(TYPE x, int twos) { return NAME(scalbln)(x, twos); }

int NAME(ilogb)(TYPE x)
{
    if (is_finite_and_not_zero(x))
        return __unpack_real(bits_of(x), PLACES).exponent;
    errno = EDOM;
    return magnitude_of(x) == 0 ? FP_ILOGB0 : INT_MAX;
}

TYPE NAME(logb)(TYPE x)
{
    if (is_finite_and_not_zero(x))
        return NAME(ilogb)(x);
    return magnitude_of(x) == 0 ? -INFINITY : NAME(fabs)(x);
}

TYPE NAME(frexp)(TYPE x, int *twos)
{
    *twos = is_finite_and_not_zero(x) ? NAME(ilogb)(x) + 1 : 0;
    return NAME(scalbn)(x, -*twos);
}

TYPE NAME(nexttoward)(TYPE x, long double goal)
{
    if (!(x < goal || x > goal))
        return is_nan(x) ? x : goal;
    if (magnitude_of(x) == 0)
        x = value_of(goal < 0 ? SIGN | 1 : 1);
    else
        x = value_of((x < goal) == (x > 0) ? bits_of(x) + 1 : bits_of(x) - 1);
    if (NAME(__fpclassify)(x) != FP_NORMAL)
        errno = ERANGE;
    return x;
}

TYPE NAME(nextafter)(TYPE x, TYPE goal) { return NAME(nexttoward)(x, goal); }
