/* Unformatted input. Bytes come first from the pushback, then from what the driver has fetched. */
#include <errno.h>
#include <string.h>

#include "stream.h"

static bool refill(FILE *stream)
{
    if (!stream->orientation)
        stream->orientation = -1;
    if (stream->flags & STREAM_END)
        return false;
    int result = -1;
    if (stream->driver->fill)
        result = stream->driver->fill(stream);
    else
        errno = EBADF;
    if (result <= 0)
        stream->flags |= result == 0 ? STREAM_END : STREAM_ERROR;
    return result > 0;
}

int fgetc(FILE *stream)
{
    if (stream->pushed)
        return stream->pushback[--stream->pushed];
    if (stream->next == stream->end && !refill(stream))
        return EOF;
    return *stream->next++;
}

int getc(FILE *stream)
{
    return fgetc(stream);
}

int getchar(void)
{
    return fgetc(stdin);
}

int ungetc(int c, FILE *stream)
{
    if (c == EOF || stream->pushed == sizeof stream->pushback)
        return EOF;
    stream->flags &= ~STREAM_END;
    return stream->pushback[stream->pushed++] = c;
}

/* Copies up to `most` bytes that are already fetched, and leaves a '\n' unread. */
static unsigned take_until_line_end(FILE *stream, char *to, unsigned most)
{
    size_t ready = stream->pushed ? 0 : stream->end - stream->next;
    if (most > ready)
        most = ready;
    const unsigned char *line_end = memchr(stream->next, '\n', most);
    unsigned count = line_end ? line_end - stream->next : most;
    memcpy(to, stream->next, count);
    stream->next += count;
    return count;
}

char *fgets(char *line, int size, FILE *stream)
{
    if (size <= 0)
        return NULL;
    char *end = line;
    for (unsigned room = size - 1; room != 0;) {
        int c = fgetc(stream);
        if (c == EOF) {
            if (end == line || !(stream->flags & STREAM_END))
                return NULL;
            break;
        }
        *end++ = c;
        room--;
        if (c == '\n')
            break;
        unsigned taken = take_until_line_end(stream, end, room);
        end += taken;
        room -= taken;
    }
    *end = '\0';
    return line;
}

size_t fread(void *items, size_t size, size_t count, FILE *stream)
{
    char *to = items;
    size_t wanted = size * count;
    if (wanted == 0)
        return 0;
    for (; wanted != 0 && stream->pushed; wanted--)
        *to++ = stream->pushback[--stream->pushed];
    while (wanted != 0) {
        if (stream->next == stream->end && !refill(stream))
            return (size_t)(to - (char *)items) / size;
        size_t ready = stream->end - stream->next;
        if (ready > wanted)
            ready = wanted;
        memcpy(to, stream->next, ready);
        stream->next += ready;
        to += ready;
        wanted -= ready;
    }
    return count;
}
