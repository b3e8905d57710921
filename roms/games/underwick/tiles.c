#include "tiles.h"
#include "assets.h"
#include <string.h>

enum { SCENERY_TILES = DOOR, SHEET_TILES = TILE_COUNT - DOOR };
enum { FIRST_LOGO_TILE = TILE_ROOM - LOGO_PNG_FRAMES, LOGO_WIDTH = LOGO_PNG_FRAMES / 2 };

typedef struct {
    uint8_t glyphs[4][8];
    uint8_t colours[4];
} Picture;

uint8_t tile_colours[TILE_ROOM][4];

static Picture scenery[SCENERY_PNG_FRAMES], sheet[TILES_PNG_FRAMES], logo[LOGO_PNG_FRAMES];
static bool logo_loaded;

/* Makes a glyph of an 8x8 cell, and returns its colours. The higher colour is the ink. */
static uint8_t convert_cell(uint8_t glyph[8], const uint8_t *pixels, uint8_t backdrop) {
    uint8_t ink = 0, paper = 15;
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++) {
            uint8_t pixel = pixels[y * 16 + x];
            ink = pixel > ink ? pixel : ink;
            paper = pixel < paper ? pixel : paper;
        }
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++)
            glyph[y] = glyph[y] << 1 | (pixels[y * 16 + x] != paper);
    return ink | ON(paper ? paper : backdrop);
}

/* `backdrop` shows through transparent pixels. */
static void convert(Picture *picture, int count, const uint8_t *pixels, uint8_t backdrop) {
    for (; count--; picture++, pixels += 16 * 16)
        for (int cell = 0; cell < 4; cell++)
            picture->colours[cell] = convert_cell(
                picture->glyphs[cell], pixels + cell / 2 * 8 * 16 + cell % 2 * 8, backdrop);
}

void tiles_convert(void) {
    convert(scenery, SCENERY_PNG_FRAMES, scenery_png_pixels, BROWN);
    convert(sheet, TILES_PNG_FRAMES, tiles_png_pixels, BROWN);
    convert(logo, LOGO_PNG_FRAMES, logo_png_pixels, BLACK);
}

static void load_glyphs(int tile, const Picture *picture) {
    memcpy((void *)&VC3_FONT[GLYPH_OF(tile) * 8], picture->glyphs, sizeof picture->glyphs);
}

static void load(int tile, int count, const Picture *picture) {
    for (; count--; tile++, picture++) {
        load_glyphs(tile, picture);
        memcpy(tile_colours[tile], picture->colours, sizeof picture->colours);
    }
}

void tiles_load(int row) {
    load(ROCK, SCENERY_TILES, &scenery[row * SCENERY_TILES]);
    load(DOOR, SHEET_TILES, sheet);
    logo_loaded = false;
}

void tiles_load_logo(void) {
    load(FIRST_LOGO_TILE, LOGO_PNG_FRAMES, logo);
    logo_loaded = true;
}

/* One tile changes in each frame, so that the creatures are out of step. */
void tiles_animate(uint32_t frame) {
    int tile = DOOR + frame % 32;
    if (tile < (logo_loaded ? FIRST_LOGO_TILE : TILE_COUNT))
        load_glyphs(tile, &sheet[tile - DOOR + frame / 32 % 2 * SHEET_TILES]);
    load_glyphs(BRAZIER, &sheet[BRAZIER - DOOR + frame / 8 % 2 * SHEET_TILES]);
}

void tile_draw(Tile tile, int column, int row, int paper) {
    for (int cell = 0; cell < 4; cell++)
        page_put(column + cell % 2, row + cell / 2, GLYPH_OF(tile) + cell,
                 (tile_colours[tile][cell] & 15) | ON(paper));
}

void logo_draw(int row) {
    for (int i = 0; i < LOGO_PNG_FRAMES; i++)
        tile_draw(FIRST_LOGO_TILE + i, COLUMNS / 2 - LOGO_WIDTH + i % LOGO_WIDTH * 2,
                  row + i / LOGO_WIDTH * 2, BLACK);
}
