/* On every deck, the keys, the pearls and the lift can be reached from the start. */
#include "../deck.c"
#include "../space.c"
#include <assert.h>
#include <string.h>

static bool reached[MAP_SIDE][MAP_SIDE], found_lift;
static int keys;

void sound_from(Vector, int, const Sound *) {}

static int kind_at(int column, int row) {
    return deck_tile(THING_LAYER, column, row) - FIRST_THING_TILE;
}

static void explore(int column, int row) {
    const Cell *cell = &cells[row][column];
    int kind = kind_at(column, row);
    found_lift |= cell->wall == LIFT;
    if (reached[row][column] || (cell->wall && !cell->hold) || kind == TANK || kind == CRATES)
        return;
    reached[row][column] = true;
    if (kind == RED_KEY)
        keys |= HAS_RED_KEY;
    if (kind == BLUE_KEY || kind == WARDEN)
        keys |= HAS_BLUE_KEY;
    deck_open_doors(middle_of_cell(column, row), keys);
    explore(column - 1, row);
    explore(column + 1, row);
    explore(column, row - 1);
    explore(column, row + 1);
}

static void explore_from_start(void) {
    memset(reached, 0, sizeof reached);
    for (int row = 0; row < MAP_SIDE; row++)
        for (int column = 0; column < MAP_SIDE; column++)
            if (kind_at(column, row) == START)
                explore(column, row);
}

static void check_deck(const Level *level) {
    keys = found_lift = 0;
    deck_load(level);
    /* Each key may open more. */
    for (int round = 0; round < 3; round++)
        explore_from_start();
    assert(found_lift);
    for (int row = 0; row < MAP_SIDE; row++)
        for (int column = 0; column < MAP_SIDE; column++)
            if (kind_at(column, row) > START && kind_at(column, row) <= PEARL)
                assert(reached[row][column]);
}

int main(void) {
    check_deck(&dock_tmx);
    check_deck(&engines_tmx);
    check_deck(&laboratory_tmx);
    check_deck(&trench_tmx);
}
