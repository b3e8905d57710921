#include "big.h"

#include <string.h>

static const uint16_t powers_of_five[] = {1, 5, 25, 125, 625, 3125, 15625};
enum { FIVES_AT_ONCE = sizeof powers_of_five / sizeof *powers_of_five - 1 };

void __big_multiply_add(struct big *n, uint16_t factor, uint16_t addend)
{
    uint32_t carry = addend;
    for (uint16_t *limb = n->limbs, *end = limb + n->count; limb != end; carry >>= 16) {
        carry += (uint32_t)*limb * factor;
        *limb++ = carry;
    }
    if (carry != 0)
        n->limbs[n->count++] = carry;
}

uint16_t __big_divide(struct big *n, uint16_t divisor)
{
    uint16_t rest = 0;
    for (uint16_t *limb = n->limbs + n->count; limb-- != n->limbs;) {
        uint32_t part = (uint32_t)rest << 16 | *limb;
        *limb = part / divisor;
        rest = (unsigned)part - (unsigned)*limb * divisor;
    }
    if (n->count != 0 && n->limbs[n->count - 1] == 0)
        n->count--;
    return rest;
}

bool __big_scale(struct big *n, int twos, int fives)
{
    /* Grow first and shrink afterwards, so that the result is rounded only once. */
    int limbs = twos >> 4;
    __big_multiply_add(n, 1U << (twos & 15), 0);
    for (; fives > 0; fives -= fives < FIVES_AT_ONCE ? fives : FIVES_AT_ONCE)
        __big_multiply_add(n, powers_of_five[fives < FIVES_AT_ONCE ? fives : FIVES_AT_ONCE], 0);
    if (limbs > 0 && n->count != 0) {
        memmove(n->limbs + limbs, n->limbs, n->count * sizeof *n->limbs);
        memset(n->limbs, 0, limbs * sizeof *n->limbs);
        n->count += limbs;
    }

    uint16_t lost = 0;
    if (limbs < 0) {
        unsigned dropped = (unsigned)-limbs < n->count ? (unsigned)-limbs : n->count;
        for (unsigned i = 0; i < dropped; i++)
            lost |= n->limbs[i];
        n->count -= dropped;
        memmove(n->limbs, n->limbs + dropped, n->count * sizeof *n->limbs);
    }
    for (; fives < 0; fives += FIVES_AT_ONCE)
        lost |= __big_divide(n, powers_of_five[-fives < FIVES_AT_ONCE ? -fives : FIVES_AT_ONCE]);
    return lost != 0;
}
