/* Sine, cosine and tangent.
 *
 * An angle is first measured in turns, by multiplying it by 1/(2 pi). Whole turns do not matter, so
 * however large the angle is, only a short stretch of that constant's digits is needed. */
#include "internal.h"

/* A whole number of quarter turns, and a rest of at most an eighth of a turn either way. */
struct angle {
    real radians;
    unsigned quarters;
};

/* The binary places of 1/(2 pi), after 64 zeros. */
static const uint32_t turns_per_radian[] = {
    0x00000000, 0x00000000, 0x28BE60DB, 0x9391054A, 0x7F09D5F4, 0x7D4D3770, 0x36D8A566, 0x4F10E410,
    0x7F9458EA, 0xF7AEF158, 0x6DC91B8E, 0x909374B8, 0x01924BBA, 0x82746487, 0x3F877AC7, 0x2C4A69CF,
    0xBA208D7D, 0x4BAED121, 0x3A671C09, 0xAD17DF90, 0x4E64758E, 0x60D4CE7D, 0x272117E2, 0xEF7E4A0E,
    0xC7FE25FF, 0xF7816603, 0xFBCBC462, 0xD6829B47, 0xDB4D9FB3, 0xC9F2C26D, 0xD3D18FD9, 0xA797FA8B,
    0x5D49EEB1, 0xFAF97C5E, 0xCF41CE7D, 0xE294A4BA, 0x9AFED7EC, 0x47E35742, 0x1580CC11,
};

uint32_t __turn_bits(int skipped)
{
    const uint32_t *word = turns_per_radian + (unsigned)(skipped + 64) / 32;
    return high_half(join_halves(word[0], word[1]) << (skipped & 31));
}

static uint64_t turn_bits_64(int skipped)
{
    return join_halves(__turn_bits(skipped), __turn_bits(skipped + 32));
}

/* Splits a part of a turn, given to 128 places. */
static struct angle split_turn(fraction high, fraction low)
{
    unsigned quarters = (high + (REAL_TOP_BIT >> 2)) >> 62;
    high -= (uint64_t)quarters << 62;
    bool negative = high >> 63;
    if (negative) {
        high = ~high + (low == 0);
        low = -low;
    }
    int zeros = high != 0 ? __builtin_clzll(high) : 63;
    real turns = __make_real(high << zeros | low >> (64 - zeros), -1 - zeros, negative);
    return (struct angle){multiply(turns, scale(PI, 1)), quarters};
}

static struct angle reduce(double x)
{
    real size = __from_double(fabs(x));
    if (size.exponent < -1)
        return (struct angle){size, 0};
    int skipped = size.exponent - 63;
    uint64_t low, ignored;
    uint64_t high = __multiply_64(size.digits, turn_bits_64(skipped + 64), &low);
    uint64_t lowest = __multiply_64(size.digits, turn_bits_64(skipped + 128), &ignored);
    low += lowest;
    return split_turn(high + size.digits * turn_bits_64(skipped) + (low < lowest), low);
}

/* The sine of the angle plus some more quarter turns. One more gives the cosine. */
static real sine(const struct angle *angle, unsigned more)
{
    unsigned quarters = angle->quarters + more;
    fraction size = __to_fixed(with_sign(angle->radians, false), 64);
    bool is_cosine = quarters & 1;
    fraction drop = __series(__multiply_fractions(size, size), __inverse_factorials + !is_cosine, 2, 9, true);
    real result = !is_cosine ? __adjust(angle->radians, drop, true) : drop != 0 ? (real){-drop, -1, false} : ONE;
    return quarters & 2 ? negate(result) : result;
}

real __sin_pi_real(real x)
{
    real turns = scale(with_sign(x, false), -1);
    struct angle angle = split_turn(__to_fixed(turns, 64), __to_fixed(turns, 128));
    return sine(&angle, x.negative ? 2 : 0);
}

static double of_non_finite(double x)
{
    return is_nan(x) ? x : __domain_error();
}

double sin(double x)
{
    if (!is_finite(x))
        return of_non_finite(x);
    struct angle angle = reduce(x);
    return __to_double(sine(&angle, is_negative(x) ? 2 : 0));
}

double cos(double x)
{
    if (!is_finite(x))
        return of_non_finite(x);
    struct angle angle = reduce(x);
    return __to_double(sine(&angle, 1));
}

double tan(double x)
{
    if (!is_finite(x))
        return of_non_finite(x);
    struct angle angle = reduce(x);
    return __to_double(divide(sine(&angle, is_negative(x) ? 2 : 0), sine(&angle, 1)));
}
