/* Square roots, which IEEE 754 requires to be correctly rounded.
 *
 * If r is close to the root of n, then r + (n - r^2) / 2r has twice as many right digits. */
#include "internal.h"

uint32_t __integer_root(uint64_t n)
{
    /* Start from a tangent to the curve, which is at most 6% high, and reach 16 bits. */
    uint32_t top = high_half(n);
    uint32_t root = (top >> 18) * 3 + 21846;
    root = (root + top / root) >> 1;
    root = (root + top / root) >> 1;
    if (root > 0xFFFF)
        root = 0xFFFF;
    if (root * root > top)
        root--;

    uint32_t step = (uint32_t)((n - join_halves(root * root, 0)) >> 17) / root;
    root = root << 16 | (step > 0xFFFF ? 0xFFFF : step);
    while (multiply_32(root, root) > n)
        root--;
    return root;
}

/* The digits of the root of a real, perhaps 1 too high. An odd exponent doubles the number. */
static inline uint64_t root_digits(uint64_t digits, bool is_odd)
{
    uint64_t n = is_odd ? digits : digits >> 1;
    uint32_t root = __integer_root(n);
    uint64_t rest = (n - multiply_32(root, root)) << 31 | (is_odd ? 0 : (digits & 1) << 30);
    if (high_half(rest) >= root)
        return join_halves(root, UINT32_MAX);
    return join_halves(root, __divide_64_by_32(high_half(rest), rest, root));
}

real __sqrt_real(real x)
{
    return x.digits == 0 ? x : (real){root_digits(x.digits, x.exponent & 1), x.exponent >> 1, false};
}

double sqrt(double x)
{
    uint64_t bits = double_bits(x);
    if (bits - 1 >= DOUBLE_INFINITY - 1)
        return is_negative(x) && !is_zero(x) && !is_nan(x) ? __domain_error() : x;
    int exponent = double_exponent(bits);
    uint64_t square = double_digits(bits);
    if (exponent == -DOUBLE_BIAS) {
        int zeros = __builtin_clzll(bits);
        square = bits << zeros;
        exponent += 12 - zeros;
    }

    /* Take 54 digits, and lower them if their square is too large. The difference is so small that
     * its low 64 bits tell. No root lies exactly halfway, so the 54th digit decides the rounding. */
    uint64_t root = root_digits(square, exponent & 1) >> 10;
    root -= (int64_t)((square << (43 + (exponent & 1))) - root * root) < 0;
    return double_from(double_field(exponent >> 1) + ((root + 1) >> 1));
}

float sqrtf(float x)
{
    uint32_t bits = float_bits(x);
    if (bits - FLOAT_HIDDEN >= FLOAT_INFINITY - FLOAT_HIDDEN)
        return bits << 1 == 0 ? x : (float)sqrt(x);
    int exponent = float_exponent(bits);
    uint32_t root = __integer_root(join_halves(float_digits(bits) >> (~exponent & 1), 0));
    return float_from(float_field(exponent >> 1) + (((root >> 7) + 1) >> 1));
}

double hypot(double x, double y)
{
    if (is_infinite(x) || is_infinite(y))
        return HUGE_VAL;
    if (is_nan(x) || is_nan(y))
        return x + y;
    real a = __from_double(x), b = __from_double(y);
    return __to_double(__sqrt_real(add(multiply(a, a), multiply(b, b))));
}
