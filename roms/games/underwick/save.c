/* save_write replaces a file whole, and save_read checks its version and size. The checksum here
 * catches damage inside it. */
#include "save.h"
#include "game.h"
#include <stdio.h>

#define SAVE_NAME "underwick.sav"
enum { SAVE_VERSION = 1 };

static struct {
    Game game;
    uint32_t checksum;
} file;

/* Two running sums, so that the order of the bytes counts too. */
static uint32_t checksum(const Game *saved) {
    const uint8_t *byte = (const uint8_t *)saved;
    uint16_t sum = 1, sum_of_sums = 0;
    for (unsigned count = sizeof *saved; count; count--) {
        sum += *byte++;
        sum_of_sums += sum;
    }
    return (uint32_t)sum_of_sums << 16 | sum;
}

bool save_store(void) {
    file.game = game;
    file.checksum = checksum(&game);
    return save_write(SAVE_NAME, SAVE_VERSION, &file, sizeof file);
}

SaveState save_inspect(void) {
    if (save_read(SAVE_NAME, SAVE_VERSION, &file, sizeof file))
        return file.checksum == checksum(&file.game) ? GOOD_SAVE : DAMAGED_SAVE;
    FILE *unreadable = fopen(SAVE_NAME, "rb");
    if (!unreadable)
        return NO_SAVE;
    fclose(unreadable);
    return DAMAGED_SAVE;
}

void save_resume(void) { game = file.game; }

void save_erase(void) { remove(SAVE_NAME); }
