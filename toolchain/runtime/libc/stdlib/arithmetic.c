/* Absolute values, and division that gives both of its results. */
#include <inttypes.h>
#include <stdlib.h>

int abs(int n) { return n < 0 ? -n : n; }
long labs(long n) { return n < 0 ? -n : n; }
long long llabs(long long n) { return n < 0 ? -n : n; }
intmax_t imaxabs(intmax_t n) { return llabs(n); }

/* Multiplying back is cheaper than dividing again. */
#define DIVISION(name, result, type)                       \
    result name(type n, type divisor)                      \
    {                                                      \
        type quotient = n / divisor;                       \
        return (result){quotient, n - quotient * divisor}; \
    }

DIVISION(div, div_t, int)
DIVISION(ldiv, ldiv_t, long)
DIVISION(lldiv, lldiv_t, long long)
DIVISION(imaxdiv, imaxdiv_t, intmax_t)
