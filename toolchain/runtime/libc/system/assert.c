#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

/* Written without printf, which a program that only asserts should not have to carry. */
void __assert_failed(const char *test, const char *file, long line, const char *function)
{
    char number[11], *digit = number + sizeof number;
    unsigned long rest = line;
    *--digit = '\0';
    do
        *--digit = '0' + rest % 10;
    while (rest /= 10);

    const char *parts[] = {file, ":", digit, ": ", function, ": assertion failed: ", test, "\n"};
    for (unsigned i = 0; i < sizeof parts / sizeof *parts; i++)
        fputs(parts[i], stderr);
    abort();
}
