/* printf to streams and to strings. */
#include <stdint.h>
#include <string.h>

#include "stream.h"
#include "variadic.h"

struct string_sink {
    char *next;
    size_t room;
};

/* What does not fit is dropped, but still counted by printf. */
static bool write_to_string(FILE *stream, const char *bytes, size_t count)
{
    struct string_sink *sink = stream->state;
    if (count > sink->room)
        count = sink->room;
    memcpy(sink->next, bytes, count);
    sink->next += count;
    sink->room -= count;
    return true;
}

int vsnprintf(char *text, size_t size, const char *format, va_list arguments)
{
    static const struct stream_driver driver = {.write = write_to_string};
    struct string_sink sink = {text, size ? size - 1 : 0};
    FILE stream = {.driver = &driver, .state = &sink};
    int result = vfprintf(&stream, format, arguments);
    if (size)
        *sink.next = '\0';
    return result;
}

int vsprintf(char *text, const char *format, va_list arguments)
{
    return vsnprintf(text, SIZE_MAX, format, arguments);
}

int vprintf(const char *format, va_list arguments)
{
    return vfprintf(stdout, format, arguments);
}

VARIADIC(printf(const char *format, ...), vfprintf(stdout, format, arguments))
VARIADIC(fprintf(FILE *stream, const char *format, ...), vfprintf(stream, format, arguments))
VARIADIC(sprintf(char *text, const char *format, ...), vsnprintf(text, SIZE_MAX, format, arguments))
VARIADIC(snprintf(char *text, size_t size, const char *format, ...), vsnprintf(text, size, format, arguments))
