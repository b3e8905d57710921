/* What a program gets by asking for more than the standard. */
#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SAME(a, b) assert(strcmp(a, b) == 0)

static void strings(void)
{
    char text[6] = "";
    assert(strlcpy(text, "abc", 0) == 3 && text[0] == '\0');
    assert(strlcpy(text, "abc", sizeof text) == 3 && strlcat(text, "defg", sizeof text) == 7);
    SAME(text, "abcde");
    assert(strlcat(text, "x", 2) == 3);

    char list[] = "a,,b", *rest = list;
    SAME(strsep(&rest, ","), "a");
    SAME(strsep(&rest, ","), "");
    SAME(strsep(&rest, ","), "b");
    assert(!strsep(&rest, ","));

    assert(strcasestr(text, "DE") == text + 3 && !strcasestr(text, "DEF"));
    assert(memmem(list, 5, "\0b", 2) == list + 2 && !memmem(list, 3, "\0b", 2));
}

static void lines(void)
{
    char *line = NULL, *wide_field;
    size_t size = 0;
    FILE *file = tmpfile();
    assert(asprintf(&wide_field, "%999d\n", 7) == 1000 && fprintf(file, "\n%sa:b", wide_field) == 1004);
    rewind(file);
    assert(getline(&line, &size, file) == 1 && getline(&line, &size, file) == 1000 && size > 1000);
    SAME(line, wide_field);
    assert(getdelim(&line, &size, ':', file) == 2 && getline(&line, &size, file) == 1);
    SAME(line, "b");
    assert(getline(&line, &size, file) == -1 && feof(file));
}

int main(void)
{
    strings();
    lines();
    assert(reallocarray(NULL, 300, 300) && !reallocarray(NULL, 65536, 65536) && errno == ENOMEM);

    long first = random(), bits = 0;
    for (int i = 0; i < 40; i++)
        bits |= random();
    srandom(1);
    assert(bits == 0x7FFFFFFF && random() == first);
}
