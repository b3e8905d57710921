/* A finite number with 64 binary digits and an exponent of wide range.
 *
 * Its 11 digits more than a double's let <math.h> use textbook formulas and round once, at the end.
 * An inexact operation sets the result's last digit ("rounding to odd"). That digit then stands for
 * all that was lost, so one operation followed by __pack_real is correctly rounded. */
#ifndef REAL_H
#define REAL_H

#include "ieee.h"

/* The value is digits * 2^(exponent - 63). */
typedef struct {
    uint64_t digits; /* the top bit is set, unless the number is zero */
    int exponent;    /* REAL_ZERO_EXPONENT for zero */
    bool negative;
} real;

#define REAL_TOP_BIT 0x8000000000000000ULL
#define REAL_ZERO_EXPONENT (-15000)

/* A format is named by the number of bits in its fraction. */
enum format { FLOAT_FORMAT = FLOAT_FRACTION_BITS, DOUBLE_FORMAT = DOUBLE_FRACTION_BITS };

static inline uint64_t sign_bit_of(enum format format)
{
    return format == FLOAT_FORMAT ? FLOAT_SIGN : DOUBLE_SIGN;
}

static inline uint64_t infinity_of(enum format format)
{
    return format == FLOAT_FORMAT ? FLOAT_INFINITY : DOUBLE_INFINITY;
}

static inline uint64_t nan_of(enum format format)
{
    return format == FLOAT_FORMAT ? FLOAT_INFINITY | FLOAT_QUIET : DOUBLE_INFINITY | DOUBLE_QUIET;
}

/* Shifts right by any count, and sets the last bit if a set bit falls off. */
uint64_t __shift_to_odd(uint64_t digits, int count);

/* The number digits * 2^(exponent - 63), where `digits` may have leading zeros. */
real __make_real(uint64_t digits, int exponent, bool negative);

real __unpack_real(uint64_t bits, enum format);

/* Rounds to nearest, ties to even, with overflow to infinity and gradual underflow. */
uint64_t __pack_real(real, enum format);

/* The same, but sets errno to ERANGE on overflow, and on underflow that loses digits. */
uint64_t __pack_real_checked(real, enum format);

real __add_real(real, real), __multiply_real(real, real), __divide_real(real, real);

static inline bool is_smaller_in_magnitude(real a, real b)
{
    return a.exponent != b.exponent ? a.exponent < b.exponent : a.digits < b.digits;
}

#endif
