/* Copying and searching, as BSD and GNU add to them. */
#define _GNU_SOURCE
#include <string.h>

size_t strlcpy(char *to, const char *from, size_t size)
{
    size_t length = strlen(from);
    if (size != 0) {
        size_t kept = length < size ? length : size - 1;
        memcpy(to, from, kept);
        to[kept] = '\0';
    }
    return length;
}

size_t strlcat(char *to, const char *from, size_t size)
{
    size_t used = strnlen(to, size);
    return used + strlcpy(to + used, from, size - used);
}

char *strsep(char **rest, const char *separators)
{
    char *field = *rest;
    if (field && (*rest = strpbrk(field, separators)))
        *(*rest)++ = '\0';
    return field;
}

char *strcasestr(const char *text, const char *wanted)
{
    size_t length = strlen(wanted);
    while (strncasecmp(text, wanted, length) != 0)
        if (*text++ == '\0')
            return NULL;
    return (char *)text;
}

void *memmem(const void *block, size_t size, const void *wanted, size_t wanted_size)
{
    for (const char *next = block; size >= wanted_size; next++, size--)
        if (memcmp(next, wanted, wanted_size) == 0)
            return (void *)next;
    return NULL;
}
