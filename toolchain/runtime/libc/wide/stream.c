/* Wide characters on streams, which carry them as UTF-8. */
#include "../stdio/stream.h"

#include <errno.h>
#include <limits.h>
#include <wchar.h>

#include "utf8.h"

int fwide(FILE *stream, int mode)
{
    if (stream->orientation == 0 && mode != 0)
        stream->orientation = mode > 0 ? 1 : -1;
    return stream->orientation;
}

wint_t fputwc(wchar_t c, FILE *stream)
{
    char bytes[MB_LEN_MAX];
    unsigned length = __encode_utf8(bytes, c);
    fwide(stream, 1);
    return length != 0 && __stream_write(stream, bytes, length) ? c : WEOF;
}

int fputws(const wchar_t *text, FILE *stream)
{
    while (*text)
        if (fputwc(*text++, stream) == WEOF)
            return EOF;
    return 0;
}

wint_t fgetwc(FILE *stream)
{
    mbstate_t state = {0};
    fwide(stream, 1);
    for (int c; (c = fgetc(stream)) != EOF;) {
        char byte = c;
        wchar_t wide;
        size_t used = mbrtowc(&wide, &byte, 1, &state);
        if (used <= 1)
            return wide;
        if (used == (size_t)-1) {
            stream->flags |= STREAM_ERROR;
            break;
        }
    }
    if (!mbsinit(&state))
        errno = EILSEQ;
    return WEOF;
}

wint_t ungetwc(wint_t c, FILE *stream)
{
    char bytes[MB_LEN_MAX];
    unsigned length = c == WEOF ? 0 : __encode_utf8(bytes, c);
    if (length == 0 || stream->pushed + length > sizeof stream->pushback)
        return WEOF;
    while (length != 0)
        ungetc((unsigned char)bytes[--length], stream);
    return c;
}

wchar_t *fgetws(wchar_t *line, int size, FILE *stream)
{
    int length = 0;
    wint_t c = 0;
    while (c != '\n' && length + 1 < size && (c = fgetwc(stream)) != WEOF)
        line[length++] = c;
    if (size <= 0 || (c == WEOF && (length == 0 || !feof(stream))))
        return NULL;
    line[length] = 0;
    return line;
}

wint_t putwc(wchar_t c, FILE *stream) { return fputwc(c, stream); }
wint_t putwchar(wchar_t c) { return fputwc(c, stdout); }
wint_t getwc(FILE *stream) { return fgetwc(stream); }
wint_t getwchar(void) { return fgetwc(stdin); }
