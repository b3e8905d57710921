/* The heart of printf: directives, fields, integers and text. */
#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>

#include "../wide/utf8.h"
#include "format.h"

/* A weak reference does not make the linker fetch the definition. The compiler asks for it in any
 * file that passes a double as a variable argument, which is the only way for one to get here. */
__attribute__((__weak__)) void __format_float(struct printer *);

void __print_bytes(struct printer *printer, const char *bytes, size_t count)
{
    if (count != 0 && !__stream_write(printer->stream, bytes, count))
        printer->failed = true;
    printer->written += count;
}

void __print_run(struct printer *printer, char c, long count)
{
    char run[16];
    if (count <= 0)
        return;
    memset(run, c, sizeof run);
    for (; count > 0; count -= sizeof run)
        __print_bytes(printer, run, count < (long)sizeof run ? (size_t)count : sizeof run);
}

void __begin_field(struct printer *printer, const char *prefix, long length)
{
    size_t prefix_length = strlen(prefix);
    printer->width -= length + (long)prefix_length;
    if (!(printer->flags & (FLAG_LEFT | FLAG_ZERO)))
        __print_run(printer, ' ', printer->width);
    __print_bytes(printer, prefix, prefix_length);
    if ((printer->flags & (FLAG_LEFT | FLAG_ZERO)) == FLAG_ZERO)
        __print_run(printer, '0', printer->width);
}

void __end_field(struct printer *printer)
{
    if (printer->flags & FLAG_LEFT)
        __print_run(printer, ' ', printer->width);
}

static void print_field(struct printer *printer, const char *prefix, int zeros, const char *text, size_t length)
{
    bool is_plain = printer->width == 0 && !*prefix && zeros == 0;
    if (!is_plain) {
        __begin_field(printer, prefix, zeros + length);
        __print_run(printer, '0', zeros);
    }
    __print_bytes(printer, text, length);
    if (!is_plain)
        __end_field(printer);
}

static inline char digit_for(unsigned digit, char ten)
{
    return digit < 10 ? '0' + digit : ten + digit - 10;
}

/* Writes digits backwards from `end`; zero has none. The CPU divides at most 32 bits, so a longer
 * number is divided in pieces, as on paper. */
static char *write_digits(char *end, uint64_t value, unsigned base, char ten)
{
    uint32_t high = value >> 32, low = value;
    while (high != 0) {
        uint32_t upper = high % base << 16 | low >> 16;
        uint32_t lower = upper % base << 16 | (low & 0xFFFF);
        *--end = digit_for(lower % base, ten);
        high /= base;
        low = upper / base << 16 | lower / base;
    }
    while (low != 0) {
        uint32_t quotient = low / base;
        *--end = digit_for((unsigned)low - (unsigned)quotient * base, ten);
        low = quotient;
    }
    return end;
}

static uint64_t next_integer(struct printer *printer, bool is_signed)
{
    if (printer->size == sizeof(long long))
        return va_arg(printer->arguments, unsigned long long);
    uint32_t value;
    if (printer->size == sizeof(long)) {
        value = va_arg(printer->arguments, unsigned long);
    } else {
        int narrow = va_arg(printer->arguments, int);
        if (printer->size == sizeof(char))
            narrow = is_signed ? (signed char)narrow : (unsigned char)narrow;
        value = is_signed ? (uint32_t)narrow : (unsigned)narrow;
    }
    return is_signed ? (uint64_t)(int32_t)value : value;
}

static void print_integer(struct printer *printer, unsigned base, const char *radix_mark)
{
    bool is_signed = printer->conversion == 'd' || printer->conversion == 'i';
    uint64_t value = next_integer(printer, is_signed);
    const char *prefix = "";
    if (is_signed) {
        bool negative = (int64_t)value < 0;
        prefix = sign_prefix(printer, negative);
        if (negative)
            value = -value;
    }

    char digits[64], *end = digits + sizeof digits;
    int length = end - write_digits(end, value, base, printer->conversion == 'X' ? 'A' : 'a');
    int least = 1;
    if (printer->precision >= 0) {
        least = printer->precision;
        printer->flags &= ~FLAG_ZERO;
    }
    if (printer->conversion == 'p' || (printer->flags & FLAG_ALTERNATE && radix_mark && length))
        prefix = radix_mark;
    if (printer->flags & FLAG_ALTERNATE && base == 8 && least <= length)
        least = length + 1;

    print_field(printer, prefix, least > length ? least - length : 0, end - length, length);
}

/* The precision counts bytes of UTF-8, and never cuts a character. */
static void print_wide_text(struct printer *printer, const wchar_t *text, size_t limit)
{
    char bytes[MB_LEN_MAX];
    size_t length = 0;
    const wchar_t *end = text;
    for (; length < limit && *end; end++) {
        unsigned count = __encode_utf8(bytes, *end);
        printer->failed |= count == 0;
        if (count == 0 || count > limit - length)
            break;
        length += count;
    }
    __begin_field(printer, "", length);
    while (text != end)
        __print_bytes(printer, bytes, __encode_utf8(bytes, *text++));
    __end_field(printer);
}

static void print_string(struct printer *printer)
{
    const void *text = va_arg(printer->arguments, const void *);
    size_t limit = printer->precision < 0 ? SIZE_MAX : (size_t)printer->precision;
    if (text && printer->size == sizeof(long)) {
        print_wide_text(printer, text, limit);
        return;
    }
    if (!text)
        text = "(null)";
    print_field(printer, "", 0, text, strnlen(text, limit));
}

static void print_character(struct printer *printer)
{
    char bytes[MB_LEN_MAX];
    unsigned count = 1;
    if (printer->size == sizeof(long))
        count = __encode_utf8(bytes, va_arg(printer->arguments, wchar_t));
    else
        bytes[0] = va_arg(printer->arguments, int);
    printer->failed |= count == 0;
    print_field(printer, "", 0, bytes, count);
}

void __print_directive(struct printer *printer)
{
    switch (printer->conversion) {
    case 'd': case 'i': case 'u':
        print_integer(printer, 10, NULL);
        return;
    case 'p':
        printer->size = sizeof(void *);
        /* fall through */
    case 'x': print_integer(printer, 16, "0x"); return;
    case 'X': print_integer(printer, 16, "0X"); return;
    case 'o': print_integer(printer, 8, NULL); return;
    case 'b': print_integer(printer, 2, "0b"); return;
    case 'c': print_character(printer); return;
    case 's': print_string(printer); return;
    case '%': __print_bytes(printer, "%", 1); return;
    case 'n':
        store_integer(va_arg(printer->arguments, void *), printer->size, printer->written);
        return;
    }
    char lower = printer->conversion | 0x20;
    if ((lower == 'a' || (lower >= 'e' && lower <= 'g')) && __format_float) {
        __format_float(printer);
    } else {
        /* A mistake, as in "100%\n". Showing it helps more than stopping does. */
        __print_bytes(printer, "%", 1);
        __print_bytes(printer, &printer->conversion, printer->conversion != '\0');
    }
}

/* A width or precision: digits, or a star that takes an argument. */
static int parse_number(struct printer *printer, const char **format)
{
    if (**format == '*') {
        ++*format;
        return va_arg(printer->arguments, int);
    }
    uint32_t number = 0;
    for (; **format >= '0' && **format <= '9'; ++*format) {
        number = number * 10 + (**format - '0');
        if (number > INT_MAX) {
            errno = EOVERFLOW;
            printer->failed = true;
            number = 0;
        }
    }
    return number;
}

static unsigned char flag_for(char c)
{
    switch (c) {
    case '-': return FLAG_LEFT;
    case '+': return FLAG_PLUS;
    case ' ': return FLAG_SPACE;
    case '#': return FLAG_ALTERNATE;
    case '0': return FLAG_ZERO;
    case '\'': return FLAG_GROUP; /* by thousands, which this locale does not do */
    default: return 0;
    }
}

/* Flags, width and precision. */
static const char *parse_layout(struct printer *printer, const char *format)
{
    for (unsigned char flag; (flag = flag_for(*format)); format++)
        printer->flags |= flag;

    printer->width = parse_number(printer, &format);
    if (printer->width < 0) {
        printer->width = -printer->width;
        printer->flags |= FLAG_LEFT;
    }

    if (*format == '.') {
        format++;
        printer->precision = parse_number(printer, &format);
    }
    return format;
}

const char *__parse_directive(struct printer *printer, const char *format)
{
    printer->flags = 0;
    printer->width = 0;
    printer->precision = -1;
    if (*format < 'A') /* most directives go straight to their letters */
        format = parse_layout(printer, format);

    printer->size = 0;
    for (unsigned char size; (size = apply_length(*format, printer->size)); format++)
        printer->size = size;

    printer->conversion = *format;
    return *format ? format + 1 : format;
}

int __print_result(const struct printer *printer)
{
    if (printer->failed)
        return -1;
    if (printer->written > INT_MAX) {
        errno = EOVERFLOW;
        return -1;
    }
    return printer->written;
}

int vfprintf(FILE *stream, const char *format, va_list arguments)
{
    struct printer printer = {.stream = stream};
    va_copy(printer.arguments, arguments);
    while (*format && !printer.failed) {
        if (*format == '%') {
            format = __parse_directive(&printer, format + 1);
            __print_directive(&printer);
        } else {
            const char *text = format;
            while (*++format && *format != '%') {
            }
            __print_bytes(&printer, text, format - text);
        }
    }
    va_end(printer.arguments);
    return __print_result(&printer);
}
