/* Powers of e and of 2, and the hyperbolic functions. */
#include "internal.h"

/* Beyond any format's range, yet safe to add to another exponent. */
#define FAR_EXPONENT 4096

/* (e^x - 1) / x - 1 = x/2! + x^2/3! + ..., without its sign, for |x| up to 0.35. */
static fraction excess(fraction size, bool negative)
{
    return __series(size, __inverse_factorials, 1, 14, negative);
}

/* e^x * 2^twos, for |x| up to 0.35. */
static real exp_near_zero(fraction size, bool negative, int twos)
{
    fraction change = __multiply_fractions(size, excess(size, negative));
    if (negative)
        return size == 0 ? scale(ONE, twos) : (real){-(size - change), twos - 1, false};
    return (real){REAL_TOP_BIT + ((size + change + 1) >> 1), twos, false};
}

static real out_of_range(bool is_tiny)
{
    return (real){REAL_TOP_BIT | 1, is_tiny ? -FAR_EXPONENT : FAR_EXPONENT, false};
}

/* e^x = 2^k e^(x - k ln 2), where k is the whole number that makes the second factor nearest to 1. */
real __exp_real(real x)
{
    if (x.exponent >= 11)
        return out_of_range(x.negative);
    uint32_t size = __to_fixed(with_sign(x, false), 20);
    uint32_t k = (multiply_high_32(size, high_half(LOG2_E.digits)) + (1UL << 18)) >> 19;

    /* The whole parts cancel, so only the fractions need be subtracted. ln 2 has 96 places here. */
    const uint64_t ln_2_high = 0xB17217F7D1CF79AB;
    const uint32_t ln_2_low = 0xC9E3B398;
    int64_t rest = __to_fixed(with_sign(x, false), 64) - k * ln_2_high - multiply_high_32(k, ln_2_low);
    return exp_near_zero(rest < 0 ? -rest : rest, (rest < 0) != x.negative, x.negative ? -(int)k : (int)k);
}

real __expm1_real(real x)
{
    if (x.exponent >= -2)
        return subtract(__exp_real(x), ONE);
    return __adjust(x, excess(__to_fixed(with_sign(x, false), 64), x.negative), x.negative);
}

real __exp2_of_sum(real a, real b)
{
    real sum = add(a, b);
    if (sum.exponent >= 11)
        return out_of_range(sum.negative);
    int64_t rest = __to_fixed(a, 64) + __to_fixed(b, 64); /* from -1/2 to 1/2 */
    int whole = ((long)__to_fixed(sum, 16) - (long)(rest >> 48) + 0x8000) >> 16;
    fraction size = rest < 0 ? -(uint64_t)rest : (uint64_t)rest;
    return exp_near_zero(__multiply_fractions(size, LN_2.digits), rest < 0, whole);
}

/* What all powers give for an infinity or a NaN. */
static double power_of_non_finite(double x)
{
    return is_infinite(x) && is_negative(x) ? 0 : x;
}

double exp(double x)
{
    return is_finite(x) ? __to_double(__exp_real(__from_double(x))) : power_of_non_finite(x);
}

double exp2(double x)
{
    if (!is_finite(x))
        return power_of_non_finite(x);
    return __to_double(__exp2_of_sum(__from_double(x), __from_long(0)));
}

double expm1(double x)
{
    return is_finite(x) ? __to_double(__expm1_real(__from_double(x))) : power_of_non_finite(x) - 1;
}

/* With t = e^|x| - 1, sinh = (t + t / (t + 1)) / 2, in which nothing cancels. */
double sinh(double x)
{
    if (!is_finite(x))
        return x;
    real t = __expm1_real(__from_double(fabs(x)));
    return __to_double(with_sign(scale(add(t, divide(t, add(t, ONE))), -1), is_negative(x)));
}

double cosh(double x)
{
    if (!is_finite(x))
        return fabs(x);
    real power = __exp_real(__from_double(fabs(x)));
    return __to_double(scale(add(power, divide(ONE, power)), -1));
}

/* With t = e^|2x| - 1, tanh = t / (t + 2). An infinity is simply a large number here. */
double tanh(double x)
{
    if (is_nan(x))
        return x;
    real t = __expm1_real(scale(__from_double(fabs(x)), 1));
    return __to_double(with_sign(divide(t, add(t, TWO)), is_negative(x)));
}
