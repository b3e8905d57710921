/* The heart of printf: directives, integers and text. */
#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>

#include "../wide/utf8.h"
#include "format.h"

/* A weak reference does not make the linker fetch the definition. The compiler asks for it in any
 * file that passes a double as a variable argument, which is the only way for one to get here. */
__attribute__((__weak__)) void __format_float(struct printer *);

static void print_field(struct printer *printer, const char *prefix, int zeros, const char *text, size_t length)
{
    __begin_field(printer, prefix, zeros + length);
    if (zeros != 0)
        __print_run(printer, '0', zeros);
    __print_bytes(printer, text, length);
    __end_field(printer);
}

static void print_text(struct printer *printer, const char *text, size_t length)
{
    if (printer->width == 0)
        __print_bytes(printer, text, length);
    else
        print_field(printer, "", 0, text, length);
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

enum { MOST_DIGITS = 64 };

/* Zero comes with no digits, since a precision of 0 prints none for it. */
static void print_digits(struct printer *printer, const char *prefix, const char *digits, int count)
{
    int least = 1;
    if (printer->precision >= 0) {
        least = printer->precision;
        printer->flags &= ~FLAG_ZERO;
    }
    if (*prefix || least > count)
        print_field(printer, prefix, least > count ? least - count : 0, digits, count);
    else
        print_text(printer, digits, count);
}

static void print_decimal(struct printer *printer, bool is_signed)
{
    uint64_t value = next_integer(printer, is_signed);
    bool negative = is_signed && (int64_t)value < 0;
    if (negative)
        value = -value;

    /* The CPU divides at most 32 bits, so a longer number is divided in pieces, as on paper. */
    char digits[MOST_DIGITS], *end = digits + sizeof digits, *first = end;
    uint32_t high = value >> 32, low = value;
    while (high != 0) {
        uint32_t upper = high % 10 << 16 | low >> 16;
        uint32_t lower = upper % 10 << 16 | (low & 0xFFFF);
        *--first = '0' + lower % 10;
        high /= 10;
        low = upper / 10 << 16 | lower / 10;
    }
    for (; low != 0; low /= 10)
        *--first = '0' + low % 10;
    print_digits(printer, is_signed ? sign_prefix(printer, negative) : "", first, end - first);
}

/* Binary, octal or hexadecimal. */
static void print_bits(struct printer *printer, unsigned bits_a_digit, const char *radix_mark)
{
    char digits[MOST_DIGITS], *end = digits + sizeof digits, *first = end;
    char ten = printer->conversion == 'X' ? 'A' : 'a';
    for (uint64_t rest = next_integer(printer, false); rest != 0; rest >>= bits_a_digit) {
        unsigned digit = rest & ((1 << bits_a_digit) - 1);
        *--first = digit < 10 ? '0' + digit : ten + digit - 10;
    }
    bool is_alternate = printer->flags & FLAG_ALTERNATE;
    if (is_alternate && printer->conversion == 'o')
        *--first = '0'; /* octal's mark counts as a digit */
    bool is_marked = printer->conversion == 'p' || (is_alternate && first != end);
    print_digits(printer, is_marked ? radix_mark : "", first, end - first);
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
    print_text(printer, text, printer->precision < 0 ? strlen(text) : strnlen(text, limit));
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
    print_text(printer, bytes, count);
}

void __print_directive(struct printer *printer)
{
    switch (printer->conversion) {
    case 'd': case 'i': case 'u':
        print_decimal(printer, printer->conversion != 'u');
        return;
    case 'p':
        printer->size = sizeof(void *);
        /* fall through */
    case 'x': print_bits(printer, 4, "0x"); return;
    case 'X': print_bits(printer, 4, "0X"); return;
    case 'o': print_bits(printer, 3, ""); return;
    case 'b': print_bits(printer, 1, "0b"); return;
    case 'c': print_character(printer); return;
    case 's': print_string(printer); return;
    case '%': __print_bytes(printer, "%", 1); return;
    case 'n':
        store_integer(va_arg(printer->arguments, void *), printer->size, printed_so_far(printer));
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

void __print_format(struct printer *printer, const char *format)
{
    while (*format && !printer->failed) {
        if (*format == '%') {
            format = __parse_directive(printer, format + 1);
            __print_directive(printer);
        } else {
            const char *text = format;
            while (*++format && *format != '%') {
            }
            __print_bytes(printer, text, format - text);
        }
    }
}
