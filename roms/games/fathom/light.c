#include "light.h"
#include "assets.h"
#include "deck.h"
#include <string.h>

/* The light is sampled four times across each cell, and blended in between. */
enum { SPACING = CELL / 4, SAMPLES = MAP_SIDE * 4 };
enum { CELL_COUNT = MAP_SIDE * MAP_SIDE };
/* Rough costs, which share the work out among frames. */
enum { LAMP_EFFORT = 60, PAINT_EFFORT = 16, FRAME_EFFORT = 120 };

TexelPair surface[SURFACE_SIDE][SURFACE_SIDE];

static uint8_t samples[SAMPLES + 1][SAMPLES + 1];
static int progress; /* through the cells twice: for their lamps, and then to paint them */

void light_begin(int ambient) {
    memset(samples, ambient * 8, sizeof samples);
    progress = 0;
    deck_open_all_doors();
}

int light_at(Vector place) {
    unsigned x = place.x, y = place.y;
    const uint8_t *above = &samples[y / SPACING][x / SPACING], *below = above + SAMPLES + 1;
    unsigned across = x % SPACING / 16, down = y % SPACING / 16;
    unsigned upper = above[0] * (16 - across) + above[1] * across;
    unsigned lower = below[0] * (16 - across) + below[1] * across;
    return (upper * (16 - down) + lower * down) / 256;
}

static void shine(Vector lamp, int reach, int strength) {
    int left = greatest(lamp.x / SPACING - reach, 1),
        right = least(lamp.x / SPACING + reach, SAMPLES - 1);
    int top = greatest(lamp.y / SPACING - reach, 1),
        bottom = least(lamp.y / SPACING + reach, SAMPLES - 1);
    for (int y = top; y <= bottom; y++)
        for (int x = left; x <= right; x++) {
            int across = x - lamp.x / SPACING, down = y - lamp.y / SPACING;
            int rest = reach * reach - across * across - down * down;
            if (rest <= 0 || !deck_is_clear_between(lamp, (Vector){x * SPACING, y * SPACING}))
                continue;
            int share = rest * 64 / (reach * reach);
            int added = share * share / 64 * strength / 8;
            samples[y][x] = least(samples[y][x] + added, BRIGHTEST_SHADE * 8);
        }
}

/* Returns the effort. */
static int light_lamps(int column, int row) {
    Vector middle = middle_of_cell(column, row);
    if (deck_tile_has(CEILING_LAYER, column, row, TILE_LAMP)) {
        shine(middle, 13, 16);
        return LAMP_EFFORT;
    }
    if (deck_tile_has(THING_LAYER, column, row, TILE_GLOW)) {
        shine(middle, 8, 9);
        return LAMP_EFFORT / 2;
    }
    if (!deck_tile_has(WALL_LAYER, column, row, TILE_GLOW))
        return 1;
    for (int side = 0; side < 4; side++) {
        Vector out = vector_at(side * (Angle)QUARTER_TURN, 1);
        unsigned x = column + out.x, y = row + out.y;
        if (x < MAP_SIDE && y < MAP_SIDE && !cells[y][x].wall)
            shine(plus(middle, (Vector){out.x * CELL * 3 / 4, out.y * CELL * 3 / 4}), 7, 10);
    }
    return LAMP_EFFORT;
}

/* Returns the effort. */
static int paint_cell(int column, int row) {
    /* Mixing two shades in a pattern hides the step between them. */
    static const uint8_t dither[2][2] = {{0, 4}, {6, 2}};
    int floor_tile = deck_tile(FLOOR_LAYER, column, row);
    if (!floor_tile)
        return 1;
    const uint8_t *floor = art_texture(floor_tile);
    const uint8_t *ceiling = art_texture(greatest(deck_tile(CEILING_LAYER, column, row), 1));
    enum { TEXEL = CELL / SURFACE_TEXELS, SKIP = TEXELS / SURFACE_TEXELS };
    for (int y = 0; y < SURFACE_TEXELS; y++) {
        TexelPair *pairs = &surface[row * SURFACE_TEXELS + y][column * SURFACE_TEXELS];
        int light = 0;
        for (int x = 0; x < SURFACE_TEXELS; x++) {
            if (x % 2 == 0)
                light = light_at((Vector){column * CELL + x * TEXEL, row * CELL + y * TEXEL});
            int shade = (light + dither[y % 2][x % 2]) / 8, texel = (y * TEXELS + x) * SKIP;
            pairs[x].upper = art_shade(shade - shade / 4)[ceiling[texel]];
            pairs[x].lower = art_shade(shade)[floor[texel]];
        }
    }
    return PAINT_EFFORT;
}

int light_continue(void) {
    for (int effort = 0; effort < FRAME_EFFORT && progress < 2 * CELL_COUNT; progress++) {
        int column = progress % MAP_SIDE, row = progress / MAP_SIDE % MAP_SIDE;
        effort += progress < CELL_COUNT ? light_lamps(column, row) : paint_cell(column, row);
    }
    return progress * 100L / (2 * CELL_COUNT);
}
