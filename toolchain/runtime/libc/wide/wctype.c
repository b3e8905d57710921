/* Classes of wide characters: those of <ctype.h> for ASCII, and none for the rest. */
#include <ctype.h>
#include <string.h>
#include <wctype.h>

#define EACH_CLASS(DO)                                          \
    DO(alnum) DO(alpha) DO(blank) DO(cntrl) DO(digit) DO(graph) \
    DO(lower) DO(print) DO(punct) DO(space) DO(upper) DO(xdigit)

static int is_ascii(wint_t c)
{
    return c >= 0 && c < 0x80;
}

#define DEFINE_TEST(name) int isw##name(wint_t c) { return is_ascii(c) && is##name(c); }
EACH_CLASS(DEFINE_TEST)

wint_t towlower(wint_t c) { return is_ascii(c) ? tolower(c) : c; }
wint_t towupper(wint_t c) { return is_ascii(c) ? toupper(c) : c; }

#define TABLE_ROW(name) {#name, isw##name},
static const struct {
    char name[7];
    int (*test)(wint_t);
} classes[] = {EACH_CLASS(TABLE_ROW)};

/* A class is its place in the table, counting from 1. */
wctype_t wctype(const char *name)
{
    int place = sizeof classes / sizeof *classes;
    while (place != 0 && strcmp(name, classes[place - 1].name) != 0)
        place--;
    return place;
}

int iswctype(wint_t c, wctype_t class)
{
    return class != 0 && classes[class - 1].test(c);
}

enum { TO_LOWER = 1, TO_UPPER };

wctrans_t wctrans(const char *name)
{
    return strcmp(name, "tolower") == 0 ? TO_LOWER : strcmp(name, "toupper") == 0 ? TO_UPPER : 0;
}

wint_t towctrans(wint_t c, wctrans_t mapping)
{
    return mapping == TO_LOWER ? towlower(c) : mapping == TO_UPPER ? towupper(c) : c;
}
