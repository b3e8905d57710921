/* Signed division, which the CPU lacks. The quotient rounds toward zero, so it is that of the
 * magnitudes, and the remainder takes the dividend's sign. */
#include <stdint.h>

#define SIGNED_DIVISION(divide, modulo, bits)                                \
    static uint##bits##_t magnitude_##bits(int##bits##_t n)                  \
    {                                                                        \
        return n < 0 ? -(uint##bits##_t)n : (uint##bits##_t)n;               \
    }                                                                        \
    int##bits##_t divide(int##bits##_t a, int##bits##_t b)                   \
    {                                                                        \
        uint##bits##_t quotient = magnitude_##bits(a) / magnitude_##bits(b); \
        return (a ^ b) < 0 ? -quotient : quotient;                           \
    }                                                                        \
    int##bits##_t modulo(int##bits##_t a, int##bits##_t b)                   \
    {                                                                        \
        uint##bits##_t rest = magnitude_##bits(a) % magnitude_##bits(b);     \
        return a < 0 ? -rest : rest;                                         \
    }

SIGNED_DIVISION(__divhi3, __modhi3, 16)
SIGNED_DIVISION(__divsi3, __modsi3, 32)
SIGNED_DIVISION(__divdi3, __moddi3, 64)
