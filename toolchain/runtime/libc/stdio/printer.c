/* Where printf's text goes: its buffer, and the padding round a field. */
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "format.h"

/* Nearly every program links this file, so its size counts. */
#define OUT_OF_LINE __attribute__((__noinline__))

static inline void store(struct printer *printer, const char *bytes, size_t count)
{
    char *to = printer->next;
    printer->next = to + count;
    printer->room -= count;
    memcpy(to, bytes, count);
}

static void pass_on(struct printer *printer, const char *bytes, size_t count)
{
    printer->passed += count;
    if (printer->stream && count != 0 && !__stream_write(printer->stream, bytes, count))
        printer->failed = true;
}

void __print_flush(struct printer *printer)
{
    size_t count = printer->next - printer->buffer;
    printer->next = printer->buffer;
    printer->room += count;
    pass_on(printer, printer->buffer, count);
}

static void overflow(struct printer *printer, const char *bytes, size_t count)
{
    size_t fitting = printer->room;
    store(printer, bytes, fitting);
    if (printer->stream)
        __print_flush(printer);
    pass_on(printer, bytes + fitting, count - fitting);
}

OUT_OF_LINE void __print_bytes(struct printer *printer, const char *bytes, size_t count)
{
    if (count <= printer->room)
        store(printer, bytes, count);
    else
        overflow(printer, bytes, count);
}

OUT_OF_LINE void __print_run(struct printer *printer, char c, long count)
{
    char run[16];
    if (count <= 0)
        return;
    __builtin_memset(run, c, sizeof run);
    for (; count > (long)sizeof run; count -= sizeof run)
        __print_bytes(printer, run, sizeof run);
    __print_bytes(printer, run, count);
}

void __begin_field(struct printer *printer, const char *prefix, long length)
{
    size_t prefix_length = *prefix ? strlen(prefix) : 0;
    unsigned char padding = printer->flags & (FLAG_LEFT | FLAG_ZERO);
    printer->width -= length + (long)prefix_length;
    if (padding == 0)
        __print_run(printer, ' ', printer->width);
    if (prefix_length != 0)
        __print_bytes(printer, prefix, prefix_length);
    if (padding == FLAG_ZERO)
        __print_run(printer, '0', printer->width);
}

void __end_field(struct printer *printer)
{
    if (printer->flags & FLAG_LEFT)
        __print_run(printer, ' ', printer->width);
}

int __print_result(const struct printer *printer)
{
    if (printer->failed)
        return -1;
    if (printed_so_far(printer) > INT_MAX) {
        errno = EOVERFLOW;
        return -1;
    }
    return printed_so_far(printer);
}
