/* scanf from streams and from strings. */
#include <string.h>

#include "scan.h"
#include "variadic.h"

static long get_byte(FILE *stream)
{
    return fgetc(stream);
}

static void unget_byte(long c, FILE *stream)
{
    ungetc(c, stream);
}

static int store_as_wide(void *to, long c, mbstate_t *state)
{
    char byte = c;
    size_t result = mbrtowc(to, &byte, 1, state);
    return result == (size_t)-1 ? -1 : result == (size_t)-2 ? 0 : (int)sizeof(wchar_t);
}

int vfscanf(FILE *stream, const char *format, va_list arguments)
{
    static const struct scan_family narrow = {sizeof(char), get_byte, unget_byte, store_as_wide};
    return __scan(&narrow, stream, format, arguments);
}

/* Measures only a little at a time, so that picking numbers off a long text takes linear time. */
static int fill_from_string(FILE *stream)
{
    stream->end += strnlen((const char *)stream->end, 16);
    return stream->next != stream->end;
}

int vsscanf(const char *text, const char *format, va_list arguments)
{
    static const struct stream_driver driver = {.fill = fill_from_string};
    FILE stream = {.driver = &driver, .next = (const void *)text, .end = (const void *)text};
    return vfscanf(&stream, format, arguments);
}

int vscanf(const char *format, va_list arguments)
{
    return vfscanf(stdin, format, arguments);
}

VARIADIC(scanf(const char *format, ...), vscanf(format, arguments))
VARIADIC(fscanf(FILE *stream, const char *format, ...), vfscanf(stream, format, arguments))
VARIADIC(sscanf(const char *text, const char *format, ...), vsscanf(text, format, arguments))
