/* Whole numbers long enough to hold any double exactly, in binary or decimal. With them printf and
 * strtod need no floating point, and round correctly. */
#ifndef BIG_H
#define BIG_H

#include <stdbool.h>
#include <stdint.h>

/* No digit of a decimal beyond this many can change which double is nearest, but for not being 0. */
#define SIGNIFICANT_DIGITS 772

struct big {
    unsigned count;      /* limbs in use; the last of them is not zero */
    uint16_t limbs[172]; /* least significant first */
};

/* n = n * factor + addend */
void __big_multiply_add(struct big *n, uint16_t factor, uint16_t addend);

/* n = n / divisor. Returns the remainder. */
uint16_t __big_divide(struct big *n, uint16_t divisor);

/* n = n * 2^twos * 5^fives, rounded down. Returns whether that lost anything. */
bool __big_scale(struct big *n, int twos, int fives);

static inline int big_bit_length(const struct big *n)
{
    return n->count ? 16 * n->count - __builtin_clz(n->limbs[n->count - 1]) : 0;
}

#endif
