/* Input and output with text on the heap, however long it is. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>

#include "../stdio/variadic.h"

ssize_t getdelim(char **line, size_t *size, int delimiter, FILE *stream)
{
    size_t length = 0;
    for (int c = EOF; c != (unsigned char)delimiter && (c = fgetc(stream)) != EOF;) {
        if (!*line || length + 2 > *size) {
            size_t larger = 2 * length + 80;
            char *moved = realloc(*line, larger);
            if (!moved)
                return -1;
            *line = moved;
            *size = larger;
        }
        (*line)[length++] = c;
    }
    if (length == 0)
        return -1;
    (*line)[length] = '\0';
    return length;
}

ssize_t getline(char **line, size_t *size, FILE *stream)
{
    return getdelim(line, size, '\n', stream);
}

int vasprintf(char **text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    *text = length < 0 ? NULL : malloc((size_t)length + 1);
    length = *text ? vsprintf(*text, format, again) : -1;
    va_end(again);
    return length;
}

VARIADIC(asprintf(char **text, const char *format, ...), vasprintf(text, format, arguments))
