/* erf and erfc. Below 1.5 a series gives the first; above, a continued fraction gives the second. */
#include "internal.h"

#define INVERSE_ROOT_PI ((real){0x906EBA8214DB688DULL, -1, false})

/* e^(-x^2) / sqrt(pi), which both share. */
static real bell(real x)
{
    return multiply(__exp_real(negate(multiply(x, x))), INVERSE_ROOT_PI);
}

/* 2 bell(x) (x + 2x^3/3 + 4x^5/(3 * 5) + ...) */
static real erf_by_series(real x)
{
    real ratio = scale(multiply(x, x), 1), sum = x, term = x;
    for (int odd = 3; term.digits != 0 && term.exponent > sum.exponent - 64; odd += 2) {
        term = divide(multiply(term, ratio), __from_long(odd));
        sum = add(sum, term);
    }
    return scale(multiply(bell(x), sum), 1);
}

/* bell(x) / (x + (1/2) / (x + (2/2) / (x + (3/2) / ...))), for positive x. */
static real erfc_by_fraction(real x)
{
    real tail = x;
    for (int k = x.exponent < 1 ? 128 : x.exponent < 2 ? 80 : 30; k != 0; k--)
        tail = add(x, divide(scale(__from_long(k), -1), tail));
    return divide(bell(x), tail);
}

double erf(double x)
{
    if (is_nan(x))
        return x;
    real size = __from_double(fabs(x));
    real result = fabs(x) < 1.5 ? erf_by_series(size) : subtract(ONE, erfc_by_fraction(size));
    return __to_double(with_sign(result, is_negative(x)));
}

double erfc(double x)
{
    if (!is_finite(x))
        return 1 - erf(x);
    if (fabs(x) < 1.5)
        return __to_double(subtract(ONE, erf_by_series(__from_double(x))));
    real tail = erfc_by_fraction(__from_double(fabs(x)));
    return __to_double(is_negative(x) ? subtract(TWO, tail) : tail);
}
