#include "art.h"
#include "assets.h"

TexelPair wall_columns[LIFT + 1][TEXELS][TEXELS / 2];
SpriteColumn sprite_columns[THING_FRAMES][TEXELS];

const uint8_t *art_texture(int tile) { return textures_png_pixels + (tile - 1L) * TEXELS * TEXELS; }

const uint8_t *art_shade(int shade) { return shades_png_pixels + shade * 256; }

static void fold_wall_column(TexelPair *pairs, const uint8_t *pixels) {
    for (int y = 0; y < TEXELS / 2; y++)
        pairs[y] =
            (TexelPair){pixels[(TEXELS / 2 - 1 - y) * TEXELS], pixels[(TEXELS / 2 + y) * TEXELS]};
}

static void trim_sprite_column(SpriteColumn *column, const uint8_t *pixels) {
    for (int y = 0; y < TEXELS; y++) {
        column->texels[y] = pixels[y * TEXELS];
        if (column->texels[y]) {
            if (!column->bottom)
                column->top = y;
            column->bottom = y + 1;
        }
    }
}

void art_prepare(void) {
    for (int x = 0; x < TEXELS; x++) {
        for (int tile = 1; tile <= LIFT; tile++)
            fold_wall_column(wall_columns[tile][x], art_texture(tile) + x);
        for (int frame = 0; frame < THING_FRAMES; frame++)
            trim_sprite_column(&sprite_columns[frame][x],
                               things_png_pixels + (long)frame * TEXELS * TEXELS + x);
    }
}
