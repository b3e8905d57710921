/* A stream's position, buffering and error state. */
#include <errno.h>
#include <string.h>

#include "stream.h"

/* Null in a program that opens no file. */
__attribute__((__weak__)) bool __flush_files(void);

int fflush(FILE *stream)
{
    if (!stream)
        return !__flush_files || __flush_files() ? 0 : EOF;
    if (!stream->driver->flush || stream->driver->flush(stream))
        return 0;
    stream->flags |= STREAM_ERROR;
    return EOF;
}

/* Each file keeps its own buffer. */
int setvbuf(FILE *stream, char *buffer, int mode, size_t size)
{
    (void)buffer, (void)size;
    if (mode != _IOFBF && mode != _IOLBF && mode != _IONBF)
        return -1;
    stream->buffering = mode;
    return 0;
}

void setbuf(FILE *stream, char *buffer)
{
    setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, BUFSIZ);
}

static long seek(FILE *stream, long offset, int origin)
{
    if (stream->driver->seek)
        return stream->driver->seek(stream, offset, origin);
    errno = ESPIPE;
    return -1;
}

int fseek(FILE *stream, long offset, int origin)
{
    if (seek(stream, origin == SEEK_CUR ? offset - stream->pushed : offset, origin) < 0)
        return -1;
    stream->pushed = 0;
    stream->flags &= ~STREAM_END;
    return 0;
}

long ftell(FILE *stream)
{
    long position = seek(stream, 0, SEEK_CUR);
    return position < 0 ? -1 : position - stream->pushed;
}

int fgetpos(FILE *stream, fpos_t *position)
{
    *position = ftell(stream);
    return *position < 0 ? -1 : 0;
}

int fsetpos(FILE *stream, const fpos_t *position)
{
    return fseek(stream, *position, SEEK_SET);
}

void rewind(FILE *stream)
{
    fseek(stream, 0, SEEK_SET);
    clearerr(stream);
}

void clearerr(FILE *stream)
{
    stream->flags &= ~(STREAM_END | STREAM_ERROR);
}

int feof(FILE *stream)
{
    return (stream->flags & STREAM_END) != 0;
}

int ferror(FILE *stream)
{
    return (stream->flags & STREAM_ERROR) != 0;
}

void perror(const char *context)
{
    const char *reason = strerror(errno);
    if (context && *context) {
        fputs(context, stderr);
        fputs(": ", stderr);
    }
    fputs(reason, stderr);
    fputc('\n', stderr);
}
