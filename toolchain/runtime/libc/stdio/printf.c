/* printf to streams and to strings. */
#include <stdint.h>

#include "format.h"
#include "variadic.h"

/* Each write to a stream has a cost of its own, so the pieces of a line are gathered into one. */
int vfprintf(FILE *stream, const char *format, va_list arguments)
{
    char buffer[128];
    struct printer printer = {buffer, buffer, sizeof buffer, stream, .arguments = arguments};
    __print_format(&printer, format);
    __print_flush(&printer);
    return __print_result(&printer);
}

int vsnprintf(char *text, size_t size, const char *format, va_list arguments)
{
    struct printer printer = {text, text, size ? size - 1 : 0, .arguments = arguments};
    __print_format(&printer, format);
    if (size)
        *printer.next = '\0';
    return __print_result(&printer);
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
