/* The bits of IEEE 754 numbers: a sign, a biased exponent, then a fraction with a hidden 1 before it. */
#ifndef IEEE_H
#define IEEE_H

#include <stdbool.h>
#include <stdint.h>

#define FLOAT_FRACTION_BITS 23
#define FLOAT_BIAS 127
#define FLOAT_HIDDEN 0x00800000UL
#define FLOAT_QUIET 0x00400000UL
#define FLOAT_INFINITY 0x7F800000UL
#define FLOAT_SIGN 0x80000000UL

#define DOUBLE_FRACTION_BITS 52
#define DOUBLE_BIAS 1023
#define DOUBLE_HIDDEN 0x0010000000000000ULL
#define DOUBLE_QUIET 0x0008000000000000ULL
#define DOUBLE_INFINITY 0x7FF0000000000000ULL
#define DOUBLE_SIGN 0x8000000000000000ULL

union float_view {
    float value;
    uint32_t bits;
};

union double_view {
    double value;
    uint64_t bits;
};

static inline uint32_t float_bits(float x) { return (union float_view){.value = x}.bits; }
static inline float float_from(uint32_t bits) { return (union float_view){.bits = bits}.value; }
static inline uint64_t double_bits(double x) { return (union double_view){.value = x}.bits; }
static inline double double_from(uint64_t bits) { return (union double_view){.bits = bits}.value; }

/* The exponent without its bias. Zero and subnormals give -BIAS; infinity and NaN give BIAS + 1. */
static inline int float_exponent(uint32_t bits)
{
    return (int)(bits >> FLOAT_FRACTION_BITS & 0xFF) - FLOAT_BIAS;
}

static inline int double_exponent(uint64_t bits)
{
    return (int)((uint32_t)(bits >> 32) >> (DOUBLE_FRACTION_BITS - 32) & 0x7FF) - DOUBLE_BIAS;
}

/* A normal number's digits, moved up so that the hidden 1 is the top bit. */
static inline uint32_t float_digits(uint32_t bits) { return bits << 8 | FLOAT_SIGN; }
static inline uint64_t double_digits(uint64_t bits) { return bits << 11 | DOUBLE_SIGN; }

/* To pack a number, add its digits to this. The field is one too low: the hidden bit makes up the
 * difference, and a carry out of rounding moves the exponent on by itself. */
static inline uint32_t float_field(int exponent)
{
    return (uint32_t)(exponent + FLOAT_BIAS - 1) << FLOAT_FRACTION_BITS;
}

static inline uint64_t double_field(int exponent)
{
    return (uint64_t)((uint32_t)(exponent + DOUBLE_BIAS - 1) << (DOUBLE_FRACTION_BITS - 32)) << 32;
}

/* Drops a double's 11 spare digits, rounding to nearest and ties to even. */
static inline uint64_t round_to_53_bits(uint64_t digits)
{
    uint32_t low = digits;
    return (digits >> 11) + (((low & 0x7FF) + 0x3FF + (low >> 11 & 1)) >> 11);
}

#endif
