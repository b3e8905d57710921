#include <assert.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 64 };

static struct slot {
    unsigned char *data;
    size_t size;
} slots[SLOTS];

static size_t largest_block(void)
{
    size_t size = 0;
    for (size_t step = 1L << 23; step >= 4; step /= 2) {
        void *block = malloc(size + step);
        size += block ? step : 0;
        free(block);
    }
    return size;
}

static void assert_filled(const unsigned char *data, size_t size, int byte)
{
    assert(size == 0 || (data[0] == byte && memcmp(data, data + 1, size - 1) == 0));
}

static void churn(void)
{
    for (int step = 0; step < 20000; step++) {
        int number = rand() % SLOTS;
        struct slot *slot = &slots[number];
        size_t size = rand() % (rand() % 4 ? 150 : 1500), alignment = 1 << rand() % 9;
        assert_filled(slot->data, slot->size, number);
        if (rand() % 3 == 0) {
            slot->data = realloc(slot->data, size);
            assert_filled(slot->data, size < slot->size ? size : slot->size, number);
        } else {
            free(slot->data);
            if (rand() % 8 == 0) {
                slot->data = aligned_alloc(alignment, size);
                assert((uintptr_t)slot->data % alignment == 0);
            } else {
                slot->data = calloc(size, 1);
                assert_filled(slot->data, size, 0);
            }
        }
        assert(slot->data);
        memset(slot->data, number, slot->size = size);
    }
    for (int number = 0; number < SLOTS; number++)
        free(slots[number].data);
}

/* Returns how many blocks fitted. */
static long exhaust_and_free(size_t size)
{
    void **list = NULL;
    long count = 0;
    for (void **block; (block = malloc(size)); list = block, count++)
        *block = list;
    assert(errno == ENOMEM);
    while (list) {
        void **next = *list;
        free(list);
        list = next;
    }
    return count;
}

int main(void)
{
    size_t whole = largest_block();
    assert(whole > 30000);
    churn();
    assert(largest_block() == whole);
    assert(exhaust_and_free(124) >= (long)(whole / 128));
    assert(largest_block() == whole);

    char *block = malloc(whole / 2);
    assert(!realloc(block, SIZE_MAX) && !malloc(SIZE_MAX - 2) && !calloc(65536, 65536));
    assert(!aligned_alloc(24, 24) && malloc(0) != malloc(0));
    free(block);
}
