/* The pictures, rearranged for drawing a column at a time. */
#pragma once
#include <sd8516.h>

enum { TEXELS = 64 };

/* Tiles of textures.png that the game knows, as Tiled numbers them. */
enum { DOOR_FRAME = 16, PLAIN_DOOR, RED_DOOR, BLUE_DOOR, LIFT, FIRST_THING_TILE = 33 };

/* The frames of things.png. An enemy has two to walk with and one to attack. */
typedef enum {
    START,
    MEDICINE,
    CELLS,
    RED_KEY,
    BLUE_KEY,
    PEARL,
    BARREL,
    TANK,
    KELP,
    CRATES,
    BOLT,
    SPARK,
    BLAST,
    WRECK = BLAST + 3,
    DRONE,
    CRAB = DRONE + 3,
    DIVER = CRAB + 3,
    WARDEN = DIVER + 3,
    THING_FRAMES = WARDEN + 3
} Kind;

/* Some colours of palette.png. Those from SEA up glow, whatever the light. */
enum { BLACK = 1, WHITE = 15, SLATE = 21, STEEL = 33, PAINT = 50, BRASS = 75, BLUE = 134 };
enum { CREAM = 158, SEA = 208, FOAM = 229, AMBER = 240, RED = 246, GREEN = 253 };

/* The eye is at half a wall's height, so all that it sees is mirrored about the horizon. One
 * calculation, and one load, serve a pixel above the horizon and its twin below. */
typedef struct {
    uint8_t upper, lower;
} TexelPair;

typedef struct {
    uint8_t texels[TEXELS];
    uint8_t top, bottom; /* all above `top`, and from `bottom` down, is transparent */
} SpriteColumn;

/* By tile and column, from the horizon outward. */
extern TexelPair wall_columns[LIFT + 1][TEXELS][TEXELS / 2];
extern SpriteColumn sprite_columns[THING_FRAMES][TEXELS];

void art_prepare(void);
const uint8_t *art_texture(int tile);

/* shades.png has a row for each strength of light, which says what each colour becomes. */
enum { NORMAL_SHADE = 24, BRIGHTEST_SHADE = 31 };
const uint8_t *art_shade(int shade);
