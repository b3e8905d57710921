/* wprintf. Numbers come from printf's own code; only text differs, since its widths count characters. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "../stdio/format.h"
#include "../stdio/variadic.h"

static void print_wide(struct printer *printer, wchar_t c)
{
    printer->failed |= fputwc(c, printer->stream) == WEOF;
    printer->passed++;
}

/* Takes a character from a wide or a UTF-8 string. Gives WEOF where that is malformed. */
static wint_t next_character(const char **text, bool is_wide)
{
    wchar_t c;
    size_t used = sizeof c;
    if (is_wide)
        memcpy(&c, *text, sizeof c);
    else if ((used = mbrtowc(&c, *text, MB_LEN_MAX, &(mbstate_t){0})) == (size_t)-1)
        return WEOF;
    *text += used;
    return c;
}

static void print_string(struct printer *printer)
{
    const char *text = va_arg(printer->arguments, const char *), *end = text;
    bool is_wide = printer->size == sizeof(long);
    long length = 0;
    for (wint_t c; length != printer->precision && (c = next_character(&end, is_wide)) != 0; length++)
        if (c == WEOF) {
            printer->failed = true;
            return;
        }
    __begin_field(printer, "", length);
    while (length-- != 0)
        print_wide(printer, next_character(&text, is_wide));
    __end_field(printer);
}

static void print_character(struct printer *printer)
{
    __begin_field(printer, "", 1);
    if (printer->size == sizeof(long))
        print_wide(printer, va_arg(printer->arguments, wint_t));
    else
        print_wide(printer, btowc(va_arg(printer->arguments, int)));
    __end_field(printer);
}

/* Prints the directive that follows a '%', and returns the text after it. */
static const wchar_t *print_directive(struct printer *printer, const wchar_t *format)
{
    char narrow[32] = "";
    for (unsigned i = 0; i + 1 < sizeof narrow && format[i] > 0 && format[i] < 0x80; i++)
        narrow[i] = format[i];
    format += __parse_directive(printer, narrow) - narrow;
    if (printer->conversion == 's')
        print_string(printer);
    else if (printer->conversion == 'c')
        print_character(printer);
    else
        __print_directive(printer);
    return format;
}

int vfwprintf(FILE *stream, const wchar_t *format, va_list arguments)
{
    struct printer printer = {.stream = stream, .arguments = arguments}; /* with no buffer */
    fwide(stream, 1);
    for (wchar_t c; !printer.failed && (c = *format++) != 0;) {
        if (c == '%')
            format = print_directive(&printer, format);
        else
            print_wide(&printer, c);
    }
    return __print_result(&printer);
}

struct wide_sink {
    wchar_t *next, *last;
};

/* Unlike snprintf, swprintf fails when its text does not fit. */
static bool write_to_wide_string(FILE *stream, const char *bytes, size_t count)
{
    struct wide_sink *sink = stream->state;
    for (const char *end = bytes + count; bytes < end; sink->next++) {
        if (sink->next == sink->last) {
            errno = EOVERFLOW;
            return false;
        }
        int used = mbtowc(sink->next, bytes, end - bytes);
        bytes += used > 0 ? used : 1;
    }
    return true;
}

int vswprintf(wchar_t *text, size_t size, const wchar_t *format, va_list arguments)
{
    static const struct stream_driver driver = {.write = write_to_wide_string};
    if (size == 0)
        return -1;
    struct wide_sink sink = {text, text + size - 1};
    FILE stream = {.driver = &driver, .state = &sink};
    int result = vfwprintf(&stream, format, arguments);
    *sink.next = 0;
    return result;
}

int vwprintf(const wchar_t *format, va_list arguments)
{
    return vfwprintf(stdout, format, arguments);
}

VARIADIC(wprintf(const wchar_t *format, ...), vwprintf(format, arguments))
VARIADIC(fwprintf(FILE *stream, const wchar_t *format, ...), vfwprintf(stream, format, arguments))
VARIADIC(swprintf(wchar_t *text, size_t size, const wchar_t *format, ...), vswprintf(text, size, format, arguments))
