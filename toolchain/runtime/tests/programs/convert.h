/* Answers a line at a time. A request is a letter, a hexadecimal number, a bar and some text. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void scan(char *format)
{
    unsigned long long stored[3] = {0};
    char *text = strchr(format, '|');
    *text++ = '\0';
    int count = sscanf(text, format, &stored[0], &stored[1], &stored[2]);
    printf("%d %llx %llx %llx", count, stored[0], stored[1], stored[2]);
}

static void print_date(time_t moment, const char *format)
{
    char text[256];
    assert(mktime(gmtime(&moment)) == moment);
    assert(strftime(text, sizeof text, format, gmtime(&moment)) == strlen(text));
    fputs(text, stdout);
}

int main(void)
{
    static char line[2048];
    while (fgets(line, sizeof line, stdin)) {
        char *text, *end;
        union { unsigned long long bits; double value; } number = {strtoull(line + 1, &text, 16)};
        union { unsigned long bits; float value; } single;
        text++;
        text[strcspn(text, "\n")] = '\0';
        switch (line[0]) {
        case '2': printf(text, (int)number.bits); break;
        case '4': printf(text, (long)number.bits); break;
        case '8': printf(text, number.bits); break;
        case 'f': printf(text, number.value); break;
        case 's': scan(text); break;
        case 't': print_date(number.bits, text); break;
        case 'd':
            number.value = strtod(text, &end);
            single.value = strtof(text, NULL);
            printf("%llx %lx %td", number.bits, single.bits, end - text);
            break;
        case 'i':
            printf("%lld %llu", strtoll(text, NULL, number.bits), strtoull(text, &end, number.bits));
            printf(" %td", end - text);
            break;
        }
        putchar('\n');
    }
    return 0;
}
