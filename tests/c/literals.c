#include "check.h"
#include <string.h>

static_assert(sizeof "ab" "c" == 4 && sizeof u"😀" == 6 && sizeof U"😀" == 8 && sizeof(L"a" "b") == 12);
static_assert(u'é' == 0xE9 && U'\U0001F600' == 0x1F600 && L'\xFFFFFFFF' == -1 && u8'a' == 97 && '\e' == 27);

static const unsigned char own_text[] = {
#embed "literals.c" suffix(, 0)
};
static const int first_letters[] = {
#embed "literals.c" limit(300) prefix(-1, )
};

int main(void)
{
    int café = 1;
    assert(caf\u00e9 == 1 && !strcmp(__func__, "main"));
    assert(!strcmp(u8"\u00e9", "\xC3\xA9") && !strcmp("\1011\x41" "1", "A1A1"));
    assert(u"😀"[0] == 0xD83D && u"😀"[OPAQUE(1)] == 0xDE00);
    assert(!memcmp(own_text, "#include", 8) && strlen((const char *)own_text) == sizeof own_text - 1);
    assert(sizeof first_letters == 602 && first_letters[0] == -1 && first_letters[200] == own_text[199]);
}
