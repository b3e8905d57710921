#include "menus.h"
#include "assets.h"
#include "dungeon.h"
#include "frame.h"
#include "items.h"
#include "log.h"
#include "panels.h"

/* Waits for a button, and moves `choice` if it is up or down. */
static unsigned steer(int *choice, int count) {
    unsigned button = frame_await_button();
    if (button & (PAD_UP | PAD_DOWN)) {
        *choice = (*choice + (button == PAD_UP ? count - 1 : 1)) % count;
        effect_play(EFFECT_VOICE, step_mml);
    }
    return button;
}

int menu_choose(int top, const char *const *lines, int count, int paper) {
    for (int choice = 0;;) {
        for (int i = 0; i < count; i++) {
            page_put(13, top + i, i == choice ? POINTER_ICON : ' ', FLAME | ON(paper));
            page_text(15, top + i, lines[i], (i == choice ? WHITE : TAN) | ON(paper));
        }
        unsigned button = steer(&choice, count);
        if (button & (PAD_A | PAD_START))
            return choice;
        if (button == PAD_B)
            return -1;
    }
}

Tile menu_pack(void) {
    for (int choice = 0;;) {
        panels_box(3, 32, 16, " Pack ");
        for (int i = 0; i < PACK_KINDS; i++) {
            int row = 5 + 2 * i, count = *items_carried(POTION + i);
            int colours = (!count ? BROWN : i == choice ? WHITE : AMBER) | ON(NIGHT);
            tile_draw(POTION + i, 9, row, NIGHT);
            page_text(12, row + 1, items_describe(POTION + i)->name, colours);
            page_number(30, row + 1, count, colours);
        }
        page_put(7, 6 + 2 * choice, POINTER_ICON, FLAME | ON(NIGHT));
        page_centre(16, items_describe(POTION + choice)->help, STEEL | ON(NIGHT));

        unsigned button = steer(&choice, PACK_KINDS);
        if (button == PAD_A && *items_carried(POTION + choice))
            return POTION + choice;
        if (button & (PAD_B | PAD_START))
            return 0;
    }
}

static void chart_square(const Square *square, int column, int row) {
    static const struct {
        uint8_t glyph, colours;
    } marks[BRAZIER + 1] = {
        [ROCK... ORNATE_WALL] = {BLOCK_ICON, BROWN | ON(PLUM)},
        [FLOOR... LITTER] = {' ', ON(NIGHT)},
        [OBSTACLE] = {'o', BROWN | ON(NIGHT)},
        [DOOR] = {'+', AMBER | ON(NIGHT)},
        [OPEN_DOOR] = {'\'', AMBER | ON(NIGHT)},
        [STAIRS] = {'>', BLACK | ON(GREEN)},
        [WATER] = {'~', BLUE | ON(NIGHT)},
        [COLD_BRAZIER] = {FLAME_ICON, STEEL | ON(NIGHT)},
        [BRAZIER] = {FLAME_ICON, FLAME | ON(NIGHT)},
    };
    if (square->item)
        page_put(column, row, '*', GOLD | ON(NIGHT));
    else
        page_put(column, row, marks[square->terrain].glyph, marks[square->terrain].colours);
}

void menu_chart(void) {
    page_clear(0, 0, COLUMNS, ROWS, BLACK);
    page_centre(0, dungeon_floor()->name, GOLD);
    const Square *square = game.map;
    for (int row = 0; row < MAP_HEIGHT; row++) {
        for (int column = 0; column < MAP_WIDTH; column++, square++)
            if (square->sight != UNKNOWN)
                chart_square(square, column, row + 2);
        if (row % 8 == 7)
            frame_next();
    }
    page_put(column_of(game.hero.place), row_of(game.hero.place) + 2, '@', BLACK | ON(WHITE));
    frame_await_button();
}

void menu_log(void) {
    page_clear(0, 0, COLUMNS, ROWS, BLACK);
    page_centre(1, "What has happened", GOLD);
    log_draw(LOG_LINES + 2, LOG_LINES, LOG_LINES);
    frame_await_button();
}

bool menu_pause(void) {
    static const char *const help[] = {
        "Walk into a foe to strike it,",
        "or a cold brazier to light it.",
        "",
        "A (Z key)  wait, or descend  ",
        "B (X key)  open your pack    ",
        "X (C key)  see the chart     ",
        "Y (V key)  read the log      ",
    };
    panels_box(4, 36, 14, " Paused ");
    for (unsigned i = 0; i < sizeof help / sizeof *help; i++)
        page_centre(6 + i, help[i], STEEL | ON(NIGHT));
    return menu_choose(14, (const char *[]){"Play on", "Save and leave"}, 2, NIGHT) == 1;
}
