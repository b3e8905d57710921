#include "reader.h"

#include <errno.h>

#include "../helpers/arithmetic.h"

static long fetch_byte(struct reader *reader)
{
    return ((const unsigned char *)reader->source)[reader->consumed];
}

static long fetch_wide(struct reader *reader)
{
    return ((const wchar_t *)reader->source)[reader->consumed];
}

static void begin(struct reader *reader, const void *text, long (*fetch)(struct reader *))
{
    *reader = (struct reader){.fetch = fetch, .source = (void *)text};
    reader->current = fetch(reader);
    while (is_space(reader->current))
        advance(reader);
}

void __read_string(struct reader *reader, const char *text)
{
    begin(reader, text, fetch_byte);
}

void __read_wide_string(struct reader *reader, const wchar_t *text)
{
    begin(reader, text, fetch_wide);
}

bool __read_character(struct reader *reader, char wanted)
{
    if (reader->current != wanted && (wanted < 'a' || reader->current != wanted - 'a' + 'A'))
        return false;
    advance(reader);
    return true;
}

bool __read_sign(struct reader *reader)
{
    return !__read_character(reader, '+') && __read_character(reader, '-');
}

unsigned __peek_digit(const struct reader *reader)
{
    long c = reader->current;
    if (c >= '0' && c <= '9')
        return c - '0';
    c |= 0x20;
    return c >= 'a' && c <= 'z' ? c - 'a' + 10 : 36;
}

uint64_t __read_integer(struct reader *reader, int base, bool is_signed, uint64_t most)
{
    if (base < 0 || base == 1 || base > 36) {
        errno = EINVAL;
        return 0;
    }
    bool negative = __read_sign(reader);
    if ((base == 0 || base == 16) && __read_character(reader, '0')) {
        accept(reader);
        if (__read_character(reader, 'x'))
            base = 16;
        else if (base == 0)
            base = 8;
    }
    if (base == 0)
        base = 10;

    uint64_t value = 0;
    bool overflows = false;
    for (unsigned digit; (digit = __peek_digit(reader)) < (unsigned)base; accept(reader)) {
        if (value < UINT32_MAX / 36) { /* most numbers never need a wider product */
            value = (uint32_t)value * base + digit;
        } else {
            uint64_t low = multiply_32(value, base) + digit;
            uint64_t high = multiply_32(high_half(value), base) + high_half(low);
            overflows |= high_half(high) != 0;
            value = join_halves(high, low);
        }
        advance(reader);
    }

    most += is_signed && negative;
    if (overflows || value > most) {
        errno = ERANGE;
        return is_signed && negative ? -most : most;
    }
    return negative ? -value : value;
}
