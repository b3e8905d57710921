/* Counting bits, for the __builtin_ functions that the CPU has no instruction for. */
#include "arithmetic.h"

/* Adds neighbouring bits in parallel: in pairs, then fours, then bytes. */
int __popcountsi2(uint32_t n)
{
    n -= n >> 1 & 0x55555555;
    n = (n & 0x33333333) + (n >> 2 & 0x33333333);
    return ((n + (n >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}

int __clzsi2(uint32_t n) { return n ? __builtin_clzl(n) : 32; }
int __ffssi2(uint32_t n) { return 32 - __clzsi2(n & -n); }
int __ctzsi2(uint32_t n) { return n ? __ffssi2(n) - 1 : 32; }
int __paritysi2(uint32_t n) { return __popcountsi2(n) & 1; }

int __popcountdi2(uint64_t n) { return __popcountsi2(high_half(n)) + __popcountsi2(n); }
int __clzdi2(uint64_t n) { return high_half(n) ? __clzsi2(high_half(n)) : 32 + __clzsi2(n); }
int __ffsdi2(uint64_t n) { return 64 - __clzdi2(n & -n); }
int __ctzdi2(uint64_t n) { return n ? __ffsdi2(n) - 1 : 64; }
int __paritydi2(uint64_t n) { return __paritysi2(high_half(n) ^ (uint32_t)n); }
