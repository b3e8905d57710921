/* The sky, the hills and the lake.
 *
 * Clouds and hills are painted once, into layers that then slide by at different speeds.
 * Night falls without repainting anything: only the palette changes.
 */
#include "scenery.h"
#include "art.h"

/* The palette, after the sprites' colours. Adding REFLECTED to a colour gives its reflection. */
enum {
    SKY = SPRITE_COLOURS, SKY_BANDS = 25,
    CLOUD = SKY + SKY_BANDS, CLOUD_RIM, PEAK, PEAK_LIT, FOREST, SHORE, SUN, HALO, STAR,
    COLOURS,
    REFLECTED = 64
};

typedef struct {
    uint32_t sky[4];               /* from the top down */
    uint32_t land[COLOURS - CLOUD]; /* CLOUD to STAR */
} Light;

static const Light lights[] = {
    {{0x1C1450, 0x6A2C80, 0xE85078, 0xFFC060},
     {0x742C78, 0xFFA088, 0x6C2C78, 0xB84880, 0x3C1C58, 0x1E1238, 0xFFF098, 0xFFB060, 0x9880D0}},
    {{0x0C0C38, 0x342078, 0x8C38A0, 0xF86888},
     {0x381C68, 0xD860B0, 0x341C68, 0x7038A0, 0x1C1044, 0x0E0828, 0xFFD8C0, 0xD870A8, 0xD8C8FF}},
    {{0x04061A, 0x0C143C, 0x182C68, 0x2C5C98},
     {0x0C1438, 0x4868A8, 0x14204C, 0x30508C, 0x0A1230, 0x04081C, 0xE0F0FF, 0x4070A8, 0xFFFFFF}},
    {{0x204C98, 0x4890C8, 0xB0C0D0, 0xFFD8A0},
     {0xD8D0E0, 0xFFF0D0, 0x5868A8, 0xD8A8B0, 0x28486C, 0x142C48, 0xFFFFE8, 0xFFE0B0, 0x5890D0}},
};

enum { STARS = 24, LAKE_ROWS = HEIGHT - HORIZON, RIPPLE = 32 };

static Image clouds, peaks, forest;
static Sprite stars[STARS], lake[LAKE_ROWS];
static int8_t ripple[RIPPLE];
static unsigned drift;

static void set_colour(int colour, uint32_t rgb) {
    palette_set(colour, rgb);
    palette_set(colour + REFLECTED, rgb_mix(rgb, 0x301068, 64));
}

static uint32_t colour_in(const Light *light, int colour) {
    if (colour >= CLOUD)
        return light->land[colour - CLOUD];
    int band = colour - SKY;
    const uint32_t *above = &light->sky[band / 8];
    return band % 8 ? rgb_mix(above[0], above[1], band % 8 * 32) : above[0];
}

static void relight(int colour, int hour) {
    const Light *from = &lights[hour / 256], *to = &lights[(hour + 256) % WHOLE_NIGHT / 256];
    set_colour(colour, rgb_mix(colour_in(from, colour), colour_in(to, colour), hour % 256));
}

static void paint_clouds(void) {
    clouds = image_layer(28);
    draw_into(&clouds);
    for (int cloud = 0; cloud < 3; cloud++) {
        int left = 6 + cloud * 106, base = 26 - cloud * 7 % 12, puffs = 8 - cloud;
        draw_clip(0, 0, WIDTH, base);
        for (int puff = 0; puff < puffs; puff++) {
            int radius = 4 + sine(puff * 128 / (puffs - 1), 9 - cloud) + random_below(2);
            fill_circle(left + 12 + puff * 8, base + 1 - puff % 2 * 3, radius, CLOUD);
        }
        draw_unclip();
        fill_rect(left, base - 2, puffs * 8 + 20, 2, CLOUD);
        fill_rect(left + 6, base - 1, puffs * 8 + 8, 1, CLOUD_RIM);
        fill_rect(left + 18, base, puffs * 5, 1, CLOUD_RIM);
    }
}

/* A layer's two ends meet, so whatever hangs over one of them is painted at the other too. */
static void wrapped_row(int x, int y, int width, int colour) {
    fill_rect(x, y, width, 1, colour);
    fill_rect(x < 0 ? x + WIDTH : x - WIDTH, y, width, 1, colour);
}

static void paint_peaks(void) {
    static const struct { int x, top; } summits[] = {
        {268, 14}, {52, 0}, {118, 24}, {164, 38}, {226, 30}, {316, 26},
    };
    peaks = image_layer(58);
    draw_into(&peaks);
    for (size_t i = 0; i < sizeof summits / sizeof *summits; i++) {
        int left = summits[i].x, ridge = left, right = left + 1;
        for (int y = summits[i].top; y < peaks.height; y++) {
            wrapped_row(left, y, ridge - left, PEAK);
            wrapped_row(ridge, y, right - ridge, PEAK_LIT);
            left -= random_below(3) + y % 2;
            right += random_below(3) + y % 2;
            ridge += y & 4 ? random_below(3) : -random_below(2);
        }
    }
}

static void paint_pine(int x, int base, int height, int colour) {
    for (int row = 0; row < height; row++) {
        int reach = (row + 1) / 4 + row % 3 / 2;
        wrapped_row(x - reach, base - height + row, 2 * reach + 1, colour);
    }
}

static void paint_forest(void) {
    forest = image_layer(30);
    draw_into(&forest);
    for (int x = 0; x < WIDTH; x += 4)
        paint_pine(x, 30, 10 + sine(x * 8 / 5, 4) + random_below(6), FOREST);
    for (int x = 0; x < WIDTH; x += random_between(5, 9))
        if (x % 160 < 56)
            paint_pine(x, 30, 10 + sine(x % 160 * 2, 12) + random_below(8), SHORE);
    fill_rect(0, 28, WIDTH, 2, SHORE);
}

void scenery_load(void) {
    static const uint8_t star_pixel = STAR;
    for (int colour = 0; colour < SPRITE_COLOURS; colour++)
        set_colour(colour, sprite_palette[colour]);
    for (int colour = SKY; colour < COLOURS; colour++)
        relight(colour, DUSK);

    paint_clouds();
    paint_peaks();
    paint_forest();
    draw_into(NULL);

    for (int i = 0; i < STARS; i++)
        stars[i] = (Sprite){i * 13 + random_below(13), random_below(64), 1, 1, &star_pixel};
    for (int row = 0; row < LAKE_ROWS; row++)
        lake[row] = (Sprite){0, HORIZON + row, WIDTH, 1, NULL, REFLECTED, DRAW_OPAQUE};
    for (int i = 0; i < RIPPLE; i++)
        ripple[i] = sine(i * 256 / RIPPLE, 16);
}

static void draw_strip(const Image *layer, int y, unsigned scrolled) {
    int x = -(int)(scrolled % WIDTH);
    draw_image(layer, 0, x, y, 0);
    draw_image(layer, 0, x + WIDTH, y, 0);
}

void scenery_draw(int hour) {
    drift = (drift + 1) % (WIDTH * 16);
    /* The light changes slowly, so one colour a frame keeps up with it. */
    relight(SKY + drift % (COLOURS - SKY), hour);

    for (int band = 0; band < SKY_BANDS; band++)
        fill_rect(0, band * 6, WIDTH, band == SKY_BANDS - 1 ? 12 : 6, SKY + band);
    draw_sprites(stars, STARS);

    /* The low sun climbs, shrinks and pales into the moon. */
    int rise = sine(hour < DAWN ? hour / 6 : 0, 48), radius = 26 - rise / 4;
    fill_circle(206, 112 - rise, radius + 2, HALO);
    fill_circle(206, 112 - rise, radius, SUN);

    draw_strip(&clouds, 62, drift / 16);
    draw_strip(&peaks, HORIZON - peaks.height, drift / 8);
    draw_strip(&forest, HORIZON - forest.height, drift);
}

void scenery_reflect(void) {
    /* Each row of the lake copies a row from above, nudged sideways: more so near the viewer. */
    const uint8_t *source = (const uint8_t *)image_of_screen().pixels + (HORIZON - 1L) * WIDTH;
    unsigned wave = drift / 2;
    for (int row = 0; row < LAKE_ROWS; row++, source -= 2 * WIDTH, wave += 7)
        lake[row].pixels = source + ((ripple[wave % RIPPLE] * (row + 8) + 128) >> 8);
    draw_sprites(lake, LAKE_ROWS);
}
