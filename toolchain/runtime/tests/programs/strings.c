#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define SAME(a, b) assert(strcmp(a, b) == 0)

static void blocks(void)
{
    static char large[70000];
    char text[] = "abcdefgh";
    assert(memmove(text + 2, text, 5) == text + 2);
    SAME(text, "ababcdeh");
    assert(memmove(text, text + 3, 4) == text);
    SAME(text, "bcdecdeh");
    assert(memset(large, 0x1A5, sizeof large - 1) == large && large[69998] == (char)0xA5 && !large[69999]);
    assert(strlen(large) == 69999 && memchr(large, 0, sizeof large) == large + 69999);
    assert(memcmp(large, large + 1, 69998) == 0 && memcmp(large, large + 1, 69999) > 0);
    assert(memcmp("a\x01", "a\x80", 2) < 0 && memcmp("a", "b", 0) == 0);
    assert(mempcpy(text, "ab", 2) == text + 2 && text[1] == 'b');
    assert(memccpy(text, "xy:z", ':', 4) == text + 3 && !memccpy(text, "xy", ':', 2));
}

static void copies(void)
{
    char text[8] = "#######";
    assert(strncpy(text, "ab", 4) == text && memcmp(text, "ab\0\0###", 8) == 0);
    assert(memcmp(strncpy(text, "uvwxyz", 5), "uvwxy##", 8) == 0);
    assert(stpcpy(text, "one") == text + 3);
    SAME(strncat(strcat(text, "+"), "twofold", 3), "one+two");
    assert(strxfrm(text, "abc", sizeof text) == 3 && strxfrm(NULL, "abcd", 0) == 4);
    SAME(strdup(text), "abc");
    SAME(strndup("abcdef", 2), "ab");
    assert(strnlen("abc", 2) == 2 && strnlen("abc", 9) == 3);
}

static void searches(void)
{
    const char *text = "abcabcabd\xE9";
    assert(strcmp("a", "\xE9") < 0 && strcmp("ab", "a") > 0 && strcoll("", "") == 0);
    assert(strncmp("abc", "abd", 2) == 0 && strncmp("ab", "abd", 9) < 0);
    assert(strcasecmp("Ab", "aB") == 0 && strncasecmp("aZ", "Ab", 2) > 0);
    assert(strchr(text, 'c') == text + 2 && strchr(text, 0xE9) == text + 9 && strchr(text, 0) == text + 10);
    assert(strrchr(text, 'a') == text + 6 && strrchr(text, 0) == text + 10 && !strrchr(text, 'z'));
    assert(strstr(text, "cabd") == text + 5 && strstr(text, "") == text && strstr(text, "d") == text + 8);
    assert(!strstr(text, "abe") && !strstr("ab", "abc") && !strstr("", "a"));
    assert(strspn(text, "cba") == 8 && strcspn(text, "d") == 8 && strcspn(text, "") == 10);
    assert(strspn(text, "\xE9" "dcba") == 10 && strcspn(text, "\xE9") == 9 && strspn(text, "") == 0);
    assert(strpbrk(text, "dc") == text + 2 && !strpbrk(text, "xy"));

    char list[] = ",,a,,bc;d";
    SAME(strtok(list, ","), "a");
    SAME(strtok(NULL, ",;"), "bc");
    SAME(strtok(NULL, ","), "d");
    assert(!strtok(NULL, ",") && !strtok(NULL, ","));
    SAME(strerror(ENOENT), "No such file or directory");
}

static int members(int (*is_member)(int))
{
    int count = 0;
    for (int c = EOF; c < 256; c++)
        count += is_member(c) != 0;
    return count;
}

static void classes(void)
{
    assert(members(isalpha) == 52 && members(isdigit) == 10 && members(isalnum) == 62);
    assert(members(isupper) == 26 && members(islower) == 26 && members(isxdigit) == 22);
    assert(members(isspace) == 6 && members(isblank) == 2 && members(iscntrl) == 33);
    assert(members(isprint) == 95 && members(isgraph) == 94 && members(ispunct) == 32);
    assert(toupper('z') == 'Z' && toupper('{') == '{' && tolower('A') == 'a' && tolower(EOF) == EOF);
}

int main(void)
{
    blocks();
    copies();
    searches();
    classes();
}
