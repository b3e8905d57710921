/* Every floor that is dug can be finished, and all that lies on it can be reached. */
#include "../dungeon.c"
#include "../paths.c"
#include "../sight.c"
#include <assert.h>

enum { GAMES = 25 };

Game game;

Monster *monster_add(Tile kind, int place) {
    game.map[place].monster = kind;
    return NULL;
}

static void check_floor(void) {
    int goals = 0;
    paths_measure(game.hero.place, PLACES);
    for (int place = 0; place < PLACES; place++) {
        const Square *square = &game.map[place];
        if (is_passable(place) || square->item || square->monster)
            assert(distances[place] != OUT_OF_REACH);
        goals += square->terrain == STAIRS || square->monster == SNUFFER;
    }
    assert(goals == 1);
}

int main(void) {
    for (int seed = 0; seed < GAMES; seed++) {
        random_seed(seed);
        for (game.depth = 1; game.depth <= DEEPEST; game.depth++) {
            dungeon_dig();
            check_floor();
        }
    }
}
