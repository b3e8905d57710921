/* General powers and cube roots. */
#include "internal.h"

/* Repeated squaring is exact whenever the result can be, and quicker than a logarithm. */
static real whole_power(real base, unsigned count)
{
    real result = count & 1 ? base : ONE;
    while ((count >>= 1) != 0) {
        base = multiply(base, base);
        if (count & 1)
            result = multiply(result, base);
    }
    return result;
}

static real positive_power(real base, real exponent, bool is_whole)
{
    /* The limits keep the rounding errors small, and the result's exponent within an int. */
    if (is_whole && exponent.exponent < 7 && base.exponent > -64 && base.exponent < 64) {
        real power = whole_power(base, __to_fixed(with_sign(exponent, false), 0));
        return exponent.negative ? divide(ONE, power) : power;
    }
    int twos;
    real rest = multiply(__log_split(base, &twos), LOG2_E);
    return __exp2_of_sum(multiply(exponent, __from_long(twos)), multiply(exponent, rest));
}

double pow(double x, double y)
{
    if (is_zero(y) || double_bits(x) == double_bits(1))
        return 1;
    if (is_nan(x) || is_nan(y))
        return x + y;
    if (is_infinite(y))
        return is_unit(x) ? 1 : is_beyond_one(x) == is_negative(y) ? 0 : HUGE_VAL;

    real exponent = __from_double(y);
    bool is_whole = exponent.exponent >= 0 && __to_fixed(exponent, 64) == 0;
    bool negative = is_negative(x) && is_whole && __to_fixed(exponent, 0) & 1;
    if (is_zero(x) && is_negative(y))
        return __pole_error(negative);
    if (is_zero(x) || is_infinite(x)) {
        double result = is_zero(x) || is_negative(y) ? 0 : HUGE_VAL;
        return negative ? -result : result;
    }
    if (is_negative(x) && !is_whole)
        return __domain_error();
    return __to_double(with_sign(positive_power(__from_double(fabs(x)), exponent, is_whole), negative));
}

double cbrt(double x)
{
    if (is_zero(x) || !is_finite(x))
        return x;
    real size = __from_double(fabs(x));
    int twos = size.exponent / 3;
    real root = __exp_real(divide(__log_real(scale(size, -3 * twos)), __from_long(3)));
    return __to_double(with_sign(scale(root, twos), is_negative(x)));
}
