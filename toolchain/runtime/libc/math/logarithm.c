/* Logarithms, and the inverse hyperbolic functions. */
#include "internal.h"

#define SQRT_2_DIGITS 0xB504F333F9DE6484ULL
#define LOG10_E ((real){0xDE5BD8A937287195ULL, -2, false})

/* ln(1 + t) = 2 atanh(t / (2 + t)), whose series converges quickly. */
static real log_of_one_plus_small(real t)
{
    return scale(__odd_series(divide(t, add(t, TWO)), false), 1);
}

real __log_split(real x, int *twos)
{
    bool is_high = x.digits > SQRT_2_DIGITS;
    *twos = x.exponent + is_high;
    if (is_high)
        return log_of_one_plus_small(__make_real(-x.digits, -1, true));
    return log_of_one_plus_small(__make_real(x.digits - REAL_TOP_BIT, 0, false));
}

real __log_real(real x)
{
    int twos;
    real rest = __log_split(x, &twos);
    return twos == 0 ? rest : add(multiply(__from_long(twos), LN_2), rest);
}

real __log1p_real(real x)
{
    return x.exponent < -2 ? log_of_one_plus_small(x) : __log_real(add(x, ONE));
}

static bool has_ordinary_logarithm(double x)
{
    return double_bits(x) - 1 < DOUBLE_INFINITY - 1;
}

static double special_logarithm(double x)
{
    if (is_zero(x))
        return __pole_error(true);
    return is_negative(x) && !is_nan(x) ? __domain_error() : x;
}

double log(double x)
{
    return has_ordinary_logarithm(x) ? __to_double(__log_real(__from_double(x))) : special_logarithm(x);
}

double log10(double x)
{
    if (!has_ordinary_logarithm(x))
        return special_logarithm(x);
    return __to_double(multiply(__log_real(__from_double(x)), LOG10_E));
}

double log2(double x)
{
    if (!has_ordinary_logarithm(x))
        return special_logarithm(x);
    int twos;
    real rest = __log_split(__from_double(x), &twos);
    return __to_double(add(__from_long(twos), multiply(rest, LOG2_E)));
}

double log1p(double x)
{
    if (!is_finite(x) || x <= -1)
        return special_logarithm(x + 1);
    return __to_double(__log1p_real(__from_double(x)));
}

/* ln(x + sqrt(x^2 + 1)), rearranged so that a small x loses no digits. */
double asinh(double x)
{
    if (!is_finite(x))
        return x;
    real size = __from_double(fabs(x)), square = multiply(size, size);
    real t = add(size, divide(square, add(ONE, __sqrt_real(add(square, ONE)))));
    return __to_double(with_sign(__log1p_real(t), is_negative(x)));
}

/* ln(x + sqrt(x^2 - 1)), in terms of t = x - 1. */
double acosh(double x)
{
    if (x < 1)
        return __domain_error();
    if (!is_finite(x))
        return x;
    real t = subtract(__from_double(x), ONE);
    return __to_double(__log1p_real(add(t, __sqrt_real(multiply(t, add(t, TWO))))));
}

/* ln(1 + 2x / (1 - x)) / 2 */
double atanh(double x)
{
    if (is_nan(x))
        return x;
    if (is_beyond_one(x))
        return __domain_error();
    if (is_unit(x))
        return __pole_error(is_negative(x));
    real size = __from_double(fabs(x));
    real result = __log1p_real(divide(scale(size, 1), subtract(ONE, size)));
    return __to_double(with_sign(scale(result, -1), is_negative(x)));
}
