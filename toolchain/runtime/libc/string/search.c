/* Finding characters, substrings and tokens. */
#include <string.h>

void *memchr(const void *block, int wanted, size_t size)
{
    const unsigned char *next = block;
    for (; size != 0; size--)
        if (*next++ == (unsigned char)wanted)
            return (void *)(next - 1);
    return NULL;
}

char *strchr(const char *text, int wanted)
{
    char c;
    do {
        c = *text++;
        if (c == (char)wanted)
            return (char *)text - 1;
    } while (c != '\0');
    return NULL;
}

char *strrchr(const char *text, int wanted)
{
    const char *last = NULL;
    do {
        if (*text == (char)wanted)
            last = text;
    } while (*text++);
    return (char *)last;
}

char *strstr(const char *text, const char *wanted)
{
    if (*wanted == '\0')
        return (char *)text;
    for (; (text = strchr(text, *wanted)); text++) {
        const char *a = text, *b = wanted;
        while (*++b && *++a == *b) {
        }
        if (*b == '\0')
            return (char *)text;
        if (*a == '\0')
            break; /* too little text is left for any later match */
    }
    return NULL;
}

size_t strspn(const char *text, const char *accepted)
{
    const char *end = text;
    while (*end && strchr(accepted, *end))
        end++;
    return end - text;
}

size_t strcspn(const char *text, const char *rejected)
{
    const char *end = text;
    while (!strchr(rejected, *end)) /* strchr finds the terminator too */
        end++;
    return end - text;
}

char *strpbrk(const char *text, const char *wanted)
{
    text += strcspn(text, wanted);
    return *text ? (char *)text : NULL;
}

char *strtok_r(char *text, const char *separators, char **rest)
{
    if (!text && !(text = *rest))
        return NULL;
    text += strspn(text, separators);
    char *end = text + strcspn(text, separators);
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return end == text ? NULL : text;
}

char *strtok(char *text, const char *separators)
{
    static char *rest;
    return strtok_r(text, separators, &rest);
}
