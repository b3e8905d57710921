/* The one locale, "C". */
#include <limits.h>
#include <locale.h>
#include <string.h>

char *setlocale(int category, const char *locale)
{
    static const char *const names[] = {"", "C", "POSIX", "C.UTF-8"};
    if (category < LC_ALL || category > LC_TIME)
        return NULL;
    for (unsigned i = 0; i < sizeof names / sizeof *names; i++)
        if (!locale || strcmp(locale, names[i]) == 0)
            return "C";
    return NULL;
}

struct lconv *localeconv(void)
{
    /* An empty string, or CHAR_MAX, says that the locale has no such convention. */
    static struct lconv conventions = {
        ".", "", "", "", "", "", "", "", "", "",
        CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX,
        CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX,
    };
    return &conventions;
}
