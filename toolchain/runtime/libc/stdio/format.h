/* What the parts of printf share. */
#ifndef FORMAT_H
#define FORMAT_H

#include <stdarg.h>

#include "length.h"
#include "stream.h"

enum { FLAG_LEFT = 1, FLAG_PLUS = 2, FLAG_SPACE = 4, FLAG_ALTERNATE = 8, FLAG_ZERO = 16, FLAG_GROUP = 32 };

/* A call of printf in progress, with the directive that it has reached. */
struct printer {
    char *buffer, *next;
    size_t room;   /* after `next` */
    FILE *stream;  /* empties the buffer. Without one, what does not fit is dropped */
    size_t passed; /* how much has gone to the stream, or been dropped */
    va_list arguments;
    bool failed;

    unsigned char flags;
    long width;         /* once a field has begun, the padding that is still owed */
    int precision;      /* negative when none is given */
    unsigned char size; /* of the argument, as apply_length gives it */
    char conversion;
};

void __print_bytes(struct printer *, const char *bytes, size_t count);

/* Prints `count` spaces or zeros. A negative count prints none. */
void __print_run(struct printer *, char c, long count);

/* Bracket a field whose body has `length` characters, with the padding that the width asks for.
 * The prefix is a sign or a radix mark: spaces go before it and zeros after it. */
void __begin_field(struct printer *, const char *prefix, long length);
void __end_field(struct printer *);

/* Reads the directive that follows a '%', and returns the text after it. */
const char *__parse_directive(struct printer *, const char *format);
void __print_directive(struct printer *);

/* Prints a whole format, and leaves the last of the text in the buffer. */
void __print_format(struct printer *, const char *format);

/* Empties the buffer into the stream. */
void __print_flush(struct printer *);

/* What printf returns. */
int __print_result(const struct printer *);

/* Prints the next argument, a double. */
void __format_float(struct printer *);

static inline size_t printed_so_far(const struct printer *printer)
{
    return printer->passed + (printer->next - printer->buffer);
}

static inline const char *sign_prefix(const struct printer *printer, bool negative)
{
    return negative ? "-" : printer->flags & FLAG_PLUS ? "+" : printer->flags & FLAG_SPACE ? " " : "";
}

#endif
