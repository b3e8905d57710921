#include "story.h"
#include "assets.h"
#include "dungeon.h"
#include "frame.h"
#include "menus.h"
#include "panels.h"
#include "save.h"
#include "sight.h"
#include "view.h"
#include <stdio.h>
#include <string.h>

enum { STAGE_WIDTH = 19, STAGE_HEIGHT = 6 };
typedef char Stage[STAGE_HEIGHT][STAGE_WIDTH + 1];

static const Stage gate = {
    "  #######+#######  ", "  #o...........o#  ", "  #..*...@...*..#  ",
    "  #.....,......~#  ", "  #o,....>....~~#  ", "  ###############  ",
};

static const Stage hearth = {
    "###################", "#.*..*...e...*..*.#", "#........@........#",
    "#..,...........,..#", "#.*..*.......*..*.#", "###################",
};

/* Draws a scene with the game's own map and light. The hero's row lands on `hero_row`. */
static void draw_stage(const Stage stage, int hero_row) {
    static const char marks[] = "#.,o+>~*";
    static const uint8_t terrains[] = {ROCK, FLOOR, LITTER, OBSTACLE, DOOR, STAIRS, WATER, BRAZIER};
    memset(game.map, 0, sizeof game.map);
    for (int y = 0; y < STAGE_HEIGHT; y++)
        for (int x = 0; x < STAGE_WIDTH; x++) {
            int place = y * MAP_WIDTH + x;
            const char *mark = strchr(marks, stage[y][x]);
            if (stage[y][x] == ' ')
                continue;
            game.map[place].terrain = mark ? terrains[mark - marks] : FLOOR;
            game.map[place].sight = REMEMBERED;
            if (stage[y][x] == 'e')
                game.map[place].item = EMBER;
            if (stage[y][x] == '@')
                game.hero.place = place;
        }
    for (int place = 0; place < PLACES; place++)
        if (game.map[place].terrain == BRAZIER)
            sight_kindle(place);
    random_seed(8);
    dungeon_dress();
    game.hero.oil = FULL_OIL;
    sight_look();
    page_clear(0, 0, COLUMNS, ROWS, BLACK);
    view_draw_map(hero_row - 2 * VIEW_DOWN);
}

static bool confirm_new_game(void) {
    page_clear(0, 20, COLUMNS, 5, BLACK);
    page_centre(20, "That will replace the saved game.", FLAME);
    return menu_choose(22, (const char *[]){"Keep it", "Replace it"}, 2, BLACK) == 1;
}

bool story_title(void) {
    SaveState save = save_inspect();
    tiles_load(CELLARS);
    tiles_load_logo();
    draw_stage(gate, 11);
    logo_draw(1);
    page_centre(5, "Keep the lantern lit", TAN);
    music_play(title_mml, true);
    fade_in(CELLARS);

    const char *const lines[] = {"Continue", "New game"};
    bool resumes = false;
    for (bool chosen = false; !chosen;) {
        page_clear(0, 20, COLUMNS, 5, BLACK);
        if (save == DAMAGED_SAVE)
            page_centre(20, "The saved game is damaged.", RED);
        page_centre(24, "Z or button A chooses", BROWN);
        int first = save == GOOD_SAVE ? 0 : 1;
        int choice = menu_choose(21 + first, lines + first, 2 - first, BLACK);
        resumes = choice == 0 && save == GOOD_SAVE;
        chosen = resumes || (choice >= 0 && (save == NO_SAVE || confirm_new_game()));
    }
    effect_play(EFFECT_VOICE, fire_mml);
    fade_out();
    return resumes;
}

/* Writes lines down the middle of the page, up to a NULL. */
static void tell(int row, int spacing, const char *const *lines) {
    for (; *lines; lines++, row += spacing)
        page_centre(row, *lines, AMBER);
}

static void await_reader(void) {
    page_centre(ROWS - 1, "Press A", BROWN);
    fade_in(CELLARS);
    while (!(frame_await_button() & (PAD_A | PAD_START)))
        continue;
    fade_out();
}

void story_opening(void) {
    tiles_load(CELLARS);
    page_clear(0, 0, COLUMNS, ROWS, BLACK);
    tile_draw(SNUFFER, 17, 2, BLACK);
    tile_draw(EMBER, 21, 2, BLACK);
    tell(6, 2,
         (const char *[]){"The Snuffer stole the First Ember,", "and every hearth in town is cold.",
                          "", "Yours is the last flame, lamplighter.", "Carry it down six floors,",
                          "and bring the Ember home.", NULL});
    tile_draw(HERO, 19, 19, BLACK);
    await_reader();
}

static void draw_tally(int row) {
    char line[COLUMNS + 1];
    snprintf(line, sizeof line, "Rank %d, %d gold, %lu turns", game.hero.rank, game.hero.gold,
             game.turn);
    page_centre(row, line, STEEL);
}

void story_death(void) {
    music_play(death_mml, false);
    tiles_load(CRYPT);
    page_clear(0, 0, COLUMNS, ROWS, BLACK);
    tile_draw(LITTER, 17, 6, BLACK);
    tile_draw(OBSTACLE, 19, 6, BLACK);
    tile_draw(COLD_BRAZIER, 21, 6, BLACK);
    tell(10, 2, (const char *[]){"Your lantern went out in", dungeon_floor()->name, NULL});
    draw_tally(16);
    await_reader();
}

void story_victory(void) {
    music_play(victory_mml, true);
    tiles_load(CELLARS);
    draw_stage(hearth, 10);
    page_centre(2, "THE EMBER IS HOME", GOLD);
    tell(19, 1,
         (const char *[]){"Window by window, the town lights up.",
                          "At last you can put your lantern down.", NULL});
    draw_tally(22);
    await_reader();
}
