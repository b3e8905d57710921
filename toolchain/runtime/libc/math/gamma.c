/* The gamma function and its logarithm.
 *
 * A series gives ln gamma near 2, and gamma(x + 1) = x gamma(x) reaches everything else that a
 * double can hold. The logarithm goes further, by Stirling's formula. */
#include "internal.h"

#define ONE_LESS_EULER ((real){0xD8773039049E70B6ULL, -2, false})
#define LOG_ROOT_TWO_PI ((real){0xEB3F8E4325F5A535ULL, -1, false})

/* (zeta(k) - 1) / k, from k = 2. */
static const fraction zeta_terms[] = {
    0x528D3312983E9918, 0x113E001A55760681, 0x0544C8AB1F6120DB, 0x01E404FC218F5F18, 0x00BD6EB756DB617F,
    0x004E2B170AFE381F, 0x002166D5F0C72DD1, 0x000E9FEA63B697E4, 0x0006849EC3C5F597, 0x0002F1BCB7AF903E,
    0x0001580DCEE66EB0, 0x00009E5E4B1E7112, 0x00004965E8E7CD2B, 0x000022365D6ECF2B, 0x000010064CDEB22F,
    0x0000078980364F3F, 0x0000038ED7767E0F, 0x000001AF5A6CBBF9, 0x000000CCDC9E1038, 0x000000618B1CD37D,
    0x0000002E8D3B599F, 0x00000016434A8448, 0x0000000AAAD43C00, 0x000000051EC59E49, 0x00000002762BA566,
    0x000000012F69A9FB, 0x000000009249951A, 0x00000000469F09BB, 0x0000000022222DCD, 0x00000000108424CC,
};

/* ln gamma(2 + t) for |t| up to 1/2. */
static real log_gamma_near_two(real t)
{
    fraction size = __to_fixed(with_sign(t, false), 64);
    fraction sum = __series(size, zeta_terms, 1, sizeof zeta_terms / sizeof *zeta_terms, !t.negative);
    return multiply(t, add(ONE_LESS_EULER, __make_real(sum, -1, t.negative)));
}

/* |x| is below 256. */
static real gamma_by_recurrence(double x)
{
    int nearest = lround(x);
    real t = __from_double(x - nearest), product = ONE;
    for (int k = nearest < 2 ? nearest : 2; k < (nearest < 2 ? 2 : nearest); k++)
        product = multiply(product, add(t, __from_long(k)));
    real near_two = __exp_real(log_gamma_near_two(t));
    return nearest < 2 ? divide(near_two, product) : multiply(near_two, product);
}

/* (x - 1/2) ln x - x + ln sqrt(2 pi) + 1/(12x) - 1/(360x^3) + ..., for x of at least 32. */
static real log_gamma_by_stirling(real x)
{
    static const int divisors[] = {12, -360, 1260, -1680, 1188};
    real sum = add(subtract(multiply(subtract(x, scale(ONE, -1)), __log_real(x)), x), LOG_ROOT_TWO_PI);
    real power = x;
    for (unsigned i = 0; i < sizeof divisors / sizeof *divisors; i++) {
        sum = add(sum, divide(ONE, multiply(power, __from_long(divisors[i]))));
        power = multiply(power, multiply(x, x));
    }
    return sum;
}

double tgamma(double x)
{
    if (is_zero(x))
        return __pole_error(is_negative(x));
    if (x < 0 && x == floor(x))
        return __domain_error();
    if (!is_finite(x))
        return x;
    if (exponent_of(x) >= 8) { /* far out of range: only the sign remains to be found */
        bool negative = x < 0 && __sin_pi_real(__from_double(x)).negative;
        return __to_double((real){REAL_TOP_BIT, x < 0 ? -2 * DOUBLE_BIAS : 2 * DOUBLE_BIAS, negative});
    }
    return __to_double(gamma_by_recurrence(x));
}

double lgamma(double x)
{
    if (!is_finite(x))
        return fabs(x);
    if (x <= 0 && x == floor(x))
        return __pole_error(false);
    if (x == 1 || x == 2)
        return 0;

    /* The result passes through zero at 1 and 2, where only the series keeps its digits. */
    if (x >= 0.5 && x < 1.5) {
        real t = __from_double(x - 1);
        return __to_double(subtract(log_gamma_near_two(t), __log1p_real(t)));
    }
    if (x >= 1.5 && x < 2.5)
        return __to_double(log_gamma_near_two(__from_double(x - 2)));
    if (exponent_of(x) < 5)
        return __to_double(__log_real(with_sign(gamma_by_recurrence(x), false)));

    /* gamma(x) gamma(-x) = -pi / (x sin(pi x)) */
    real size = __from_double(fabs(x)), result = log_gamma_by_stirling(size);
    if (x < 0)
        result = subtract(__log_real(with_sign(divide(PI, multiply(size, __sin_pi_real(size))), false)), result);
    return __to_double(result);
}
