/* x * y + z with a single rounding. The exact product has 106 digits, so the sum is formed in 128. */
#include "internal.h"

/* The value is high:low * 2^(exponent - 127). */
struct term {
    uint64_t high, low;
    int exponent;
    bool negative;
};

static void raise_exponent(struct term *term, int exponent)
{
    int count = exponent - term->exponent;
    term->exponent = exponent;
    if (count >= 64) {
        term->low = __shift_to_odd(term->high, count - 64) | (term->low != 0);
        term->high = 0;
    } else {
        term->low = __shift_to_odd(term->low, count) | term->high << (64 - count);
        term->high >>= count;
    }
}

static void negate_digits(struct term *term)
{
    term->high = ~term->high + (term->low == 0);
    term->low = -term->low;
}

static real fused(real x, real y, real z)
{
    struct term sum = {.exponent = x.exponent + y.exponent + 1, .negative = x.negative != y.negative};
    struct term addend = {z.digits, 0, z.exponent, z.negative};
    sum.high = __multiply_64(x.digits, y.digits, &sum.low);

    /* Two spare places at the top hold a carry and a sign. */
    int exponent = (sum.exponent > addend.exponent ? sum.exponent : addend.exponent) + 2;
    raise_exponent(&sum, exponent);
    raise_exponent(&addend, exponent);
    if (sum.negative != addend.negative)
        negate_digits(&addend);
    sum.low += addend.low;
    sum.high += addend.high + (sum.low < addend.low);
    if (sum.high >> 63) {
        negate_digits(&sum);
        sum.negative = !sum.negative;
    }

    if (sum.high == 0)
        return __make_real(sum.low, exponent - 64, sum.negative && sum.low != 0);
    int zeros = __builtin_clzll(sum.high);
    return (real){sum.high << zeros | __shift_to_odd(sum.low, 64 - zeros), exponent - zeros, sum.negative};
}

static bool is_ordinary(double x, double y, double z)
{
    return is_finite(x) && is_finite(y) && is_finite(z) && !is_zero(x) && !is_zero(y);
}

/* A finite product must not overflow on its way to meet an infinity. */
static double special_sum(double x, double y, double z)
{
    return is_finite(x) && is_finite(y) && !is_finite(z) ? z : x * y + z;
}

double fma(double x, double y, double z)
{
    if (!is_ordinary(x, y, z))
        return special_sum(x, y, z);
    return __to_double(fused(__from_double(x), __from_double(y), __from_double(z)));
}

float fmaf(float x, float y, float z)
{
    if (!is_ordinary(x, y, z))
        return special_sum(x, y, z);
    real result = fused(__from_double(x), __from_double(y), __from_double(z));
    return float_from(__pack_real_checked(result, FLOAT_FORMAT));
}
