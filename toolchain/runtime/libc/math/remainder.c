/* Remainders. They are always exact. */
#include "internal.h"

/* The remainder of the magnitudes, and the low bits of their quotient. */
static real long_divide(real x, real y, unsigned *quotient)
{
    int places = x.exponent - y.exponent;
    *quotient = 0;
    if (places < 0)
        return with_sign(x, false);

    /* Halving the dividend puts it below the divisor, and leaves one more place to bring down. */
    uint64_t rest = x.digits >> 1;
    for (places++; places != 0;) {
        int step = places < 32 ? places : 32;
        uint32_t next = step < 32 ? (uint32_t)rest << step : 0;
        rest >>= 32 - step;
        uint32_t digits = __divide_96_by_64(&rest, next, y.digits);
        *quotient = (step < 16 ? *quotient << step : 0) | (unsigned)digits;
        places -= step;
    }
    return __make_real(rest, y.exponent, false);
}

static bool is_special(double x, double y)
{
    return !is_finite(x) || !is_finite(y) || is_zero(y);
}

static double special_remainder(double x, double y)
{
    if (is_nan(x) || is_nan(y))
        return x + y;
    return is_infinite(x) || is_zero(y) ? __domain_error() : x;
}

double fmod(double x, double y)
{
    if (is_special(x, y))
        return special_remainder(x, y);
    unsigned quotient;
    real rest = long_divide(__from_double(x), __from_double(y), &quotient);
    return __to_double(with_sign(rest, is_negative(x)));
}

double remquo(double x, double y, int *low_bits)
{
    *low_bits = 0;
    if (is_special(x, y))
        return special_remainder(x, y);
    unsigned quotient;
    real divisor = __from_double(fabs(y)), rest = long_divide(__from_double(x), divisor, &quotient);
    real twice = scale(rest, 1);
    if (quotient & 1 ? !is_smaller_in_magnitude(twice, divisor) : is_smaller_in_magnitude(divisor, twice)) {
        rest = subtract(rest, divisor);
        quotient++;
    }
    *low_bits = quotient & 0x7FFF;
    if (is_negative(x) != is_negative(y))
        *low_bits = -*low_bits;
    return __to_double(is_negative(x) ? negate(rest) : rest);
}

double remainder(double x, double y)
{
    int ignored;
    return remquo(x, y, &ignored);
}
