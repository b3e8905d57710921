/* Text in the bitmap modes. */
#include "state.h"
#include <stdarg.h>
#include <stdio.h>

enum { GLYPH = 8 };

static const uint8_t *glyph_of(char character) {
    return (const uint8_t *)VC3_FONT + (uint8_t)character * GLYPH;
}

void draw_text(int x, int y, const char *text, int colour) {
    int left = x - __camera_x;
    y -= __camera_y;
    for (x = left; *text; text++) {
        if (*text == '\n') {
            x = left;
            y += GLYPH;
        } else {
            blit(x, y, GLYPH, GLYPH, glyph_of(*text), colour, DRAW_1_BIT, 0);
            x += GLYPH;
        }
    }
}

static void draw_large_glyph(int left, int y, const uint8_t *glyph, int colour, int scale) {
    for (int row = 0; row < GLYPH; row++, y += scale) {
        int x = left;
        for (uint8_t bits = glyph[row]; bits; bits <<= 1, x += scale)
            if (bits & 0x80)
                fill_rect(x, y, scale, scale, colour);
    }
}

void draw_large_text(int x, int y, const char *text, int colour, int scale) {
    for (int left = x; *text; text++) {
        if (*text == '\n') {
            x = left;
            y += GLYPH * scale;
        } else {
            draw_large_glyph(x, y, glyph_of(*text), colour, scale);
            x += GLYPH * scale;
        }
    }
}

void draw_number(int x, int y, uint32_t number, int digits, int colour) {
    char text[sizeof "4294967295"], *first = text + sizeof text - 1;
    *first = 0;
    do {
        *--first = '0' + number % 10;
        number /= 10;
    } while ((--digits > 0 || number) && first > text);
    draw_text(x, y, first, colour);
}

void draw_printf(int x, int y, int colour, const char *format, ...) {
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    draw_text(x, y, text, colour);
}
