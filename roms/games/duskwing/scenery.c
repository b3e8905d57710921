/* The sky, the shore and the water. Night falls without a new picture: only the palette changes. */
#include "scenery.h"
#include "assets.h"
#include "colours.h"

typedef struct {
    uint32_t sky[4];           /* from the top down */
    uint32_t land[SKY - LAND]; /* CLOUD to STAR */
} Light;

/* Dusk, evening, midnight and dawn. */
static const Light lights[] = {
    {{0x1C1450, 0x6A2C80, 0xE85078, 0xFFC060},
     {0x742C78, 0xB04880, 0xFFA088, 0x58246C, 0x6C2C78, 0x9C3C80, 0xD86088,
      0x3C1C58, 0x542468, 0x1E1238, 0xFFD070, 0xFFF098, 0xFFB060, 0x9880D0}},
    {{0x0C0C38, 0x342078, 0x8C38A0, 0xF86888},
     {0x381C68, 0x703490, 0xD860B0, 0x281458, 0x341C68, 0x582C8C, 0x9048B0,
      0x1C1044, 0x301C60, 0x0E0828, 0xFFC860, 0xFFD8C0, 0xD870A8, 0xD8C8FF}},
    {{0x04061A, 0x0C143C, 0x183070, 0x3870B0},
     {0x101A44, 0x243870, 0x4868A8, 0x101A44, 0x182858, 0x244078, 0x4C78B8,
      0x0A1230, 0x182850, 0x04081C, 0xFFC050, 0xE0F0FF, 0x4070A8, 0xFFFFFF}},
    {{0x204C98, 0x4890C8, 0xB0C0D0, 0xFFD8A0},
     {0xC8C4DC, 0xF0DCDC, 0xFFF0D0, 0x4C5898, 0x6070B0, 0xA090B8, 0xF0C0B8,
      0x28486C, 0x40687C, 0x142C48, 0x90A8C0, 0xFFFFE8, 0xFFE0B0, 0x4884C0}},
};

enum { STARS = 24, WATER_ROWS = HEIGHT - HORIZON, RIPPLE = 32 };

static Sprite stars[STARS], water[WATER_ROWS];
static int8_t ripple[RIPPLE];
static unsigned drift;

static void set_colour(int colour, uint32_t rgb) {
    palette_set(colour, rgb);
    palette_set(colour + REFLECTED, rgb_mix(rgb, 0x301068, 64));
}

static uint32_t colour_in(const Light *light, int colour) {
    if (colour < SKY)
        return light->land[colour - LAND];
    int band = colour - SKY;
    const uint32_t *above = &light->sky[band / 8];
    return band % 8 ? rgb_mix(above[0], above[1], band % 8 * 32) : above[0];
}

static void relight(int colour, int hour) {
    const Light *from = &lights[hour / 256], *to = &lights[(hour + 256) % WHOLE_NIGHT / 256];
    set_colour(colour, rgb_mix(colour_in(from, colour), colour_in(to, colour), hour % 256));
}

void scenery_load(void) {
    static const uint8_t star_pixel = STAR;
    for (int colour = 0; colour < LAND; colour++)
        set_colour(colour, assets_palette[colour]);
    for (int colour = LAND; colour < COLOURS; colour++)
        relight(colour, DUSK);

    for (int i = 0; i < STARS; i++)
        stars[i] = (Sprite){.x = i * 13 + random_below(13), .y = 14 + random_below(56),
                            .width = 1, .height = 1, .pixels = &star_pixel};
    for (int row = 0; row < WATER_ROWS; row++)
        water[row] = (Sprite){.y = HORIZON + row, .width = WIDTH, .height = 1,
                              .colour = REFLECTED, .flags = DRAW_OPAQUE};
    for (int i = 0; i < RIPPLE; i++)
        ripple[i] = sine(i * 256 / RIPPLE, 16);
}

static void draw_strip(const Image *strip, int bottom, unsigned scrolled) {
    int x = -(int)(scrolled % WIDTH), y = bottom - strip->height;
    draw_image(strip, 0, x, y, 0);
    draw_image(strip, 0, x + WIDTH, y, 0);
}

void scenery_draw(const Shore *shore, int hour) {
    drift = (drift + 1) % (WIDTH * 16);
    /* The light changes slowly, so one colour a frame keeps up with it. */
    relight(LAND + drift % (COLOURS - LAND), hour);

    for (int band = 0; band < SKY_BANDS; band++)
        fill_rect(0, band * 6, WIDTH, band == SKY_BANDS - 1 ? 12 : 6, SKY + band);
    draw_sprites(stars, STARS);

    /* The low sun climbs, shrinks and pales into the moon. */
    int rise = sine(hour < DAWN ? hour / 6 : 0, 48), radius = 26 - rise / 4;
    fill_circle(206, 112 - rise, radius + 2, HALO);
    fill_circle(206, 112 - rise, radius, SUN);

    draw_strip(&clouds_png, 94, drift / 16);
    draw_strip(shore->far, HORIZON, drift / 8);
    draw_strip(shore->near, HORIZON, drift);
}

void scenery_reflect(void) {
    /* Each row of the water copies a row from above, nudged sideways: more so near the viewer. */
    const uint8_t *source = (const uint8_t *)image_of_screen().pixels + (HORIZON - 1L) * WIDTH;
    unsigned wave = drift / 2;
    for (int row = 0; row < WATER_ROWS; row++, source -= 2 * WIDTH, wave += 7)
        water[row].pixels = source + ((ripple[wave % RIPPLE] * (row + 8) + 128) >> 8);
    draw_sprites(water, WATER_ROWS);
}
