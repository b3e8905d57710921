/* What the comparison with the host leaves out: text, stars, limits, and the standard's fine print. */
#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static char text[64];

#define PRINTS(wanted, ...) \
    assert(sprintf(text, __VA_ARGS__) == sizeof wanted - 1 && memcmp(text, wanted, sizeof wanted) == 0)

static void printing(void)
{
    PRINTS("[  ab|ab  |a|%|x\0]", "[%4s|%-4s|%.1s|%%|%c%c]", "ab", "ab", "ab", 'x', 0);
    PRINTS("  007|5  |6", "%*.*d|%*d|%.*d", 5, 3, 7, -3, 5, -1, 6);
    PRINTS("1000%\n%", "%'d%\n%", 1000);
    PRINTS("0x12345 0b101", "%p %#b", (void *)0x12345, 5);
    PRINTS("-32768 -2147483648 255", "%" PRId16 " %" PRId32 " %" PRIu8, INT16_MIN, INT32_MIN, UINT8_MAX);
    PRINTS("nan -INF   inf", "%f %G %05e", NAN, -INFINITY, HUGE_VAL);
    PRINTS("1.00e+03 0.5 0x0.0000000000001p-1022", "%#.3g %Lg %a", 999.9, 0.5L, 0x1p-1074);
    PRINTS("\xC3\xA9|a| \xE2\x82\xAC", "%lc|%.2ls|%4ls", L'\u00E9', L"a\u00E9", L"\u20AC");

    int count;
    long long wide_count = -1;
    PRINTS("abcd", "ab%ncd%lln", &count, &wide_count);
    assert(count == 2 && wide_count == 4);
    assert(snprintf(text, 4, "%d", 12345) == 5 && strcmp(text, "123") == 0);
    assert(snprintf(NULL, 0, "%30000d", 1) == 30000);
    assert(snprintf(NULL, 0, "%30000d%30000d", 1, 2) < 0 && errno == EOVERFLOW);
}

static void scanning(void)
{
    int a = 0, b = 0;
    float x;
    void *pointer;
    assert(sscanf("", "%d", &a) == EOF && sscanf("  ", " %c", text) == EOF && sscanf("x", "%d", &a) == 0);
    assert(sscanf("1", "%*d%d", &a) == 0);
    assert(sscanf("0x1F 017", "%i%i", &a, &b) == 2 && a == 31 && b == 15);
    assert(sscanf("100ergs", "%f", &x) == 0 && sscanf("0xg", "%x", &a) == 0);
    assert(sscanf("-0x1.8p1 ", "%a%n", &x, &a) == 1 && x == -3 && a == 8);
    assert(sscanf("infinity", "%f", &x) == 1 && isinf(x) && sscanf("nan(1)", "%f", &x) == 1 && isnan(x));
    assert(sscanf("0x12345", "%p", &pointer) == 1 && pointer == (void *)0x12345);
    assert(sscanf("ab", "%3c", text) == 0);
}

int main(void)
{
    printing();
    scanning();
}
