#include "view.h"
#include "frame.h"
#include "log.h"
#include "panels.h"
#include "sight.h"

enum { FLASH_FRAMES = 4 };

/* For each light, and each cell's colours in full light: the colours to show. */
static uint8_t shaded[BRIGHTEST + 1][256];

static int shade(int colour, int light) {
    static const uint8_t stone[BRIGHTEST + 1][8] = {
        {0, 0, 0, 0, 1, 2, 2, 2}, /* remembered */
        {0, 0, 0, 1, 2, 3, 3, 4}, {0, 0, 1, 2, 3, 4, 4, 5},
        {0, 1, 1, 2, 3, 4, 5, 6}, {0, 1, 2, 3, 4, 5, 6, 7},
    };
    return colour <= PALE ? stone[light][colour] : light ? colour : PLUM;
}

void view_prepare(void) {
    for (int light = 0; light <= BRIGHTEST; light++)
        for (int colours = 0; colours < 256; colours++)
            shaded[light][colours] = shade(colours % 16, light) | ON(shade(colours / 16, light));
}

/* Where a tile's cells lie on the page, from its first. */
static const int cell_offsets[4] = {0, 1, PAGE_WIDTH, PAGE_WIDTH + 1};

static void draw_square(const Square *square, const uint8_t lantern_light[4], uint8_t *glyphs,
                        uint8_t *colours) {
    uint8_t tile = square->item ? square->item : square->terrain;
    bool lit = square->sight == IN_SIGHT;
    if (lit && square->monster)
        tile = game.monsters[square->monster].kind;
    else if (square == &game.map[game.hero.place])
        tile = HERO;
    /* A foe at the edge of the light still shows whole. */
    uint8_t dimmest = tile >= HERO;
    for (int cell = 0; cell < 4; cell++) {
        uint8_t light = 0;
        if (lit)
            light = greatest(greatest(lantern_light[cell], square->glow[cell]), dimmest);
        glyphs[cell_offsets[cell]] = GLYPH_OF(tile) + cell;
        colours[cell_offsets[cell]] = shaded[light][tile_colours[tile][cell]];
    }
}

void view_draw_map(int top) {
    int column = column_of(game.hero.place), row = row_of(game.hero.place);
    int left = greatest(-VIEW_ACROSS, -column), right = least(VIEW_ACROSS, MAP_WIDTH - 1 - column);
    int bottom = least(VIEW_DOWN, MAP_HEIGHT - 1 - row);
    page_clear(0, top, COLUMNS, 4 * VIEW_DOWN + 2, BLACK);
    for (int down = greatest(-VIEW_DOWN, -row); down <= bottom; down++) {
        const Square *square = &game.map[game.hero.place + down * MAP_WIDTH + left];
        int y = down + VIEW_DOWN;
        for (int x = left + VIEW_ACROSS; x <= right + VIEW_ACROSS; x++, square++)
            if (square->sight != UNKNOWN)
                draw_square(square, (*lantern)[y][x], &page.glyphs[top + 2 * y][2 * x],
                            &page.colours[top + 2 * y][2 * x]);
    }
}

void view_draw(void) {
    view_draw_map(0);
    panels_draw();
    log_draw(ROWS - 1, 3, game.fresh_messages);
}

static int page_column(int place) {
    return 2 * (column_of(place) - column_of(game.hero.place) + VIEW_ACROSS) - 1;
}

static int page_row(int place) { return 2 * (row_of(place) - row_of(game.hero.place) + VIEW_DOWN); }

static void flash(int place, Tile tile, int paper) {
    frame_next();
    view_draw();
    /* The outermost squares lie half under the panels. */
    int row = page_row(place);
    if (row > 0 && row < 4 * VIEW_DOWN)
        tile_draw(tile, page_column(place), row, paper);
    frame_show(FLASH_FRAMES);
}

void view_flash(int place, Tile tile) { flash(place, tile, BROWN); }
void view_flash_hurt(void) { flash(game.hero.place, HERO, RED); }
