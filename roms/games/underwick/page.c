#include "page.h"
#include <string.h>

Page page;

void page_clear(int column, int row, int width, int height, int colours) {
    for (; height--; row++) {
        memset(&page.glyphs[row][column + 1], ' ', width);
        memset(&page.colours[row][column + 1], colours, width);
    }
}

void page_put(int column, int row, int glyph, int colours) {
    page.glyphs[row][column + 1] = glyph;
    page.colours[row][column + 1] = colours;
}

int page_text(int column, int row, const char *text, int colours) {
    int length = strlen(text);
    memcpy(&page.glyphs[row][column + 1], text, length);
    memset(&page.colours[row][column + 1], colours, length);
    return column + length;
}

/* Far quicker than snprintf. */
int page_number(int column, int row, unsigned number, int colours) {
    if (number >= 10)
        column = page_number(column, row, number / 10, colours);
    page_put(column, row, '0' + number % 10, colours);
    return column + 1;
}

void page_centre(int row, const char *text, int colours) {
    page_text((COLUMNS - (int)strlen(text)) / 2, row, text, colours);
}

void page_show(void) {
    for (int row = 0; row < ROWS; row++) {
        memcpy((void *)&VC3_TEXT_CHARACTERS[row * COLUMNS], &page.glyphs[row][1], COLUMNS);
        memcpy((void *)&VC3_TEXT_COLOURS[row * COLUMNS], &page.colours[row][1], COLUMNS);
    }
}
