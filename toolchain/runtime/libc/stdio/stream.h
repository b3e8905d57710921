/* What a FILE is. The console, disk files and strings are all streams, each with its own driver,
 * so a program links the code of only those kinds that it opens. */
#ifndef STREAM_H
#define STREAM_H

#include <stdbool.h>
#include <stdio.h>

/* A driver leaves out what it cannot do. Each function sets errno when it fails. */
struct stream_driver {
    /* Writes all of the bytes, or fails. */
    bool (*write)(FILE *, const char *bytes, size_t count);
    /* Points `next` and `end` at more input. Returns 1, or 0 at the end, or -1 on an error. */
    int (*fill)(FILE *);
    /* Moves as fseek does, and returns the new position or -1. */
    long (*seek)(FILE *, long offset, int origin);
    bool (*flush)(FILE *);
};

enum { STREAM_END = 1, STREAM_ERROR = 2 };

struct __stream {
    const struct stream_driver *driver;
    void *state;                     /* the driver's own */
    const unsigned char *next, *end; /* input that the driver has fetched and nobody has read */
    unsigned char flags;
    unsigned char buffering;         /* as setvbuf takes it */
    signed char orientation;         /* as fwide returns it */
    unsigned char pushed;            /* how many bytes ungetc has put back */
    unsigned char pushback[4];       /* room for one whole UTF-8 character */
};

/* Writes through the driver, and marks the stream if that fails. */
bool __stream_write(FILE *, const char *bytes, size_t count);

/* Flush, or close, every open file. */
bool __flush_files(void);
void __close_files(void);

#endif
