/* Text in the bitmap modes. */
#include "state.h"
#include <stdarg.h>
#include <stdio.h>

enum { GLYPH = 8 };

static const Font machine_font = {GLYPH, GLYPH, 0, 256, (const uint8_t *)VC3_FONT};
static const Font *font = &machine_font;
static unsigned glyph_size = GLYPH;

void draw_font(const Font *chosen) {
    font = chosen ? chosen : &machine_font;
    glyph_size = row_bytes(DRAW_1_BIT, font->width) * font->height;
}

void font_install(const Font *source) {
    if (source->width > GLYPH || source->height > GLYPH)
        return;
    uint8_t *glyph = (uint8_t *)VC3_FONT + source->first * GLYPH;
    const uint8_t *rows = source->glyphs;
    for (int i = 0; i < source->count; i++)
        for (int row = 0; row < GLYPH; row++)
            *glyph++ = row < source->height ? *rows++ : 0;
}

/* NULL if the font lacks it. */
static const uint8_t *glyph_of(uint8_t character) {
    unsigned index = character - font->first;
    return index < (unsigned)font->count ? font->glyphs + (uint32_t)index * glyph_size : NULL;
}

static int advance_of(uint8_t character) {
    unsigned index = character - font->first;
    return font->advances && index < (unsigned)font->count ? font->advances[index] : font->width;
}

int text_width(const char *text) {
    int longest = 0;
    for (int width = 0; *text; text++) {
        width = *text == '\n' ? 0 : width + advance_of(*text);
        if (width > longest)
            longest = width;
    }
    return longest;
}

void draw_text(int x, int y, const char *text, int colour) {
    int left = x - __camera_x;
    y -= __camera_y;
    for (x = left; *text; text++) {
        if (*text == '\n') {
            x = left;
            y += font->height;
        } else if (font == &machine_font) {
            /* The usual case, with nothing to look up. */
            blit(x, y, GLYPH, GLYPH, machine_font.glyphs + (uint8_t)*text * GLYPH, colour,
                 DRAW_1_BIT, 0);
            x += GLYPH;
        } else {
            const uint8_t *glyph = glyph_of(*text);
            if (glyph)
                blit(x, y, font->width, font->height, glyph, colour, DRAW_1_BIT, 0);
            x += advance_of(*text);
        }
    }
}

static void draw_large_glyph(int left, int y, const uint8_t *glyph, int colour, int scale) {
    for (int row = font->height; row > 0; row--, y += scale) {
        for (int column = 0; column < font->width; column += 8) {
            int x = left + column * scale;
            for (uint8_t bits = *glyph++; bits; bits <<= 1, x += scale)
                if (bits & 0x80)
                    fill_rect(x, y, scale, scale, colour);
        }
    }
}

void draw_large_text(int x, int y, const char *text, int colour, int scale) {
    for (int left = x; *text; text++) {
        if (*text == '\n') {
            x = left;
            y += font->height * scale;
        } else {
            const uint8_t *glyph = glyph_of(*text);
            if (glyph)
                draw_large_glyph(x, y, glyph, colour, scale);
            x += advance_of(*text) * scale;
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
