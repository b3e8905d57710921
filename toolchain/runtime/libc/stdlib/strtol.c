/* Strings, narrow and wide, to integers. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <wchar.h>

#include "../number/reader.h"

#define TO_INTEGER(narrow, wide, type, is_signed, most)                                      \
    STRING_TO_NUMBER(narrow(const char *text, char **end, int base), __read_string, type,    \
                     __read_integer(&reader, base, is_signed, most))                         \
    STRING_TO_NUMBER(wide(const wchar_t *text, wchar_t **end, int base), __read_wide_string, \
                     type, __read_integer(&reader, base, is_signed, most))

TO_INTEGER(strtol, wcstol, long, true, LONG_MAX)
TO_INTEGER(strtoul, wcstoul, unsigned long, false, ULONG_MAX)
TO_INTEGER(strtoll, wcstoll, long long, true, LLONG_MAX)
TO_INTEGER(strtoull, wcstoull, unsigned long long, false, ULLONG_MAX)
TO_INTEGER(strtoimax, wcstoimax, intmax_t, true, INTMAX_MAX)
TO_INTEGER(strtoumax, wcstoumax, uintmax_t, false, UINTMAX_MAX)

/* These need not notice overflow, which lets the common two be small and quick. */
long atol(const char *text)
{
    while (is_space(*text))
        text++;
    bool negative = *text == '-';
    if (negative || *text == '+')
        text++;
    unsigned long value = 0;
    while (*text >= '0' && *text <= '9')
        value = value * 10 + (*text++ - '0');
    return negative ? -value : value;
}

int atoi(const char *text)
{
    return atol(text);
}

long long atoll(const char *text)
{
    return strtoll(text, NULL, 10);
}
