/* wscanf from streams and from strings. */
#include <limits.h>

#include "../stdio/scan.h"
#include "../stdio/variadic.h"
#include "utf8.h"

static void unget_wide(long c, FILE *stream)
{
    ungetwc(c, stream);
}

static int store_as_utf8(void *to, long c, mbstate_t *state)
{
    return wcrtomb(to, c, state);
}

int vfwscanf(FILE *stream, const wchar_t *format, va_list arguments)
{
    static const struct scan_family wide = {sizeof(wchar_t), fgetwc, unget_wide, store_as_utf8};
    return __scan(&wide, stream, format, arguments);
}

struct wide_source {
    const wchar_t *next;
    unsigned char bytes[MB_LEN_MAX];
};

static int fill_from_wide_string(FILE *stream)
{
    struct wide_source *source = stream->state;
    if (!*source->next)
        return 0;
    unsigned length = __encode_utf8((char *)source->bytes, *source->next++);
    stream->next = source->bytes;
    stream->end = source->bytes + length;
    return length != 0 ? 1 : -1;
}

int vswscanf(const wchar_t *text, const wchar_t *format, va_list arguments)
{
    static const struct stream_driver driver = {.fill = fill_from_wide_string};
    struct wide_source source = {.next = text};
    FILE stream = {.driver = &driver, .state = &source};
    return vfwscanf(&stream, format, arguments);
}

int vwscanf(const wchar_t *format, va_list arguments)
{
    return vfwscanf(stdin, format, arguments);
}

VARIADIC(wscanf(const wchar_t *format, ...), vwscanf(format, arguments))
VARIADIC(fwscanf(FILE *stream, const wchar_t *format, ...), vfwscanf(stream, format, arguments))
VARIADIC(swscanf(const wchar_t *text, const wchar_t *format, ...), vswscanf(text, format, arguments))
