/* Checks the level in assets.rs from inside. */
#include "assets.h"
#include <assert.h>
#include <string.h>

enum { WHITE = 15, RED = 16, BLUE = 17, PAPER = 99 };

int main(void) {
    assert(palette_get(RED) == 0xFF0000 && ASSETS_COLOURS == 18 && TILES_PNG_FRAMES == 2);
    assert(strcmp(theme_mml, "CDE") == 0);

    const Level *cave = &cave_tmx;
    screen_mode(MODE_320X200X256);
    draw_clear(PAPER);
    draw_level(cave);
    assert(read_pixel(0, 0) == RED && read_pixel(1, 0) == BLUE && read_pixel(0, 1) == PAPER);
    /* Turned a quarter clockwise. */
    assert(read_pixel(3, 0) == RED && read_pixel(3, 1) == BLUE && read_pixel(2, 0) == PAPER);
    assert(read_pixel(4, 0) == WHITE && read_pixel(315, 50) == RED && read_pixel(315, 52) == PAPER);

    level_animate(cave, 150 + 120);
    draw_camera(2, 0);
    draw_layer(&cave->layers[0]);
    draw_map(&cave_tmx_ground, 0, 10);
    draw_camera(0, 0);
    assert(read_pixel(2, 50) == RED && read_pixel(2, 10) == RED);

    assert(cave->tile_flags[map_get(&cave_tmx_ground, 1, 0)] == TILE_SOLID);
    assert(cave->tile_flags[map_get(&cave_tmx_ground_2, 1, 0)] == TILE_WATER);
    assert(property_number(cave->tile_properties[1], "cost", 0) == 70000);
    assert(property_number(cave->tile_properties[2], "cost", -1) == -1);
    assert(strcmp(property_text(cave->properties, "title", ""), "a & b") == 0);

    const MapObject *bat = cave->objects;
    assert(OBJECT_KINDS == 2 && bat->kind == OBJECT_BAT && bat->tile == 2);
    assert(bat->x == 4 && bat->y == 8 && property_fixed(bat->properties, "speed", 0) == FIXED(1.5));

    static TileMap mine;
    map_copy(&mine, &cave_tmx_ground);
    map_set(&mine, 0, 0, 2);
    map_set(&mine, 3, 0, 2);
    assert(map_get(&mine, 0, 0) == 2 && map_get(&cave_tmx_ground, 0, 0) == 1);
    assert(map_get(&mine, -1, 0) == 0);
    draw_map_row(&mine, -1, 20, 9, FIXED(-4), 0, FIXED(1), FIXED(1));
    assert(read_pixel(0, 20) == BLUE && read_pixel(6, 20) == BLUE && read_pixel(8, 20) == PAPER);
    draw_map_row(&cave_tmx_ground, 0, 30, 3, FIXED(3.5), 0, FIXED(-1), 0);
    assert(read_pixel(0, 30) == RED && read_pixel(1, 30) == PAPER && read_pixel(2, 30) == BLUE);
}
