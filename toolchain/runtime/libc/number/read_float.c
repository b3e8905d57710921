/* Text to floating point, correctly rounded. */
#include "big.h"
#include "reader.h"

/* Exponents are held to this: far beyond any format's range, and any string's length. */
#define HUGE_EXPONENT 100000000L

/* The digits of a number without its point, and the power of the base that they are scaled by. */
struct mantissa {
    struct big digits;
    int count; /* leading zeros aside */
    long scale;
    bool inexact;
};

static bool read_word(struct reader *reader, const char *word)
{
    while (*word)
        if (!__read_character(reader, *word++))
            return false;
    accept(reader);
    return true;
}

static void read_nan_detail(struct reader *reader)
{
    if (!__read_character(reader, '('))
        return;
    while (__peek_digit(reader) < 36 || reader->current == '_')
        advance(reader);
    read_word(reader, ")");
}

static void read_mantissa(struct reader *reader, struct mantissa *mantissa, unsigned base)
{
    int room = base == 10 ? SIGNIFICANT_DIGITS : 17;
    bool after_point = false;
    for (;;) {
        unsigned digit = __peek_digit(reader);
        if (digit < base) {
            if (mantissa->count < room) {
                __big_multiply_add(&mantissa->digits, base, digit);
                mantissa->count += mantissa->digits.count != 0;
                mantissa->scale -= after_point;
            } else {
                mantissa->inexact |= digit != 0;
                mantissa->scale += !after_point;
            }
            advance(reader);
            accept(reader);
        } else if (reader->current == '.' && !after_point) {
            bool follows_digit = reader->accepted == reader->consumed;
            after_point = true;
            advance(reader);
            if (follows_digit && reader->accepted != 0)
                accept(reader);
        } else {
            return;
        }
    }
}

static long read_exponent(struct reader *reader, char letter)
{
    bool follows_number = reader->accepted != 0 && reader->accepted == reader->consumed;
    if (!follows_number || !__read_character(reader, letter))
        return 0;
    bool negative = __read_sign(reader);
    long exponent = 0;
    for (unsigned digit; (digit = __peek_digit(reader)) < 10; accept(reader)) {
        if (exponent < HUGE_EXPONENT)
            exponent = exponent * 10 + digit;
        advance(reader);
    }
    return negative ? -exponent : exponent;
}

static int clamp(long n, int least, int most)
{
    return n < least ? least : n > most ? most : n;
}

/* The number mantissa * 2^twos * 5^fives. */
static real evaluate(struct mantissa *mantissa, int twos, int fives)
{
    struct big *n = &mantissa->digits;
    if (n->count == 0)
        return __make_real(0, 0, false);

    /* Scale to a little over 64 bits (1189 / 512 is just above log2(5)), and then to just 64. */
    int shift = 67 - big_bit_length(n) - (int)(fives * 1189L >> 9);
    bool inexact = __big_scale(n, shift, fives);
    int excess = big_bit_length(n) - 64;
    inexact |= __big_scale(n, -excess, 0);

    uint64_t digits = 0;
    for (int i = 4; i-- != 0;)
        digits = digits << 16 | n->limbs[i];
    return (real){digits | inexact | mantissa->inexact, 63 + twos - shift + excess, false};
}

static real read_finite(struct reader *reader)
{
    struct mantissa mantissa;
    mantissa.digits.count = mantissa.count = mantissa.scale = mantissa.inexact = 0;
    if (read_word(reader, "0") && __read_character(reader, 'x')) {
        read_mantissa(reader, &mantissa, 16);
        return evaluate(&mantissa, clamp(4 * mantissa.scale + read_exponent(reader, 'p'), -2000, 2000), 0);
    }
    read_mantissa(reader, &mantissa, 10);
    /* Any number above 10^310 overflows, and any below 10^-330 is rounded to zero. */
    int tens = clamp(mantissa.scale + read_exponent(reader, 'e') + mantissa.count, -330, 311) - mantissa.count;
    return evaluate(&mantissa, tens, tens);
}

uint64_t __read_float(struct reader *reader, enum format format)
{
    uint64_t sign = __read_sign(reader) ? sign_bit_of(format) : 0, magnitude;
    if ((reader->current | 0x20) == 'i') {
        if (read_word(reader, "inf"))
            read_word(reader, "inity");
        magnitude = infinity_of(format);
    } else if ((reader->current | 0x20) == 'n') {
        if (read_word(reader, "nan"))
            read_nan_detail(reader);
        magnitude = nan_of(format);
    } else {
        magnitude = __pack_real_checked(read_finite(reader), format);
    }
    return reader->accepted != 0 ? sign | magnitude : 0;
}
