/* Reading numbers from text: one parser serves strtol, wcstol and scanf, and one strtod and its kin. */
#ifndef READER_H
#define READER_H

#include <stddef.h>

#include "real.h"

/* A source of characters that looks one ahead and never goes back. */
struct reader {
    long current;                    /* the next character; at the end, 0 or negative */
    long (*fetch)(struct reader *);  /* gets the character at index `consumed` */
    void *source;
    size_t consumed;
    size_t accepted; /* the length of the longest whole number so far: 1 in "1e+" */
};

static inline void advance(struct reader *reader)
{
    reader->consumed++;
    reader->current = reader->fetch(reader);
}

/* Notes that the text up to here is a whole number. */
static inline void accept(struct reader *reader)
{
    reader->accepted = reader->consumed;
}

static inline bool is_space(long c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Begin reading a string, and skip its leading white space. */
void __read_string(struct reader *, const char *);
void __read_wide_string(struct reader *, const wchar_t *);

/* Passes the next character if it is `wanted`, in either case. */
bool __read_character(struct reader *, char wanted);

/* Passes a sign, and returns whether it was a minus. */
bool __read_sign(struct reader *);

/* The next character's value as a digit, or 36 if it is none in any base. */
unsigned __peek_digit(const struct reader *);

/* As strtol does, for a type whose largest value is `most`. */
uint64_t __read_integer(struct reader *, int base, bool is_signed, uint64_t most);

/* As strtod does. Returns the number's bits. */
uint64_t __read_float(struct reader *, enum format);

/* Defines a function of the strtol or strtod kind, whose result is `value`. */
#define STRING_TO_NUMBER(declaration, begin, type, value) \
    type declaration                                      \
    {                                                     \
        struct reader reader;                             \
        begin(&reader, text);                             \
        type result = value;                              \
        if (end)                                          \
            *end = (void *)(text + reader.accepted);      \
        return result;                                    \
    }

#endif
