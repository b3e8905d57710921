/* Ordering strings. Characters compare as unsigned bytes. */
#include <ctype.h>
#include <string.h>

int strcmp(const char *left, const char *right)
{
    unsigned char a, b;
    do {
        a = *left++;
        b = *right++;
    } while (a == b && a != '\0');
    return a - b;
}

int strncmp(const char *left, const char *right, size_t limit)
{
    for (; limit != 0; limit--) {
        unsigned char a = *left++, b = *right++;
        if (a != b || a == '\0')
            return a - b;
    }
    return 0;
}

int strcoll(const char *left, const char *right)
{
    return strcmp(left, right);
}

int strncasecmp(const char *left, const char *right, size_t limit)
{
    for (; limit != 0; limit--) {
        int a = tolower((unsigned char)*left++), b = tolower((unsigned char)*right++);
        if (a != b || a == '\0')
            return a - b;
    }
    return 0;
}

int strcasecmp(const char *left, const char *right)
{
    return strncasecmp(left, right, (size_t)-1);
}
