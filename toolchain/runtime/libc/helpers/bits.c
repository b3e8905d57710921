/* Counting bits, which the CPU has no instruction for. */
#include "arithmetic.h"

/* Adds neighbouring bits in parallel: in pairs, then fours, then bytes. */
int __popcountsi2(uint32_t n)
{
    n -= n >> 1 & 0x55555555;
    n = (n & 0x33333333) + (n >> 2 & 0x33333333);
    return ((n + (n >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}

int __popcountdi2(uint64_t n)
{
    return __popcountsi2(high_half(n)) + __popcountsi2(n);
}
