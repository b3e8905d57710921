#include "real.h"

#include <errno.h>

#include "../helpers/arithmetic.h"

static int bias_of(enum format format)
{
    return format == FLOAT_FORMAT ? FLOAT_BIAS : DOUBLE_BIAS;
}

uint64_t __shift_to_odd(uint64_t digits, int count)
{
    if (count >= 64)
        return digits != 0;
    uint64_t kept = digits >> count;
    return kept | (kept << count != digits);
}

real __make_real(uint64_t digits, int exponent, bool negative)
{
    if (digits == 0)
        return (real){0, REAL_ZERO_EXPONENT, negative};
    int zeros = __builtin_clzll(digits);
    return (real){digits << zeros, exponent - zeros, negative};
}

real __unpack_real(uint64_t bits, enum format format)
{
    uint64_t magnitude = bits & ~sign_bit_of(format);
    int field = magnitude >> format;
    uint64_t digits = magnitude << (63 - format);
    if (field != 0)
        digits |= REAL_TOP_BIT;
    return __make_real(digits, (field ? field : 1) - bias_of(format), magnitude != bits);
}

uint64_t __pack_real(real x, enum format format)
{
    uint64_t sign = x.negative ? sign_bit_of(format) : 0;
    if (x.exponent > bias_of(format))
        return sign | infinity_of(format);

    /* The field is one too low, because the hidden bit will be added to it. */
    int field = x.exponent + bias_of(format) - 1, dropped = 63 - format;
    if (field < 0) {
        dropped -= field;
        field = 0;
    }
    /* Keep two extra digits: one worth a half, and one that says whether anything follows. */
    uint64_t digits = __shift_to_odd(x.digits, dropped - 2);
    digits = (digits + 1 + (digits >> 2 & 1)) >> 2;
    return sign | (((uint64_t)field << format) + digits);
}

uint64_t __pack_real_checked(real x, enum format format)
{
    uint64_t bits = __pack_real(x, format);
    uint64_t field = bits & infinity_of(format);
    if (field == 0) {
        real rounded = __unpack_real(bits, format);
        if (rounded.digits != x.digits || (x.digits != 0 && rounded.exponent != x.exponent))
            errno = ERANGE;
    } else if (field == infinity_of(format)) {
        errno = ERANGE;
    }
    return bits;
}

real __add_real(real a, real b)
{
    if (is_smaller_in_magnitude(a, b))
        return __add_real(b, a);
    uint64_t addend = __shift_to_odd(b.digits, a.exponent - b.exponent);
    if (a.negative != b.negative)
        return __make_real(a.digits - addend, a.exponent, a.negative && a.digits != addend);
    a.digits += addend;
    if (a.digits < addend) {
        a.digits = REAL_TOP_BIT | a.digits >> 1 | (a.digits & 1);
        a.exponent++;
    }
    return a;
}

real __multiply_real(real a, real b)
{
    uint64_t low, high = __multiply_64(a.digits, b.digits, &low);
    int exponent = a.exponent + b.exponent + 1;
    if (high == 0) {
        exponent = REAL_ZERO_EXPONENT;
    } else if (!(high & REAL_TOP_BIT)) {
        high = high << 1 | low >> 63;
        low <<= 1;
        exponent--;
    }
    return (real){high | (low != 0), exponent, a.negative != b.negative};
}

/* The divisor is not zero. */
real __divide_real(real a, real b)
{
    int exponent = a.exponent - b.exponent - 1;
    uint64_t rest = a.digits;
    uint32_t next = 0;
    if (rest >= b.digits) { /* halve the dividend, so that the quotient is a fraction */
        next = (uint32_t)rest << 31;
        rest >>= 1;
        exponent++;
    }
    uint32_t high = __divide_96_by_64(&rest, next, b.digits);
    uint32_t low = __divide_96_by_64(&rest, 0, b.digits);
    return __make_real(join_halves(high, low | (rest != 0)), exponent, a.negative != b.negative);
}
