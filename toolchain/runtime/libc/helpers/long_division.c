/* Unsigned 64-bit division, from the CPU's 32-bit DIV.
 *
 * This is long division as on paper. Each digit is guessed from the divisor's leading digit alone.
 * When the divisor's top bit is set, the guess is at most 2 too high, which the next digit reveals. */
#include "arithmetic.h"

/* Divides `*rest` with one more 16-bit digit after it. */
static inline uint32_t divide_48_by_32(uint32_t *rest, uint16_t next, uint32_t divisor)
{
    uint32_t guess = *rest / (divisor >> 16);
    uint32_t have = (*rest - guess * (divisor >> 16)) << 16 | next;
    uint32_t owed = guess * (divisor & 0xFFFF);
    *rest = have - owed;
    if (have < owed) {
        do { /* add the divisor back until the remainder wraps round to positive */
            guess--;
            *rest += divisor;
        } while (*rest >= divisor);
    }
    return guess;
}

uint64_t __divide_64_by_32(uint32_t high, uint32_t low, uint32_t divisor)
{
    uint32_t quotient = divide_48_by_32(&high, low >> 16, divisor) << 16;
    quotient |= divide_48_by_32(&high, low, divisor);
    return join_halves(high, quotient);
}

uint32_t __divide_96_by_64(uint64_t *rest, uint32_t next, uint64_t divisor)
{
    uint32_t leading = high_half(divisor), top = high_half(*rest);
    /* The guess can reach 2^32. It then wraps, and is always lowered into range again. */
    _Bool overflows = top == leading;
    uint64_t division = __divide_64_by_32(overflows ? 0 : top, *rest, leading);
    uint32_t guess = division;
    uint64_t have = join_halves(high_half(division), next);
    uint64_t owed = multiply_32(guess, divisor) + join_halves(overflows ? divisor : 0, 0);
    uint64_t left = have - owed;
    if (have < owed) {
        do {
            guess--;
            left += divisor;
        } while (left >= divisor);
    }
    *rest = left;
    return guess;
}

/* Returns one of the two results. Each caller gets a copy without the work for the other. */
__attribute__((__always_inline__)) static inline uint64_t divide(uint64_t dividend, uint64_t divisor,
                                                                 _Bool wants_remainder)
{
    uint32_t high = high_half(dividend), low = dividend;
    if (high_half(divisor) != 0) {
        if (dividend < divisor)
            return wants_remainder ? dividend : 0;
        int shift = __builtin_clzl(high_half(divisor));
        uint64_t rest = dividend >> (32 - shift);
        uint32_t quotient = __divide_96_by_64(&rest, low << shift, divisor << shift);
        return wants_remainder ? rest >> shift : quotient;
    }

    uint32_t small = divisor, upper = 0;
    if (high == 0)
        return wants_remainder ? low % small : low / small;
    if (high >= small) { /* a divisor of zero faults here or just above, as it should */
        upper = high / small;
        high -= upper * small;
    }
    int shift = __builtin_clzl(small);
    uint64_t rest = join_halves(high, low) << shift;
    uint64_t both = __divide_64_by_32(high_half(rest), rest, small << shift);
    return wants_remainder ? high_half(both) >> shift : join_halves(upper, both);
}

uint64_t __udivdi3(uint64_t dividend, uint64_t divisor) { return divide(dividend, divisor, 0); }
uint64_t __umoddi3(uint64_t dividend, uint64_t divisor) { return divide(dividend, divisor, 1); }
