/* Files on the disk. Each has one buffer, which holds either input or output, never both. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "channel.h"
#include "stream.h"

struct file {
    FILE own_stream;   /* unused once freopen has attached the file to a standard stream */
    FILE *stream;
    struct file *next; /* in the list of open files */
    char handle;
    char access;       /* VC3_IO_OPEN_ bits */
    char temporary_name[L_tmpnam]; /* empty unless closing removes the file */
    unsigned unwritten;
    unsigned char buffer[BUFSIZ];
};

static struct file *open_files;

static int errno_for(int error)
{
    switch (error) {
    case VC3_IO_ERROR_MISSING: return ENOENT;
    case VC3_IO_ERROR_EXISTS: return EEXIST;
    case VC3_IO_ERROR_DENIED: return EACCES;
    case VC3_IO_ERROR_HANDLE: return EBADF;
    case VC3_IO_ERROR_INVALID: return EINVAL;
    case VC3_IO_ERROR_TOO_MANY: return EMFILE;
    case VC3_IO_ERROR_FULL: return ENOSPC;
    default: return EIO;
    }
}

/* Returns the command's result, or sets errno and returns -1. */
static long disk(char command, char handle, const void *address, long length)
{
    long result = channel_command(command, handle, address, length);
    if (result >= 0)
        return result;
    errno = errno_for(result);
    return -1;
}

static bool write_through(struct file *file, const void *bytes, size_t count)
{
    return disk(VC3_IO_WRITE, file->handle, bytes, count) == (long)count;
}

/* Empties the buffer, and leaves the disk's position where the program believes it to be. */
static bool flush_file(FILE *stream)
{
    struct file *file = stream->state;
    long unread = stream->end - stream->next;
    unsigned unwritten = file->unwritten;
    stream->next = stream->end;
    file->unwritten = 0;
    if (unread != 0)
        return disk(VC3_IO_SEEK_CURRENT, file->handle, NULL, -unread) >= 0;
    return unwritten == 0 || write_through(file, file->buffer, unwritten);
}

static bool write_file(FILE *stream, const char *bytes, size_t count)
{
    struct file *file = stream->state;
    if (!(file->access & VC3_IO_OPEN_WRITE)) {
        errno = EBADF;
        return false;
    }
    bool unbuffered = stream->buffering == _IONBF || count >= BUFSIZ ||
                      (stream->buffering == _IOLBF && memchr(bytes, '\n', count));
    bool must_flush = unbuffered || stream->next != stream->end || file->unwritten + count > BUFSIZ;
    if (must_flush && !flush_file(stream))
        return false;
    if (unbuffered)
        return write_through(file, bytes, count);
    memcpy(file->buffer + file->unwritten, bytes, count);
    file->unwritten += count;
    return true;
}

static int fill_from_file(FILE *stream)
{
    struct file *file = stream->state;
    long count = flush_file(stream) ? disk(VC3_IO_READ, file->handle, file->buffer, BUFSIZ) : -1;
    if (count <= 0)
        return count;
    stream->next = file->buffer;
    stream->end = file->buffer + count;
    return 1;
}

static long seek_in_file(FILE *stream, long offset, int origin)
{
    static const char commands[] = {
        [SEEK_SET] = VC3_IO_SEEK_START, [SEEK_CUR] = VC3_IO_SEEK_CURRENT, [SEEK_END] = VC3_IO_SEEK_END};
    struct file *file = stream->state;
    if (origin < SEEK_SET || origin > SEEK_END) {
        errno = EINVAL;
        return -1;
    }
    return flush_file(stream) ? disk(commands[origin], file->handle, NULL, offset) : -1;
}

/* Closes the file on the disk, but leaves its memory allocated. */
static bool detach(FILE *stream)
{
    struct file *file = stream->state, **link = &open_files;
    bool flushed = flush_file(stream);
    bool closed = disk(VC3_IO_CLOSE, file->handle, NULL, 0) >= 0;
    if (file->temporary_name[0])
        remove(file->temporary_name);
    while (*link != file)
        link = &(*link)->next;
    *link = file->next;
    return flushed && closed;
}

static const struct stream_driver file_driver = {
    .write = write_file, .fill = fill_from_file, .seek = seek_in_file, .flush = flush_file};
static const struct stream_driver closed_driver;

/* The VC3_IO_OPEN_ bits for one of fopen's modes, or 0. Text and binary files are alike. */
static char access_for(const char *mode)
{
    char access;
    switch (*mode) {
    case 'r': access = VC3_IO_OPEN_READ; break;
    case 'w': access = VC3_IO_OPEN_WRITE | VC3_IO_OPEN_CREATE | VC3_IO_OPEN_TRUNCATE; break;
    case 'a': access = VC3_IO_OPEN_WRITE | VC3_IO_OPEN_CREATE | VC3_IO_OPEN_APPEND; break;
    default: return 0;
    }
    if (strchr(mode, '+'))
        access |= VC3_IO_OPEN_READ | VC3_IO_OPEN_WRITE;
    if (*mode == 'w' && strchr(mode, 'x'))
        access |= VC3_IO_OPEN_NEW;
    return access;
}

/* Opens the named file as `file`, behind `stream`. If that fails, frees `file`. */
static FILE *attach(FILE *stream, struct file *file, const char *name, const char *mode)
{
    char access = access_for(mode);
    long handle = -1;
    if (access)
        handle = disk(VC3_IO_OPEN, 0, name, access);
    else
        errno = EINVAL;
    if (handle < 0) {
        free(file);
        return NULL;
    }
    if (access & VC3_IO_OPEN_APPEND && !(access & VC3_IO_OPEN_READ))
        disk(VC3_IO_SEEK_END, handle, NULL, 0);

    *stream = (FILE){.driver = &file_driver, .state = file};
    file->stream = stream;
    file->handle = handle;
    file->access = access;
    file->temporary_name[0] = '\0';
    file->unwritten = 0;
    file->next = open_files;
    open_files = file;
    return stream;
}

FILE *fopen(const char *name, const char *mode)
{
    struct file *file = malloc(sizeof *file);
    return file ? attach(&file->own_stream, file, name, mode) : NULL;
}

FILE *freopen(const char *name, const char *mode, FILE *stream)
{
    if (!name) /* a change of mode only, and programs ask for that to get a binary stream */
        return stream;
    struct file *file = stream->state;
    if (stream->driver == &file_driver)
        detach(stream);
    else
        file = malloc(sizeof *file);
    *stream = (FILE){.driver = &closed_driver};
    return file ? attach(stream, file, name, mode) : NULL;
}

int fclose(FILE *stream)
{
    struct file *file = stream->driver == &file_driver ? stream->state : NULL;
    bool closed = !file || detach(stream);
    *stream = (FILE){.driver = &closed_driver};
    free(file);
    return closed ? 0 : EOF;
}

bool __flush_files(void)
{
    bool flushed = true;
    for (struct file *file = open_files; file; file = file->next)
        flushed &= fflush(file->stream) == 0;
    return flushed;
}

void __close_files(void)
{
    while (open_files)
        detach(open_files->stream);
}

int remove(const char *name)
{
    return disk(VC3_IO_REMOVE, 0, name, 0) < 0 ? -1 : 0;
}

int rename(const char *from, const char *to)
{
    return disk(VC3_IO_RENAME, 0, from, (long)to) < 0 ? -1 : 0;
}

char *tmpnam(char *name)
{
    static char own_name[L_tmpnam];
    static unsigned serial;
    if (!name)
        name = own_name;
    for (unsigned tries = 0; tries < TMP_MAX; tries++) {
        strcpy(name, "temp0000.tmp");
        for (unsigned rest = serial++ % TMP_MAX, place = 7; rest != 0; rest /= 10)
            name[place--] = '0' + rest % 10;
        long handle = channel_command(VC3_IO_OPEN, 0, name, VC3_IO_OPEN_READ);
        if (handle == VC3_IO_ERROR_MISSING)
            return name;
        if (handle >= 0)
            disk(VC3_IO_CLOSE, handle, NULL, 0);
    }
    return NULL;
}

FILE *tmpfile(void)
{
    char name[L_tmpnam];
    FILE *stream = tmpnam(name) ? fopen(name, "w+x") : NULL;
    if (stream)
        strcpy(((struct file *)stream->state)->temporary_name, name);
    return stream;
}
