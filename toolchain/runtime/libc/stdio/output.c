/* Unformatted output. */
#include <errno.h>
#include <string.h>

#include "stream.h"

bool __stream_write(FILE *stream, const char *bytes, size_t count)
{
    if (!stream->orientation)
        stream->orientation = -1;
    if (!stream->driver->write)
        errno = EBADF;
    else if (stream->driver->write(stream, bytes, count))
        return true;
    stream->flags |= STREAM_ERROR;
    return false;
}

int fputc(int c, FILE *stream)
{
    char byte = c;
    return __stream_write(stream, &byte, 1) ? (unsigned char)c : EOF;
}

int putc(int c, FILE *stream)
{
    return fputc(c, stream);
}

int putchar(int c)
{
    return fputc(c, stdout);
}

int fputs(const char *text, FILE *stream)
{
    return __stream_write(stream, text, strlen(text)) ? 0 : EOF;
}

int puts(const char *text)
{
    return fputs(text, stdout) == EOF ? EOF : fputs("\n", stdout);
}

size_t fwrite(const void *items, size_t size, size_t count, FILE *stream)
{
    return size != 0 && count != 0 && __stream_write(stream, items, size * count) ? count : 0;
}
