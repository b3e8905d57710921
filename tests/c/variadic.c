#include "check.h"
#include <stdarg.h>

struct triple { char a; long b; char c; };

static long long total(const char *kinds, va_list list)
{
    long long sum = 0;
    for (; *kinds; kinds++)
        switch (*kinds) {
        case 'i': sum += va_arg(list, int); break;
        case 'L': sum += va_arg(list, long long); break;
        case 'd': sum += va_arg(list, double); break;
        case 'p': sum += *va_arg(list, int *); break;
        case 's': sum += va_arg(list, struct triple).b; break;
        }
    return sum;
}

static long long twice(const char *kinds, ...)
{
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    long long sum = total(kinds, list) + total(kinds, copy);
    va_end(copy);
    va_end(list);
    return sum;
}

static inline __attribute__((always_inline)) long long forward(const char *kinds, ...)
{
    return twice(kinds, 100, __builtin_va_arg_pack());
}

int main(void)
{
    int six = 6;
    assert(twice("iLdsp", (char)-1, 1LL << 40, 3.0f, (struct triple){ 1, 70000, 2 }, &six) == 2 * ((1LL << 40) + 70008));
    assert(forward("i") == 200 && forward("isd", (struct triple){ .b = 5 }, 2.0) == 214);
}
