/* A saved game comes back whole, and a damaged one is noticed. */
#include "../save.c"
#include <assert.h>
#include <string.h>

Game game;

static uint8_t bytes[sizeof file + 64];

static SaveState inspect_with_size(size_t size) {
    FILE *stream = fopen(SAVE_NAME, "wb");
    fwrite(bytes, 1, size, stream);
    fclose(stream);
    return save_inspect();
}

int main(void) {
    assert(save_inspect() == NO_SAVE);
    game = (Game){.depth = 3, .hero.gold = 120, .map[PLACES - 1].item = EMBER};
    assert(save_store());
    FILE *stream = fopen(SAVE_NAME, "rb");
    size_t size = fread(bytes, 1, sizeof bytes, stream);
    fclose(stream);

    assert(inspect_with_size(0) == DAMAGED_SAVE);
    assert(inspect_with_size(size - 1) == DAMAGED_SAVE);
    assert(inspect_with_size(size + 1) == DAMAGED_SAVE);
    for (size_t place = 0; place < size; place += 1 + place / 4) {
        bytes[place] ^= 0x10;
        assert(inspect_with_size(size) == DAMAGED_SAVE);
        bytes[place] ^= 0x10;
    }

    memset(&game, 0, sizeof game);
    assert(inspect_with_size(size) == GOOD_SAVE);
    save_resume();
    assert(game.depth == 3 && game.hero.gold == 120 && game.map[PLACES - 1].item == EMBER);
    save_erase();
    assert(save_inspect() == NO_SAVE);
}
