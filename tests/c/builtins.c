#include "check.h"
#include <limits.h>

static_assert(__builtin_clz(1) == 15 && __builtin_clzl(1) == 31 && __builtin_ctzll(1LL << 40) == 40);
static_assert(__builtin_constant_p(2 + 3) && __builtin_choose_expr(0, 1.0, 2) == 2 && __builtin_strlen("abc") == 3);

#define OVERFLOWS(op, a, b, type, wanted) ({ \
    type result; \
    bool overflowed = __builtin_##op##_overflow(OPAQUE(a), OPAQUE(b), &result); \
    assert(result == (wanted)); \
    overflowed; })

int main(void)
{
    assert(__builtin_popcountl(OPAQUE(0xF0F0F)) == 12 && __builtin_parity(OPAQUE(7)) == 1);
    assert(__builtin_ffs(OPAQUE(0)) == 0 && __builtin_ffsll(OPAQUE(1LL << 40)) == 41);
    assert(__builtin_clrsb(OPAQUE(-1)) == 15 && __builtin_clrsbl(OPAQUE(255)) == 23);
    assert(__builtin_bswap32(OPAQUE(0x11223344)) == 0x44332211 && __builtin_expect(OPAQUE(5), 1) == 5);
    assert(!__builtin_constant_p(OPAQUE(1)) && __builtin_abs(OPAQUE(-4)) == 4);

#ifdef __OPTIMIZE__
    extern void never_defined(void);
    if (-1 >> OPAQUE(3) != -1)
        never_defined();
#endif

    assert(OVERFLOWS(add, 32767, 1, int, INT_MIN) && !OVERFLOWS(add, 32767, 1, long, 32768));
    assert(OVERFLOWS(sub, 0u, 1u, unsigned, 65535) && !OVERFLOWS(sub, 0u, 1u, int, -1));
    assert(OVERFLOWS(mul, 0xFFFFFFFF, 0xFFFFFFFF, long, 1) && OVERFLOWS(mul, 65535u, 65535u, int, 1));
    assert(OVERFLOWS(add, LLONG_MAX, 1, long long, LLONG_MIN) && !OVERFLOWS(add, ULLONG_MAX, -1, unsigned long long, ULLONG_MAX - 1));
    assert(OVERFLOWS(sub, LLONG_MIN, 1, long long, LLONG_MAX) && !OVERFLOWS(sub, 0, 1ull << 63, long long, LLONG_MIN));
    assert(OVERFLOWS(mul, 1LL << 32, 1LL << 32, long long, 0) && !OVERFLOWS(mul, -(1LL << 32), 1LL << 31, long long, LLONG_MIN));
    assert(OVERFLOWS(mul, -1, LLONG_MIN, long long, LLONG_MIN) && !OVERFLOWS(mul, 0, LLONG_MIN, unsigned char, 0));

    /* The typed forms convert their operands first. */
    unsigned wrapped;
    long whole;
    assert(__builtin_uadd_overflow(-1, 1, &wrapped) && wrapped == 0 && !__builtin_smull_overflow(300, 300, &whole));
}
