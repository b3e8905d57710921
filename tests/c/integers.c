#include "check.h"
#include <stdint.h>
#include <uchar.h>

static_assert(sizeof(short) == 2 && sizeof(int) == 2 && sizeof(long) == 4 && sizeof(long long) == 8);
static_assert(sizeof(void *) == 4 && sizeof sizeof 0 == 4 && _Alignof(long long) == 1);
static_assert(IS(int, 32767) && IS(long, 32768) && IS(unsigned, 0x8000) && IS(long, 0x10000));
static_assert(IS(unsigned long, 0x80000000) && IS(long long, 2147483648) && IS(unsigned long long, 1ull));
static_assert(IS(unsigned short, (__UINT16_TYPE__)0) && IS(long, (__INT32_TYPE__)0));
static_assert(IS(short, (int16_t)0) && IS(__UINT16_TYPE__, (uint16_t)0) && IS(uint_least16_t, (char16_t)0));
static_assert(0b1010 == 10 && 1'000'000 == 1000000 && 017 == 15 && '\377' == -1);
static_assert(IS(unsigned, +(unsigned short)0) && IS(int, +(unsigned char)0) && IS(long, 1u + 1L));
static_assert(IS(int, 1 << 1LL) && IS(int, 1LL < 2) && IS(long, (char *)0 - (char *)0));
static_assert(-1L < 1u && -7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4);

int main(void)
{
    assert(OPAQUE(0xFFFFu) + 1 == 0);
    assert(OPAQUE(-7) / 2 == -3 && OPAQUE(-7L) % 2 == -1 && OPAQUE(-8LL) >> 1 == -4);
    assert(OPAQUE(0x123456789ABCDEFull) * 16 == 0x123456789ABCDEF0);
    assert((long)OPAQUE(-1) == -1 && (long)OPAQUE(0xFFFFu) == 65535);
    assert((signed char)OPAQUE(200) == -56 && (bool)OPAQUE(0x100) == 1);

    unsigned char byte = 255;
    assert(byte++ == 255 && byte == 0 && --byte == 255);
    assert((byte /= -1) == 1 && (byte <<= 8) == 0);
    int small = 7;
    assert((small *= 1.5) == 10 && (small += 0x10000L) == 10);
    bool flag = false;
    assert(++flag == 1 && ++flag == 1 && --flag == 0 && --flag == 1);
}
