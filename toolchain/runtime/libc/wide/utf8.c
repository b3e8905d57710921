#include <errno.h>

#include "utf8.h"

unsigned __encode_utf8(char *bytes, wchar_t c)
{
    if (!is_unicode_scalar(c)) {
        errno = EILSEQ;
        return 0;
    }
    unsigned length = c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
    for (unsigned i = length - 1; i != 0; i--, c >>= 6)
        bytes[i] = 0x80 | (c & 0x3F);
    /* The first byte of a sequence starts with as many ones as the sequence has bytes. */
    bytes[0] = length == 1 ? c : 0xFF00U >> length | c;
    return length;
}
