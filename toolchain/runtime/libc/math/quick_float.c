/* The float functions that games call every frame. They follow their double namesakes' methods,
 * but in 32-bit fixed point, where a multiplication is one instruction. */
#include "internal.h"

#include <errno.h>

#define HALF_PI_31 0xC90FDAA2UL /* pi/2, to 31 places */

static bool is_normal(uint32_t bits)
{
    return (bits & ~FLOAT_SIGN) - FLOAT_HIDDEN < FLOAT_INFINITY - FLOAT_HIDDEN;
}

static float domain_error(void)
{
    errno = EDOM;
    return NAN;
}

/* digits * 2^-places, which must be zero or normal. */
static float to_float(uint32_t digits, int places, bool negative)
{
    uint32_t bits = float_bits(digits);
    if (bits != 0)
        bits -= (uint32_t)places << FLOAT_FRACTION_BITS;
    return float_from(bits | (uint32_t)negative << 31);
}

/* As __series, with the top halves of its coefficients. */
static inline uint32_t series(uint32_t x, const fraction *c, int step, int count, bool alternating)
{
    uint32_t sum = 0;
    while (count-- != 0) {
        uint32_t coefficient = high_half(c[step * count]);
        sum = multiply_high_32(x, alternating ? coefficient - sum : coefficient + sum);
    }
    return sum;
}

/* The square of digits * 2^-places, to 32 places. The number is below 1. */
static uint32_t square(uint32_t digits, int places)
{
    uint32_t size = places < 64 ? digits >> (places - 32) : 0;
    return multiply_high_32(size, size);
}

/* The sine of the magnitude of a normal number, plus some quarter turns. */
static float sine(uint32_t bits, unsigned quarters)
{
    int exponent = float_exponent(bits), places = 31 - exponent;
    uint32_t radians = float_digits(bits);
    bool negative = false;
    if (exponent >= -1) {
        uint32_t whole = radians >> 8;
        int skipped = exponent - FLOAT_FRACTION_BITS;
        uint64_t turn = join_halves(whole * __turn_bits(skipped), 0) + multiply_32(whole, __turn_bits(skipped + 32)) +
                        multiply_high_32(whole, __turn_bits(skipped + 64));
        quarters += (high_half(turn) + 0x20000000) >> 30;
        turn <<= 2;
        negative = turn >> 63;
        if (negative)
            turn = -turn;
        int zeros = __builtin_clzll(turn);
        radians = multiply_high_32(high_half(turn << zeros), HALF_PI_31);
        places = 31 + zeros;
        if (zeros == 0) { /* exactly an eighth of a turn */
            radians <<= 1;
            places++;
        }
    }

    bool is_cosine = quarters & 1, is_flipped = quarters & 2;
    uint32_t drop = series(square(radians, places), __inverse_factorials + !is_cosine, 2, 5, true);
    if (is_cosine)
        return to_float(~drop, 32, is_flipped);
    return to_float(radians - multiply_high_32(radians, drop), places, negative != is_flipped);
}

/* For zero, a subnormal, an infinity or NaN. */
static float sine_of_special(float x)
{
    return (float_bits(x) & ~FLOAT_SIGN) == FLOAT_INFINITY ? domain_error() : x;
}

float sinf(float x)
{
    uint32_t bits = float_bits(x);
    return is_normal(bits) ? sine(bits, bits >> 31 << 1) : sine_of_special(x);
}

float cosf(float x)
{
    uint32_t bits = float_bits(x);
    return is_normal(bits) ? sine(bits, 1) : bits & FLOAT_INFINITY ? sine_of_special(x) : 1;
}

float tanf(float x)
{
    return sinf(x) / cosf(x);
}

/* atan of a tangent up to 1, to 30 places. */
static uint32_t first_octant(uint32_t tangent_bits)
{
    int places = 31 - float_exponent(tangent_bits);
    uint32_t tangent = places < 63 ? float_digits(tangent_bits) >> (places - 31) : 0;
    unsigned k = ((tangent >> 27) + 1) / 2;
    int32_t above = tangent - ((uint32_t)k << 28);
    uint32_t divisor = 0x80000000 + (tangent >> 3) * k;
    uint32_t rest = divisor != 0 ? __divide_64_by_32(above < 0 ? -above : above, 0, divisor) : 0;
    rest -= multiply_high_32(rest, series(square(rest, 32), __inverse_odds, 1, 3, true));
    return (high_half(__eighth_arctangents[k]) + (above < 0 ? -rest : rest) + 2) >> 2;
}

float atan2f(float y, float x)
{
    uint32_t across = float_bits(x) & ~FLOAT_SIGN, up = float_bits(y) & ~FLOAT_SIGN;
    bool is_left = float_bits(x) >> 31, is_down = float_bits(y) >> 31, is_steep = up > across;
    uint32_t larger = is_steep ? up : across, smaller = is_steep ? across : up;
    if (larger > FLOAT_INFINITY)
        return x + y;
    uint32_t tangent = smaller == 0        ? 0
                       : smaller == larger ? float_bits(1)
                                           : float_bits(float_from(smaller) / float_from(larger));

    /* Fixed point would lose the digits of a small angle. */
    if (!is_steep && !is_left && tangent < float_bits(1 / 16.0F)) {
        if (!is_normal(tangent))
            return float_from(tangent | (uint32_t)is_down << 31);
        uint32_t digits = float_digits(tangent);
        int places = 31 - float_exponent(tangent);
        uint32_t drop = series(square(digits, places), __inverse_odds, 1, 3, true);
        return to_float(digits - multiply_high_32(digits, drop), places, is_down);
    }
    uint32_t angle = first_octant(tangent);
    if (is_steep)
        angle = HALF_PI_31 / 2 - angle;
    return to_float(is_left ? HALF_PI_31 - angle : angle, 30, is_down);
}

float atanf(float x)
{
    return atan2f(x, 1);
}

float expf(float x)
{
    uint32_t bits = float_bits(x);
    int exponent = float_exponent(bits);
    if (exponent < -25)
        return 1;
    if (exponent > FLOAT_BIAS)
        return bits == (FLOAT_SIGN | FLOAT_INFINITY) ? 0 : x;
    if (exponent > 7)
        return scalbnf(1, bits >> 31 ? -1000 : 1000);

    /* x / ln 2, to 32 places: its whole part is the power of two. */
    uint32_t digits = float_digits(bits);
    uint64_t product = multiply_32(digits, high_half(LOG2_E.digits));
    product += multiply_high_32(digits, (uint32_t)LOG2_E.digits);
    int64_t twos = product >> (30 - exponent);
    if (bits >> 31)
        twos = -twos;
    uint32_t rest = multiply_high_32(twos, high_half(LN_2.digits));
    rest += multiply_high_32(rest, series(rest, __inverse_factorials, 1, 9, false));
    return scalbnf(to_float(0x80000000 + rest / 2, 31, false), twos >> 32);
}

/* The 24 digits of a positive number, normal or not, and the exponent of the first of them. */
static inline uint32_t unpack(uint32_t bits, int *exponent)
{
    int shift = bits < FLOAT_HIDDEN ? __builtin_clzl(bits) - 8 : 0;
    *exponent = float_exponent(bits << shift) - shift;
    return float_digits(bits << shift) >> 8;
}

/* Long division, as many digits at a time as fit beside the remainder. */
float fmodf(float x, float y)
{
    uint32_t dividend = float_bits(x) & ~FLOAT_SIGN, divisor = float_bits(y) & ~FLOAT_SIGN;
    if (dividend > FLOAT_INFINITY || divisor > FLOAT_INFINITY)
        return NAN;
    if (dividend == FLOAT_INFINITY || divisor == 0)
        return domain_error();
    if (dividend < divisor)
        return x;
    int exponent, goal;
    uint32_t rest = unpack(dividend, &exponent);
    divisor = unpack(divisor, &goal);
    for (; exponent - goal > 8; exponent -= 8)
        rest = (rest << 8) % divisor;
    rest = (rest << (exponent - goal)) % divisor;
    return scalbnf(to_float(rest, FLOAT_FRACTION_BITS, float_bits(x) >> 31), goal);
}

float logf(float x)
{
    uint32_t bits = float_bits(x);
    if (bits << 1 == 0) {
        errno = ERANGE;
        return -INFINITY;
    }
    if (bits >= FLOAT_INFINITY)
        return bits > FLOAT_SIGN && bits <= (FLOAT_SIGN | FLOAT_INFINITY) ? domain_error() : x;

    /* x = 2^twos m with m near 1, and ln m = 2 atanh((m - 1) / (m + 1)). */
    int twos;
    uint32_t m = unpack(bits, &twos) << 7, one = 0x40000000;
    bool is_high = m > 0x5A82799A; /* sqrt(2) */
    twos += is_high;
    m >>= is_high;
    uint32_t distance = is_high ? one - m : m - one, sum = m + one, digits = 0;
    int places = 32;
    if (distance != 0) {
        int up = __builtin_clzl(distance) - 2;
        digits = __divide_64_by_32(distance << up << is_high, 0, sum << is_high);
        places += up;
        digits += multiply_high_32(digits, series(square(digits, places), __inverse_odds, 1, 5, false));
    }
    if (twos == 0)
        return to_float(digits, places - 1, is_high);

    /* The sum is at least ln(2) / 2, and below 128: it is formed to 32 places. */
    uint32_t rest = (uint64_t)digits << 1 >> (places - 32);
    uint64_t total = multiply_32(twos < 0 ? -twos : twos, high_half(LN_2.digits));
    total = is_high == (twos < 0) ? total + rest : total - rest;
    int spare = 32 - __builtin_clzl(high_half(total) | 1);
    return to_float(total >> spare, 32 - spare, twos < 0);
}
