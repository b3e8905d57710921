/* Conversions between UTF-8 and wide characters. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>
#include <wchar.h>

#include "utf8.h"

#define INVALID ((size_t)-1)
#define INCOMPLETE ((size_t)-2)
#define FROM_STATE ((size_t)-3)

/* A caller that passes no state gets one that belongs to the function. */
#define DEFAULT_STATE(state)    \
    static mbstate_t own_state; \
    if (!state)                 \
        state = &own_state

#define HIGH_SURROGATE 0xD800L
#define LOW_SURROGATE 0xDC00L
#define SURROGATE_BITS 0x3FFL

static size_t fail(mbstate_t *state)
{
    *state = (mbstate_t){0};
    errno = EILSEQ;
    return INVALID;
}

/* Whether some character starts with the bytes so far, and is no longer than it need be. */
static _Bool can_be_completed(const mbstate_t *state)
{
    static const unsigned long least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned long lowest = state->__value << 6 * state->__missing;
    unsigned long highest = lowest | ((1UL << 6 * state->__missing) - 1);
    return highest >= least_of_length[state->__length] && is_unicode_scalar(lowest);
}

size_t mbrtowc(wchar_t *wide, const char *bytes, size_t count, mbstate_t *state)
{
    DEFAULT_STATE(state);
    if (!bytes)
        return mbrtowc(NULL, "", 1, state);
    for (size_t used = 0; used < count;) {
        unsigned char byte = bytes[used++];
        if (is_continuation_byte(byte) != (state->__missing != 0) || byte >= 0xF8)
            return fail(state);
        if (state->__missing != 0) {
            state->__value = state->__value << 6 | (byte & 0x3F);
            state->__missing--;
        } else {
            state->__length = byte < 0x80 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4;
            state->__missing = state->__length - 1;
            state->__value = byte & 0xFF >> state->__length;
        }
        if (!can_be_completed(state))
            return fail(state);
        if (state->__missing == 0) {
            if (wide)
                *wide = state->__value;
            *state = (mbstate_t){0};
            return byte != 0 ? used : 0;
        }
    }
    return INCOMPLETE;
}

size_t wcrtomb(char *bytes, wchar_t wide, mbstate_t *state)
{
    (void)state;
    unsigned length = bytes ? __encode_utf8(bytes, wide) : 1;
    return length != 0 ? length : INVALID;
}

size_t mbrlen(const char *bytes, size_t count, mbstate_t *state)
{
    DEFAULT_STATE(state);
    return mbrtowc(NULL, bytes, count, state);
}

int mbsinit(const mbstate_t *state)
{
    return !state || (state->__missing == 0 && state->__value == 0);
}

size_t mbsrtowcs(wchar_t *to, const char **from, size_t room, mbstate_t *state)
{
    DEFAULT_STATE(state);
    const char *next = *from;
    size_t count = 0;
    while (next && (!to || count < room)) {
        size_t used = mbrtowc(to ? to + count : NULL, next, MB_LEN_MAX, state);
        if (used == INVALID) {
            count = INVALID;
            break;
        }
        next = used != 0 ? next + used : NULL;
        count += used != 0;
    }
    if (to)
        *from = next;
    return count;
}

size_t wcsrtombs(char *to, const wchar_t **from, size_t room, mbstate_t *state)
{
    size_t count = 0;
    for (const wchar_t *next = *from; !to || count < room; next++) {
        char bytes[MB_LEN_MAX];
        size_t length = wcrtomb(bytes, *next, state);
        if (length == INVALID)
            return INVALID;
        if (to) {
            if (length > room - count)
                break;
            memcpy(to + count, bytes, length);
            *from = *next ? next + 1 : NULL;
        }
        if (!*next)
            break;
        count += length;
    }
    return count;
}

wint_t btowc(int byte) { return byte >= 0 && byte < 0x80 ? byte : WEOF; }
int wctob(wint_t wide) { return wide >= 0 && wide < 0x80 ? wide : EOF; }

/* The older functions of <stdlib.h>. UTF-8 has no shift states for them to keep. */

int mbtowc(wchar_t *wide, const char *bytes, size_t count)
{
    mbstate_t state = {0};
    size_t used = mbrtowc(wide, bytes, count, &state);
    return used == INCOMPLETE ? fail(&state) : used;
}

int mblen(const char *bytes, size_t count) { return mbtowc(NULL, bytes, count); }
int wctomb(char *bytes, wchar_t wide) { return bytes ? wcrtomb(bytes, wide, NULL) : 0; }

size_t mbstowcs(wchar_t *to, const char *from, size_t room)
{
    return mbsrtowcs(to, &from, room, &(mbstate_t){0});
}

size_t wcstombs(char *to, const wchar_t *from, size_t room)
{
    return wcsrtombs(to, &from, room, NULL);
}

/* <uchar.h>. Between calls, the state holds the other half of a surrogate pair. */

size_t mbrtoc32(char32_t *wide, const char *bytes, size_t count, mbstate_t *state)
{
    DEFAULT_STATE(state);
    return mbrtowc((wchar_t *)wide, bytes, count, state);
}

size_t c32rtomb(char *bytes, char32_t wide, mbstate_t *state)
{
    return wcrtomb(bytes, wide, state);
}

size_t mbrtoc16(char16_t *unit, const char *bytes, size_t count, mbstate_t *state)
{
    DEFAULT_STATE(state);
    wchar_t wide = state->__value;
    size_t used = FROM_STATE;
    if (state->__missing == 0 && wide != 0) {
        state->__value = 0;
    } else {
        used = mbrtowc(&wide, bytes, count, state);
        if (used == INVALID || used == INCOMPLETE)
            return used;
        if (wide > 0xFFFF) {
            state->__value = LOW_SURROGATE | (wide & SURROGATE_BITS);
            wide = HIGH_SURROGATE | (wide - 0x10000) >> 10;
        }
    }
    if (unit && bytes)
        *unit = wide;
    return used;
}

size_t c16rtomb(char *bytes, char16_t unit, mbstate_t *state)
{
    DEFAULT_STATE(state);
    wchar_t high = state->__value, wide = bytes ? unit : 0;
    state->__value = 0;
    if (high != 0) {
        if ((wide & ~SURROGATE_BITS) != LOW_SURROGATE)
            return fail(state);
        wide = 0x10000 + ((high & SURROGATE_BITS) << 10 | (wide & SURROGATE_BITS));
    } else if ((wide & ~SURROGATE_BITS) == HIGH_SURROGATE) {
        state->__value = wide;
        return 0;
    }
    return wcrtomb(bytes, wide, state);
}
