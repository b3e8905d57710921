/* printf's %a, %e, %f and %g. The digits are those of the exact value, rounded to nearest, ties to even. */
#include <string.h>

#include "../number/big.h"
#include "../number/ieee.h"
#include "format.h"

/* A number's digits, with zeros implied on either side. `point` of them stand before the point. */
struct numeral {
    char *digits;
    int count, point;
    bool inexact; /* something other than zeros follows the last digit */
    char room[SIGNIFICANT_DIGITS + 8];
};

/* The magnitude is mantissa * 2^exponent. */
struct binary {
    uint64_t mantissa;
    int exponent;
};

/* Finds the digits down to `places` after the point, which may be negative. */
static void expand(struct numeral *number, struct binary x, long places)
{
    struct big n;
    n.count = 0;
    for (uint64_t rest = x.mantissa; rest != 0; rest >>= 16)
        n.limbs[n.count++] = rest;

    /* A binary fraction ends after as many decimal places as it has binary ones. */
    int last_place = x.exponent < 0 ? -x.exponent : 0;
    int scale = places < last_place ? places : last_place;
    number->inexact = __big_scale(&n, x.exponent + scale, scale);

    char *end = number->room + sizeof number->room, *first = end;
    while (n.count != 0) {
        unsigned group = __big_divide(&n, 10000);
        for (int i = 0; i < 4 && (group != 0 || n.count != 0); i++, group /= 10)
            *--first = '0' + group % 10;
    }
    number->digits = first;
    number->count = end - first;
    number->point = x.mantissa != 0 ? number->count - scale : 1;
}

/* Keeps the first `kept` digits, and drops trailing zeros. */
static void round_digits(struct numeral *number, long kept)
{
    char *digits = number->digits;
    while (number->count != 0 && digits[number->count - 1] == '0' && !number->inexact)
        number->count--;
    if (kept < number->count) {
        bool more_follows = number->inexact || kept + 1 < number->count;
        bool is_odd = kept > 0 && digits[kept - 1] & 1;
        bool up = kept >= 0 && digits[kept] + (more_follows || is_odd) > '5';
        number->count = kept > 0 ? kept : 0;
        while (number->count != 0 && digits[number->count - 1] == (up ? '9' : '0'))
            number->count--;
        if (up && number->count == 0) {
            digits[number->count++] = '0';
            number->point++;
        }
        if (up)
            digits[number->count - 1]++;
    }
}

static void find_significant_digits(struct numeral *number, struct binary x, long wanted)
{
    /* 78913 / 2^18 is log10(2). This gives the leading digit's power of ten, or one less. */
    long top_bit = x.exponent + 63 - __builtin_clzll(x.mantissa | 1);
    expand(number, x, wanted - (top_bit * 78913 >> 18));
    round_digits(number, wanted);
}

/* Prints `count` digits, starting from the one at index `first`. */
static void print_digits(struct printer *printer, const struct numeral *number, int first, long count)
{
    if (first < 0) {
        long zeros = -first < count ? -first : count;
        __print_run(printer, '0', zeros);
        count -= zeros;
        first = 0;
    }
    if (first < number->count) {
        long stored = number->count - first < count ? number->count - first : count;
        __print_bytes(printer, number->digits + first, stored);
        count -= stored;
    }
    __print_run(printer, '0', count);
}

static void print_numeral(struct printer *printer, const char *prefix, const struct numeral *number,
                          long places, const char *suffix)
{
    int whole = number->point > 0 ? number->point : 1;
    bool has_point = places > 0 || printer->flags & FLAG_ALTERNATE;
    __begin_field(printer, prefix, whole + has_point + places + (long)strlen(suffix));
    print_digits(printer, number, number->point - whole, whole);
    __print_bytes(printer, ".", has_point);
    print_digits(printer, number, number->point, places);
    __print_bytes(printer, suffix, strlen(suffix));
    __end_field(printer);
}

static void print_with_exponent(struct printer *printer, const char *prefix, struct numeral *number,
                                long places, char letter, int exponent)
{
    char suffix[8], *first = suffix + sizeof suffix;
    unsigned rest = exponent < 0 ? -exponent : exponent;
    *--first = '\0';
    for (int least = letter == 'e' ? 2 : 1; least > 0 || rest != 0; least--, rest /= 10)
        *--first = '0' + rest % 10;
    *--first = exponent < 0 ? '-' : '+';
    *--first = printer->conversion < 'a' ? letter - 'a' + 'A' : letter;
    number->point = 1;
    print_numeral(printer, prefix, number, places, first);
}

static void print_hexadecimal(struct printer *printer, const char *sign, struct numeral *number,
                              struct binary x)
{
    enum { PLACES = DOUBLE_FRACTION_BITS / 4 };
    bool upper = printer->conversion == 'A';
    int places = printer->precision;
    if (places >= 0 && places < PLACES) {
        uint64_t unit = 1ULL << 4 * (PLACES - places);
        x.mantissa = (x.mantissa + unit / 2 - !(x.mantissa & unit)) & -unit;
    }
    number->digits = number->room;
    number->count = 1;
    for (int i = 0; i <= PLACES; i++) {
        int digit = x.mantissa >> 4 * (PLACES - i) & 15;
        number->digits[i] = digit < 10 ? '0' + digit : (upper ? 'A' : 'a') + digit - 10;
        if (digit != 0)
            number->count = i + 1;
    }
    char prefix[] = {*sign, '0', upper ? 'X' : 'x', '\0'};
    print_with_exponent(printer, prefix + !*sign, number, places < 0 ? number->count - 1 : places, 'p',
                        x.exponent + DOUBLE_FRACTION_BITS);
}

/* %g picks the style by the number's size, and normally leaves trailing zeros out. */
static void print_general(struct printer *printer, const char *sign, struct numeral *number,
                          struct binary x, int precision)
{
    long shown = precision != 0 ? precision : 1;
    find_significant_digits(number, x, shown);
    int exponent = number->point - 1;
    bool is_plain = exponent >= -4 && exponent < shown;
    if (!(printer->flags & FLAG_ALTERNATE))
        shown = number->count;
    long places = shown - (is_plain ? number->point : 1);
    if (is_plain)
        print_numeral(printer, sign, number, places > 0 ? places : 0, "");
    else
        print_with_exponent(printer, sign, number, places, 'e', exponent);
}

void __format_float(struct printer *printer)
{
    uint64_t bits = double_bits(va_arg(printer->arguments, double));
    const char *sign = sign_prefix(printer, bits >> 63);
    struct binary x = {bits & (DOUBLE_HIDDEN - 1), double_exponent(bits)};
    if (x.exponent > DOUBLE_BIAS) {
        const char *names = printer->conversion < 'a' ? "INFNAN" : "infnan";
        printer->flags &= ~FLAG_ZERO;
        __begin_field(printer, sign, 3);
        __print_bytes(printer, names + (x.mantissa != 0 ? 3 : 0), 3);
        __end_field(printer);
        return;
    }
    if (x.exponent > -DOUBLE_BIAS)
        x.mantissa |= DOUBLE_HIDDEN;
    else
        x.exponent = x.mantissa != 0 ? 1 - DOUBLE_BIAS : 0;
    x.exponent -= DOUBLE_FRACTION_BITS;

    struct numeral number;
    int precision = printer->precision < 0 ? 6 : printer->precision;
    switch (printer->conversion | 0x20) {
    case 'a':
        print_hexadecimal(printer, sign, &number, x);
        break;
    case 'e':
        find_significant_digits(&number, x, precision + 1L);
        print_with_exponent(printer, sign, &number, precision, 'e', number.point - 1);
        break;
    case 'f':
        expand(&number, x, precision + 1L);
        round_digits(&number, (long)number.point + precision);
        print_numeral(printer, sign, &number, precision, "");
        break;
    default:
        print_general(printer, sign, &number, x, precision);
    }
}
