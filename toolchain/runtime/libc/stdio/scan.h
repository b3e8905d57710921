/* What scanf and wscanf share. */
#ifndef SCAN_H
#define SCAN_H

#include <stdarg.h>
#include <wchar.h>

#include "../number/reader.h"
#include "stream.h"

/* How one of the two families reads its input and its format, and stores text. */
struct scan_family {
    unsigned char character_size; /* of the format */
    long (*get)(FILE *);
    void (*unget)(long c, FILE *);
    /* Stores a character of input as the other family's kind. Returns the bytes stored, or -1. */
    int (*convert)(void *to, long c, mbstate_t *);
};

int __scan(const struct scan_family *, FILE *, const void *format, va_list);

#endif
