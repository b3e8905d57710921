#include "internal.h"

#include <errno.h>

#define INVERSE(n) (UINT64_MAX / (n) + 1)

const fraction __inverse_factorials[] = {
    INVERSE(2),               INVERSE(6),                INVERSE(24),
    INVERSE(120),             INVERSE(720),              INVERSE(5040),
    INVERSE(40320),           INVERSE(362880),           INVERSE(3628800),
    INVERSE(39916800),        INVERSE(479001600),        INVERSE(6227020800),
    INVERSE(87178291200),     INVERSE(1307674368000),    INVERSE(20922789888000),
    INVERSE(355687428096000), INVERSE(6402373705728000), INVERSE(121645100408832000),
};

const fraction __inverse_odds[] = {
    INVERSE(3),  INVERSE(5),  INVERSE(7),  INVERSE(9),  INVERSE(11), INVERSE(13),
    INVERSE(15), INVERSE(17), INVERSE(19), INVERSE(21), INVERSE(23), INVERSE(25),
};

double __domain_error(void)
{
    errno = EDOM;
    return NAN;
}

double __pole_error(bool negative)
{
    errno = ERANGE;
    return negative ? -HUGE_VAL : HUGE_VAL;
}

real __from_double(double x)
{
    int exponent = exponent_of(x);
    if (exponent == -DOUBLE_BIAS)
        return __unpack_real(double_bits(x), DOUBLE_FORMAT);
    return (real){double_digits(double_bits(x)), exponent, is_negative(x)};
}

real __from_long(long n)
{
    return __make_real(n < 0 ? -(uint32_t)n : (uint32_t)n, 63, n < 0);
}

double __to_double(real x)
{
    if (x.exponent <= -DOUBLE_BIAS || x.exponent >= DOUBLE_BIAS)
        return double_from(__pack_real_checked(x, DOUBLE_FORMAT));
    uint64_t sign = join_halves((uint32_t)x.negative << 31, 0);
    return double_from(sign | (double_field(x.exponent) + round_to_53_bits(x.digits)));
}

uint64_t __to_fixed(real x, int places)
{
    int shift = x.exponent - 63 + places;
    if (shift <= -64 || shift >= 64)
        return 0;
    uint64_t magnitude = shift < 0 ? x.digits >> -shift : x.digits << shift;
    return x.negative ? -magnitude : magnitude;
}

/* Leaves out the product of the low halves. That costs up to 3 units. */
static inline fraction product(fraction a, fraction b)
{
    return multiply_32(high_half(a), high_half(b)) + multiply_high_32(high_half(a), b) +
           multiply_high_32(a, high_half(b));
}

fraction __multiply_fractions(fraction a, fraction b)
{
    return product(a, b);
}

fraction __series(fraction x, const fraction *c, int step, int count, bool alternating)
{
    fraction sum = 0;
    for (c += step * count; count != 0; count--) {
        c -= step;
        sum = product(x, alternating ? *c - sum : *c + sum);
    }
    return sum;
}

real __adjust(real x, fraction change, bool down)
{
    uint64_t low, step = __multiply_64(x.digits, change, &low);
    step += low >> 63;
    if (down)
        return __make_real(x.digits - step, x.exponent, x.negative);
    x.digits += step;
    if (x.digits < step)
        return (real){REAL_TOP_BIT | x.digits >> 1, x.exponent + 1, x.negative};
    return x;
}

real __odd_series(real x, bool alternating)
{
    fraction size = __to_fixed(with_sign(x, false), 64);
    int terms = x.exponent < -6 ? 5 : x.exponent < -4 ? 8 : 12;
    return __adjust(x, __series(__multiply_fractions(size, size), __inverse_odds, 1, terms, alternating), alternating);
}
