/* Conversions between integers, float and double. The helpers take and return the numbers' bits.
 * C leaves a conversion to an integer that is too small undefined. Here it saturates. */
#include "../number/real.h"
#include "arithmetic.h"

/* `digits` has its top bit set, and its last bit set if anything was lost below it. */
static inline uint32_t round_to_float(uint32_t digits, int exponent)
{
    uint32_t kept = digits >> 8;
    uint32_t carry = ((digits & 0xFF) + 0x7F + (kept & 1)) >> 8;
    return float_field(exponent) + kept + carry;
}

static inline uint32_t float_of(uint32_t n)
{
    if (n == 0)
        return 0;
    int zeros = __builtin_clzl(n);
    return round_to_float(n << zeros, 31 - zeros);
}

static inline uint64_t double_of(uint32_t n)
{
    if (n == 0)
        return 0;
    int zeros = __builtin_clzl(n);
    n <<= zeros;
    return double_field(31 - zeros) + join_halves(n >> 11, n << 21);
}

uint32_t __floatunsisf(uint32_t n) { return float_of(n); }
uint64_t __floatunsidf(uint32_t n) { return double_of(n); }

uint32_t __floatsisf(int32_t n)
{
    return float_of(n < 0 ? -(uint32_t)n : (uint32_t)n) | (n & FLOAT_SIGN);
}

uint64_t __floatsidf(int32_t n)
{
    return double_of(n < 0 ? -(uint32_t)n : (uint32_t)n) | join_halves(n & FLOAT_SIGN, 0);
}

uint32_t __floatundisf(uint64_t n)
{
    if (n == 0)
        return 0;
    int zeros = __builtin_clzll(n);
    n <<= zeros;
    return round_to_float(high_half(n) | ((uint32_t)n != 0), 63 - zeros);
}

uint64_t __floatundidf(uint64_t n)
{
    if (n == 0)
        return 0;
    int zeros = __builtin_clzll(n);
    return double_field(63 - zeros) + round_to_53_bits(n << zeros);
}

uint32_t __floatdisf(int64_t n)
{
    return n < 0 ? __floatundisf(-(uint64_t)n) | FLOAT_SIGN : __floatundisf(n);
}

uint64_t __floatdidf(int64_t n)
{
    return n < 0 ? __floatundidf(-(uint64_t)n) | DOUBLE_SIGN : __floatundidf(n);
}

/* Defines a signed and an unsigned conversion, given the number's top `width` digits. */
#define TO_INTEGER(signed_name, unsigned_name, width, type, exponent_of, digits)           \
    int##width##_t signed_name(type bits)                                                  \
    {                                                                                      \
        int exponent = exponent_of(bits);                                                  \
        bool negative = bits >> (8 * sizeof bits - 1);                                     \
        if (exponent < 0)                                                                  \
            return 0;                                                                      \
        if (exponent >= width - 1)                                                         \
            return negative ? INT##width##_MIN : INT##width##_MAX;                         \
        int##width##_t whole = (digits) >> (width - 1 - exponent);                         \
        return negative ? -whole : whole;                                                  \
    }                                                                                      \
    uint##width##_t unsigned_name(type bits)                                               \
    {                                                                                      \
        int exponent = exponent_of(bits);                                                  \
        if (exponent < 0 || bits >> (8 * sizeof bits - 1))                                 \
            return 0;                                                                      \
        return exponent >= width ? UINT##width##_MAX : (digits) >> (width - 1 - exponent); \
    }

TO_INTEGER(__fixsfsi, __fixunssfsi, 32, uint32_t, float_exponent, float_digits(bits))
TO_INTEGER(__fixsfdi, __fixunssfdi, 64, uint32_t, float_exponent, join_halves(float_digits(bits), 0))
TO_INTEGER(__fixdfsi, __fixunsdfsi, 32, uint64_t, double_exponent, high_half(double_digits(bits)))
TO_INTEGER(__fixdfdi, __fixunsdfdi, 64, uint64_t, double_exponent, double_digits(bits))

uint64_t __extendsfdf2(uint32_t bits)
{
    uint32_t magnitude = bits & ~FLOAT_SIGN;
    int rebias = DOUBLE_BIAS - FLOAT_BIAS;
    if (magnitude >= FLOAT_INFINITY) {
        rebias *= 2;
        if (magnitude > FLOAT_INFINITY)
            magnitude |= FLOAT_QUIET;
    } else if (magnitude == 0) {
        rebias = 0;
    } else if (magnitude < FLOAT_HIDDEN) {
        int shift = __builtin_clzl(magnitude) - 8;
        magnitude <<= shift;
        rebias -= shift;
    }
    uint32_t high = (magnitude >> 3) + ((uint32_t)rebias << (DOUBLE_FRACTION_BITS - 32));
    return join_halves(high | (bits & FLOAT_SIGN), magnitude << 29);
}

uint32_t __truncdfsf2(uint64_t bits)
{
    uint32_t sign = high_half(bits) & FLOAT_SIGN;
    int exponent = double_exponent(bits);
    uint32_t digits = high_half(double_digits(bits)) | ((uint32_t)bits << 11 != 0);
    if (exponent > FLOAT_BIAS) {
        bool is_nan = (bits & ~DOUBLE_SIGN) > DOUBLE_INFINITY;
        return sign | FLOAT_INFINITY | (is_nan ? FLOAT_QUIET | digits >> 8 : 0);
    }
    if (exponent <= -FLOAT_BIAS) {
        int shift = 1 - FLOAT_BIAS - exponent;
        if (shift >= 32)
            return sign;
        digits = digits >> shift | (digits << (32 - shift) != 0);
        exponent += shift;
    }
    return sign | round_to_float(digits, exponent);
}
