/* The whole product of two 64-bit numbers, from their halves. */
#include "arithmetic.h"

uint64_t __multiply_64(uint64_t a, uint64_t b, uint64_t *low)
{
    /* No sum here can overflow: a product of halves leaves room for two more halves. */
    uint64_t lowest = multiply_32(a, b);
    uint64_t first = multiply_32(high_half(a), b) + high_half(lowest);
    uint64_t second = multiply_32(a, high_half(b)) + (uint32_t)first;
    *low = join_halves(second, lowest);
    return multiply_32(high_half(a), high_half(b)) + high_half(first) + high_half(second);
}
