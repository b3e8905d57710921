#include <assert.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <uchar.h>
#include <wchar.h>
#include <wctype.h>

#define SAME(a, b) assert(wcscmp(a, b) == 0)
#define MIXED "a\xC3\xA9\xE2\x82\xAC\xF0\x9F\x8E\xAE"
#define WIDE_MIXED L"a\u00E9\u20AC\U0001F3AE"

static wchar_t wide[32];
static char bytes[32];

static void conversions(void)
{
    assert(strcmp(setlocale(LC_ALL, ""), "C") == 0 && !setlocale(LC_ALL, "fr_FR"));
    assert(*localeconv()->decimal_point == '.');
    assert(mbstowcs(NULL, MIXED, 0) == 4 && mbstowcs(wide, MIXED, 32) == 4);
    SAME(wide, WIDE_MIXED);
    assert(wcstombs(bytes, wide, 5) == 3 && wcstombs(bytes, wide, 32) == 10 && strcmp(bytes, MIXED) == 0);

    static const char *const malformed[] = {
        "\x80", "\xC0\x80", "\xE0\x9F\xBF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xC3" "a", "\xFF"};
    for (int i = 0; i < 7; i++)
        assert(mblen(malformed[i], 4) == -1 && errno == EILSEQ);
    assert(mblen("\xED\x9F\xBF", 3) == 3 && mblen("\xF4\x8F\xBF\xBF", 4) == 4 && mblen("", 1) == 0);
    assert(wctomb(bytes, 0xD800) == -1 && btowc(0xE9) == WEOF && wctob(L'a') == 'a');

    mbstate_t state = {0};
    char16_t units[2];
    assert(mbrtoc16(units, "\xF0\x9F", 2, &state) == (size_t)-2 && !mbsinit(&state));
    assert(mbrtoc16(units, "\x8E\xAE", 2, &state) == 2 && mbrtoc16(units + 1, "", 0, &state) == (size_t)-3);
    assert(units[0] == 0xD83C && units[1] == 0xDFAE && mbsinit(&state));
    assert(c16rtomb(bytes, units[0], &state) == 0 && c16rtomb(bytes, units[1], &state) == 4);
    assert(memcmp(bytes, "\xF0\x9F\x8E\xAE", 4) == 0);
}

static void strings(void)
{
    wchar_t *rest;
    SAME(wcsncat(wcscat(wcscpy(wide, L"a "), L"\u20AC"), L" bcd", 3), L"a \u20AC bc");
    assert(wcslen(wide) == 6 && wcschr(wide, 0x20AC) == wide + 2 && wcsrchr(wide, ' ') == wide + 3);
    assert(wcsstr(wide, L"bc") == wide + 4 && !wcsstr(wide, L"bcd") && wcsspn(wide, L" a") == 2);
    assert(wcsncmp(L"ab", L"ac", 1) == 0 && wcscmp(L"a", L"ab") < 0 && wcscmp(L"\U00010000", L"z") > 0);
    SAME(wcstok(wide, L" ", &rest), L"a");
    SAME(wcstok(NULL, L"c", &rest), L"\u20AC b");
    assert(!wcstok(NULL, L" ", &rest));
    assert(wcstol(L" -12\U00010030", &rest, 10) == -12 && *rest == 0x10030 && wcstod(L"2.5e1", NULL) == 25);
    assert(iswctype(L'7', wctype("xdigit")) && !iswalpha(0x10041) && !wctype("none"));
    assert(towctrans(L'q', wctrans("toupper")) == L'Q');
    assert(wcsftime(wide, 32, L"\u00E9%F", gmtime(&(time_t){86400})) == 11);
    SAME(wide, L"\u00E91970-01-02");
}

static void formats(void)
{
    assert(swprintf(wide, 32, L"%3ls|%-2s|%.1s%lc%+.1f", L"\u20AC", "\xC3\xA9", "\xC3\xA9z", L'\u00E9', 2.0) == 13);
    SAME(wide, L"  \u20AC|\u00E9 |\u00E9\u00E9+2.0");
    assert(swprintf(wide, 3, L"%d", 123) < 0);

    int number, count;
    assert(swscanf(L"\u20AC12 \u00E9\u00E8z", L"\u20AC%d %l[\u00E0-\u00EF]%n%s", &number, wide, &count, bytes) == 3);
    assert(number == 12 && count == 6 && wcscmp(wide, L"\u00E9\u00E8") == 0 && strcmp(bytes, "z") == 0);
    assert(sscanf(MIXED, "%ls", wide) == 1);
    SAME(wide, WIDE_MIXED);

    FILE *file = tmpfile();
    assert(fwide(file, 0) == 0 && fputws(WIDE_MIXED L"\nx", file) >= 0 && fwide(file, -1) > 0 && ftell(file) == 12);
    rewind(file);
    assert(fgetwc(file) == L'a' && ungetwc(0x1F3AE, file) == 0x1F3AE && fgetws(wide, 32, file));
    SAME(wide, L"\U0001F3AE\u00E9\u20AC\U0001F3AE\n");
    assert(fgetwc(file) == L'x' && fgetwc(file) == WEOF);
}

int main(void)
{
    conversions();
    strings();
    formats();
}
