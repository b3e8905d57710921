#include "panels.h"
#include "dungeon.h"
#include "hero.h"
#include "monsters.h"

enum { LOWER_ROW = 21 };

/* Fills by halves of a cell. Returns the column after it. */
static int draw_gauge(int column, int row, int width, int amount, int most, int colour) {
    int halves = (amount * width * 2 + most - 1) / most;
    for (; width--; halves -= 2)
        page_put(column++, row, halves == 1 ? HALF_BAR_ICON : BAR_ICON,
                 (halves > 0 ? colour : PLUM) | ON(NIGHT));
    return column;
}

static void draw_figure(int column, int icon, int colour, int number) {
    page_put(column, 0, icon, colour | ON(NIGHT));
    page_number(column + 1, 0, number, PALE | ON(NIGHT));
}

void panels_draw(void) {
    const Hero *hero = &game.hero;
    page_clear(0, 0, COLUMNS, 1, ON(NIGHT));
    draw_figure(0, HEART_ICON, RED, hero->health);
    draw_gauge(4, 0, 9, hero->health, hero->most_health, RED);
    page_put(14, 0, FLAME_ICON, FLAME | ON(NIGHT));
    draw_gauge(15, 0, 9, hero->oil, FULL_OIL, FLAME);
    draw_figure(26, SWORD_ICON, STEEL, hero_attack());
    draw_figure(30, SHIELD_ICON, BLUE, hero_defence());
    draw_figure(34, COIN_ICON, GOLD, hero->gold);

    page_clear(0, LOWER_ROW, COLUMNS, 1, ON(NIGHT));
    int column = page_number(0, LOWER_ROW, game.depth, GOLD | ON(NIGHT));
    page_text(column + 1, LOWER_ROW, dungeon_floor()->name, AMBER | ON(NIGHT));
    const Monster *foe = &game.monsters[game.foe];
    if (game.foe && game.map[foe->place].sight == IN_SIGHT) {
        page_text(23, LOWER_ROW, species_of(foe)->name, WHITE | ON(NIGHT));
        draw_gauge(32, LOWER_ROW, 8, foe->health, species_of(foe)->health, GREEN);
    } else {
        column = page_text(33, LOWER_ROW, "Rank ", TAN | ON(NIGHT));
        page_number(column, LOWER_ROW, hero->rank, AMBER | ON(NIGHT));
    }
}

void panels_box(int top, int width, int height, const char *title) {
    int left = (COLUMNS - width) / 2, right = left + width - 1, bottom = top + height - 1;
    page_clear(left, top, width, height, ON(NIGHT));
    for (int row = top; row <= bottom; row++) {
        bool end = row == top || row == bottom;
        for (int column = left; end && column < right; column++)
            page_put(column, row, ACROSS_ICON, TAN | ON(NIGHT));
        page_put(left, row, end ? CORNER_ICON : DOWN_ICON, (end ? AMBER : TAN) | ON(NIGHT));
        page_put(right, row, end ? CORNER_ICON : DOWN_ICON, (end ? AMBER : TAN) | ON(NIGHT));
    }
    page_centre(top, title, GOLD | ON(NIGHT));
}
