/* Integer steps that the 64-bit helpers and the mathematics share. */
#ifndef ARITHMETIC_H
#define ARITHMETIC_H

#include <stdint.h>

static inline uint32_t high_half(uint64_t n)
{
    return n >> 32;
}

static inline uint64_t join_halves(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* A MUL and a MULH. */
static inline uint64_t multiply_32(uint32_t a, uint32_t b)
{
    return (uint64_t)a * b;
}

/* A MULH: the product of two fractions of 32 bits. */
static inline uint32_t multiply_high_32(uint32_t a, uint32_t b)
{
    return high_half(multiply_32(a, b));
}

/* Returns the high half of the 128-bit product, and stores the low half. */
uint64_t __multiply_64(uint64_t a, uint64_t b, uint64_t *low);

/* Returns the 32-bit quotient in the low half and the remainder in the high half. The divisor has
 * its top bit set, and is greater than `high`. */
uint64_t __divide_64_by_32(uint32_t high, uint32_t low, uint32_t divisor);

/* One step of long division: brings `next` down beside `*rest`, returns the quotient's next 32
 * bits and leaves the remainder in `*rest`. The divisor has its top bit set, and exceeds `*rest`. */
uint32_t __divide_96_by_64(uint64_t *rest, uint32_t next, uint64_t divisor);

#endif
