/* Wide strings. These are written for size; their narrow namesakes are the ones tuned for speed. */
#include <stdint.h>
#include <string.h>
#include <wchar.h>

wchar_t *wmemmove(wchar_t *to, const wchar_t *from, size_t count)
{
    return memmove(to, from, count * sizeof *to);
}

wchar_t *wmemcpy(wchar_t *to, const wchar_t *from, size_t count)
{
    return wmemmove(to, from, count);
}

wchar_t *wmemset(wchar_t *to, wchar_t c, size_t count)
{
    while (count != 0)
        to[--count] = c;
    return to;
}

wchar_t *wmemchr(const wchar_t *text, wchar_t wanted, size_t count)
{
    for (; count != 0; count--, text++)
        if (*text == wanted)
            return (wchar_t *)text;
    return NULL;
}

int wmemcmp(const wchar_t *left, const wchar_t *right, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

static size_t length_up_to(const wchar_t *text, size_t limit)
{
    const wchar_t *end = wmemchr(text, 0, limit);
    return end ? (size_t)(end - text) : limit;
}

size_t wcslen(const wchar_t *text)
{
    return length_up_to(text, SIZE_MAX);
}

wchar_t *wcscpy(wchar_t *to, const wchar_t *from)
{
    return wmemcpy(to, from, wcslen(from) + 1);
}

wchar_t *wcsncpy(wchar_t *to, const wchar_t *from, size_t size)
{
    return wmemcpy(wmemset(to, 0, size), from, length_up_to(from, size));
}

wchar_t *wcsncat(wchar_t *to, const wchar_t *from, size_t limit)
{
    size_t length = length_up_to(from, limit);
    wmemcpy(to + wcslen(to), from, length)[length] = 0;
    return to;
}

wchar_t *wcscat(wchar_t *to, const wchar_t *from)
{
    return wcsncat(to, from, SIZE_MAX);
}

int wcsncmp(const wchar_t *left, const wchar_t *right, size_t limit)
{
    size_t length = length_up_to(left, limit);
    return wmemcmp(left, right, length < limit ? length + 1 : limit);
}

int wcscmp(const wchar_t *left, const wchar_t *right)
{
    return wcsncmp(left, right, SIZE_MAX);
}

int wcscoll(const wchar_t *left, const wchar_t *right)
{
    return wcscmp(left, right);
}

size_t wcsxfrm(wchar_t *to, const wchar_t *from, size_t size)
{
    if (wcslen(from) < size)
        wcscpy(to, from);
    return wcslen(from);
}

wchar_t *wcschr(const wchar_t *text, wchar_t wanted)
{
    while (*text != wanted)
        if (!*text++)
            return NULL;
    return (wchar_t *)text;
}

wchar_t *wcsrchr(const wchar_t *text, wchar_t wanted)
{
    for (size_t i = wcslen(text) + 1; i-- != 0;)
        if (text[i] == wanted)
            return (wchar_t *)text + i;
    return NULL;
}

wchar_t *wcsstr(const wchar_t *text, const wchar_t *wanted)
{
    size_t length = wcslen(wanted);
    while (wmemcmp(text, wanted, length) != 0)
        if (!*text++)
            return NULL;
    return (wchar_t *)text;
}

/* The length of the start of `text` whose characters are all in the set, or all outside it. */
static size_t span(const wchar_t *text, const wchar_t *set, _Bool inside)
{
    size_t length = 0;
    while (text[length] && (wcschr(set, text[length]) != NULL) == inside)
        length++;
    return length;
}

size_t wcsspn(const wchar_t *text, const wchar_t *accepted) { return span(text, accepted, 1); }
size_t wcscspn(const wchar_t *text, const wchar_t *rejected) { return span(text, rejected, 0); }

wchar_t *wcspbrk(const wchar_t *text, const wchar_t *wanted)
{
    const wchar_t *found = text + wcscspn(text, wanted);
    return *found ? (wchar_t *)found : NULL;
}

wchar_t *wcstok(wchar_t *text, const wchar_t *separators, wchar_t **rest)
{
    wchar_t *token = text ? text : *rest;
    if (!token || !*(token += wcsspn(token, separators)))
        return *rest = NULL;
    *rest = wcspbrk(token, separators);
    if (*rest)
        *(*rest)++ = 0;
    return token;
}
