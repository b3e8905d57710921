/* A hidden copy of the text screen. Everything is drawn here, and shown in the vertical blank. */
#pragma once
#include <sd8516.h>

enum { COLUMNS = 40, ROWS = 25 };

/* The colours in a row of palette.png. The first eight are stone, from darkness to full light. */
enum { BLACK, NIGHT, DUSK, PLUM, BROWN, TAN, AMBER, PALE };
enum { WHITE = 8, RED, FLAME, GOLD, GREEN, BLUE, VIOLET, STEEL };
#define ON(paper) ((paper) << 4) /* as in WHITE | ON(NIGHT) */

/* Each row has a spare cell at both ends, so the map's outer tiles can hang over the edge. */
enum { PAGE_WIDTH = COLUMNS + 2 };
typedef struct {
    uint8_t glyphs[ROWS][PAGE_WIDTH], colours[ROWS][PAGE_WIDTH];
} Page;

extern Page page;

void page_clear(int column, int row, int width, int height, int colours);
void page_put(int column, int row, int glyph, int colours);
/* These two return the column after what they wrote. */
int page_text(int column, int row, const char *text, int colours);
int page_number(int column, int row, unsigned number, int colours);
void page_centre(int row, const char *text, int colours);
/* Copies the page to the screen. */
void page_show(void);
