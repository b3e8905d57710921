#ifndef UTF8_H
#define UTF8_H

#include <stddef.h>

/* Writes one to four bytes and returns how many. Returns 0 and sets errno if `c` is no character. */
unsigned __encode_utf8(char *bytes, wchar_t c);

static inline _Bool is_continuation_byte(char byte)
{
    return (byte & 0xC0) == 0x80;
}

static inline _Bool is_unicode_scalar(unsigned long c)
{
    return c < 0xD800 || (c >= 0xE000 && c <= 0x10FFFF);
}

#endif
