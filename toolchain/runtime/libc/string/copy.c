/* Measuring and copying strings. */
#include <string.h>

size_t strlen(const char *text)
{
    const char *end = text;
    while (*end++) {
    }
    return end - text - 1;
}

size_t strnlen(const char *text, size_t limit)
{
    const char *end = memchr(text, '\0', limit);
    return end ? (size_t)(end - text) : limit;
}

char *stpcpy(char *to, const char *from)
{
    while ((*to++ = *from++)) {
    }
    return to - 1;
}

char *strcpy(char *to, const char *from)
{
    char *next = to;
    while ((*next++ = *from++)) {
    }
    return to;
}

char *strncpy(char *to, const char *from, size_t size)
{
    size_t length = strnlen(from, size);
    memcpy(to, from, length);
    memset(to + length, 0, size - length);
    return to;
}

char *strcat(char *to, const char *from)
{
    strcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *to, const char *from, size_t limit)
{
    char *end = to + strlen(to);
    size_t length = strnlen(from, limit);
    memcpy(end, from, length);
    end[length] = '\0';
    return to;
}

void *memccpy(void *to, const void *from, int stop, size_t size)
{
    const char *found = memchr(from, stop, size);
    if (found)
        size = found - (const char *)from + 1;
    memcpy(to, from, size);
    return found ? (char *)to + size : NULL;
}

void *mempcpy(void *to, const void *from, size_t size)
{
    return (char *)memcpy(to, from, size) + size;
}

size_t strxfrm(char *to, const char *from, size_t size)
{
    size_t length = strlen(from);
    if (length < size)
        memcpy(to, from, length + 1);
    return length;
}
