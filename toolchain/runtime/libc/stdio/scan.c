/* The heart of scanf and wscanf. */
#include "scan.h"

#include <errno.h>
#include <string.h>

#include "length.h"

/* Linked only where the compiler sees a format that may hold a float conversion. */
__attribute__((__weak__)) uint64_t __read_float(struct reader *, enum format);

enum outcome { MATCHED, MISMATCH, NO_INPUT };

/* Stands in for a character that lies beyond the field's width, and so has not been read. */
#define PAST_FIELD (-2L)

struct scanner {
    const struct scan_family *family;
    FILE *stream;
    const char *format;
    va_list arguments;
    size_t consumed; /* by earlier fields, for %n */
    int assigned;
    bool converted;

    /* The current field. */
    struct reader reader;
    size_t width;
    unsigned char size;
    void *to;
};

static long format_character(const struct scanner *scanner, const char *at)
{
    return scanner->family->character_size == 1 ? (unsigned char)*at : *(const wchar_t *)at;
}

static long peek_format(const struct scanner *scanner)
{
    return format_character(scanner, scanner->format);
}

static long next_format(struct scanner *scanner)
{
    long c = peek_format(scanner);
    if (c != '\0')
        scanner->format += scanner->family->character_size;
    return c;
}

static bool skip_format(struct scanner *scanner, char wanted)
{
    return peek_format(scanner) == wanted && next_format(scanner);
}

static long fetch(struct reader *reader)
{
    struct scanner *scanner = reader->source;
    return reader->consumed < scanner->width ? scanner->family->get(scanner->stream) : PAST_FIELD;
}

static void begin_field(struct scanner *scanner, size_t width)
{
    scanner->width = width;
    scanner->reader = (struct reader){.fetch = fetch, .source = scanner};
    scanner->reader.current = fetch(&scanner->reader);
}

static enum outcome end_field(struct scanner *scanner, bool matched)
{
    struct reader *reader = &scanner->reader;
    if (reader->current >= 0)
        scanner->family->unget(reader->current, scanner->stream);
    scanner->consumed += reader->consumed;
    return matched ? MATCHED : reader->consumed == 0 && reader->current < 0 ? NO_INPUT : MISMATCH;
}

static void skip_space(struct scanner *scanner)
{
    begin_field(scanner, SIZE_MAX);
    while (is_space(scanner->reader.current))
        advance(&scanner->reader);
    end_field(scanner, true);
}

static enum outcome match_literal(struct scanner *scanner, long wanted)
{
    begin_field(scanner, 1);
    if (scanner->reader.current == wanted)
        advance(&scanner->reader);
    return end_field(scanner, scanner->reader.consumed != 0);
}

/* Whether `c` is in the scan set whose text, such as "^a-z_", runs from `set` to `end`. */
static bool is_in_set(const struct scanner *scanner, const char *set, const char *end, long c)
{
    unsigned step = scanner->family->character_size;
    bool inverted = format_character(scanner, set) == '^';
    for (set += inverted * step; set < end; set += step) {
        long first = format_character(scanner, set), last = first;
        if (set + 2 * step < end && format_character(scanner, set + step) == '-')
            last = format_character(scanner, set += 2 * step);
        if (c >= first && c <= last)
            return !inverted;
    }
    return inverted;
}

/* %c, %s and %[ */
static enum outcome scan_text(struct scanner *scanner, long conversion, size_t width)
{
    const char *set = scanner->format, *set_end = set;
    if (conversion == '[') {
        skip_format(scanner, '^');
        do { /* a bracket that comes first is a member */
            if (next_format(scanner) == '\0')
                return MISMATCH;
            set_end = scanner->format;
        } while (!skip_format(scanner, ']'));
    }

    struct reader *reader = &scanner->reader;
    unsigned char size = scanner->size == sizeof(long) ? sizeof(wchar_t) : sizeof(char);
    mbstate_t state = {0};
    char *to = scanner->to;
    begin_field(scanner, width ? width : conversion == 'c' ? 1 : SIZE_MAX);
    for (long c; (c = reader->current) >= 0; advance(reader)) {
        if (conversion == 's' ? is_space(c) : conversion == '[' && !is_in_set(scanner, set, set_end, c))
            break;
        if (!to)
            continue;
        int stored = size;
        if (size == scanner->family->character_size)
            store_integer(to, size, c);
        else if ((stored = scanner->family->convert(to, c, &state)) < 0)
            return NO_INPUT;
        to += stored;
    }
    if (conversion == 'c')
        return end_field(scanner, reader->consumed == scanner->width);
    if (to && reader->consumed != 0)
        store_integer(to, size, 0);
    return end_field(scanner, reader->consumed != 0);
}

static int base_of(long conversion)
{
    switch (conversion) {
    case 'i': return 0;
    case 'b': return 2;
    case 'o': return 8;
    case 'd': case 'u': return 10;
    case 'p': case 'x': case 'X': return 16;
    default: return -1;
    }
}

static enum outcome scan_number(struct scanner *scanner, long conversion, size_t width)
{
    struct reader *reader = &scanner->reader;
    int base = base_of(conversion);
    long lower = conversion | 0x20;
    if (base < 0 && !((lower == 'a' || (lower >= 'e' && lower <= 'g')) && __read_float)) {
        errno = EINVAL;
        return MISMATCH;
    }

    /* The number goes to the caller only once all of the field is known to be part of it. */
    unsigned char size = conversion == 'p' ? sizeof(void *) : scanner->size ? scanner->size : sizeof(int);
    uint64_t bits;
    begin_field(scanner, width ? width : SIZE_MAX);
    if (base >= 0) {
        bool is_signed = conversion == 'd' || conversion == 'i';
        bits = __read_integer(reader, base, is_signed, is_signed ? INT64_MAX : UINT64_MAX);
    } else {
        size = scanner->size >= sizeof(long) ? sizeof(double) : sizeof(float);
        bits = __read_float(reader, size == sizeof(double) ? DOUBLE_FORMAT : FLOAT_FORMAT);
    }
    bool matched = reader->consumed != 0 && reader->accepted == reader->consumed;
    if (matched && scanner->to)
        memcpy(scanner->to, &bits, size); /* the low bytes come first */
    return end_field(scanner, matched);
}

static enum outcome scan_directive(struct scanner *scanner)
{
    bool is_skipped = skip_format(scanner, '*');
    size_t width = 0;
    while (peek_format(scanner) >= '0' && peek_format(scanner) <= '9')
        width = width * 10 + (next_format(scanner) - '0');
    scanner->size = 0;
    for (unsigned char size; (size = apply_length(peek_format(scanner), scanner->size)); next_format(scanner))
        scanner->size = size;

    long conversion = next_format(scanner);
    if (conversion != 'c' && conversion != '[' && conversion != 'n')
        skip_space(scanner);
    if (conversion == '%')
        return match_literal(scanner, '%');
    scanner->to = is_skipped ? NULL : va_arg(scanner->arguments, void *);
    if (conversion == 'n') {
        if (scanner->to)
            store_integer(scanner->to, scanner->size, scanner->consumed);
        return MATCHED;
    }

    bool is_text = conversion == 'c' || conversion == 's' || conversion == '[';
    enum outcome outcome = (is_text ? scan_text : scan_number)(scanner, conversion, width);
    if (outcome == MATCHED) {
        scanner->converted = true;
        scanner->assigned += !is_skipped;
    }
    return outcome;
}

int __scan(const struct scan_family *family, FILE *stream, const void *format, va_list arguments)
{
    struct scanner scanner = {.family = family, .stream = stream, .format = format};
    enum outcome outcome = MATCHED;
    va_copy(scanner.arguments, arguments);
    for (long c; outcome == MATCHED && (c = next_format(&scanner)) != '\0';) {
        if (is_space(c))
            skip_space(&scanner);
        else
            outcome = c == '%' ? scan_directive(&scanner) : match_literal(&scanner, c);
    }
    va_end(scanner.arguments);
    return outcome == NO_INPUT && !scanner.converted ? EOF : scanner.assigned;
}
