/* Pictures in a text mode. A tile is 16x16 pixels: four glyphs of the font, with two colours each.
 * The font has room for 40 tiles beside its letters. */
#pragma once
#include "page.h"

typedef enum {
    /* A row of scenery.png. */
    ROCK,
    WALL,
    ORNATE_WALL,
    FLOOR,
    WORN_FLOOR,
    LITTER,
    OBSTACLE,
    /* A row of tiles.png. */
    DOOR,
    OPEN_DOOR,
    STAIRS,
    WATER,
    COLD_BRAZIER,
    BRAZIER,
    HERO,
    STATUS_ICONS,
    GAUGE_ICONS,
    FRAME_ICONS,
    SLASH,
    SPARK,
    RAT,
    BAT,
    SLIME,
    GOBLIN,
    SPIDER,
    SKELETON,
    SHADE,
    GOLEM,
    SNUFFER,
    POTION,
    OIL,
    FLARE_SCROLL,
    BLINK_SCROLL,
    MAP_SCROLL,
    WEAPON,
    ARMOUR,
    COINS,
    EMBER,
    TILE_COUNT,
    TILE_ROOM = 40
} Tile;

/* A tile's first glyph. They run from 128 to 255, and on from 0 to 31. */
#define GLYPH_OF(tile) ((uint8_t)(128 + (tile) * 4))

enum { HEART_ICON = GLYPH_OF(STATUS_ICONS), FLAME_ICON, SWORD_ICON, SHIELD_ICON };
enum { BAR_ICON = GLYPH_OF(GAUGE_ICONS), HALF_BAR_ICON, COIN_ICON, POINTER_ICON };
enum { ACROSS_ICON = GLYPH_OF(FRAME_ICONS), DOWN_ICON, CORNER_ICON, BLOCK_ICON };

/* The colours of each tile's cells, in full light. */
extern uint8_t tile_colours[TILE_ROOM][4];

/* Turns the pictures into glyphs. Call it once. */
void tiles_convert(void);
/* Fills the font for one of the rows of scenery.png. */
void tiles_load(int scenery);
/* Loads the logo in place of the monsters and items. */
void tiles_load_logo(void);
/* Animates every tile on the screen by changing the font alone. */
void tiles_animate(uint32_t frame);

/* Draws a tile on the page, over a plain colour. */
void tile_draw(Tile tile, int column, int row, int paper);
void logo_draw(int row);
