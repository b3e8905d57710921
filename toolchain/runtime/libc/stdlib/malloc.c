/* The heap.
 *
 * Blocks lie end to end, each after a word that holds its size. A free block also ends with its
 * size, so that the block after it can find it and merge with it. Free blocks wait in bins by
 * size, and a bitmap finds the next bin that holds one. Above the last block lies the top: memory
 * that is handed out by moving one pointer.
 *
 * Most programs free and allocate the same few small sizes over and over. So a small block is not
 * merged at once: it stays marked as used, on a quick list for its exact size. New small blocks are
 * cut one after another from a stock, which is marked as used too. Both go back into the bins
 * before larger requests take much from the top, and before any request fails. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The linker fills these in. The near heap is what the program leaves of bank 0. */
extern char *const __heap_start, *const __heap_end, *const __near_heap_start, *const __near_heap_end;

struct block {
    size_t tag;                    /* the size, tag included, and the two flags below */
    struct block *next, *previous; /* only while free: the user's data starts here */
};

enum { FREE = 1, PREVIOUS_FREE = 2 };

#define GRAIN sizeof(size_t)
#define SMALLEST (sizeof(struct block) + sizeof(size_t))
#define LARGEST_QUICK 128
#define STOCK_SIZE 2048
#define LARGEST_REQUEST 0x1000000UL
#define BIN_COUNT 32

static struct block *quick[LARGEST_QUICK / GRAIN + 1];
static struct block *stock;
static struct block *bins[BIN_COUNT];
static uint32_t filled_bins;
static char *top, *top_end;
static char *next_merge; /* the top may grow up to here before small blocks are merged again */

static size_t size_of(const struct block *block)
{
    return block->tag & -GRAIN;
}

static struct block *at_offset(void *base, size_t offset)
{
    return (struct block *)((char *)base + offset);
}

static struct block *block_of(void *data)
{
    return (struct block *)((char *)data - GRAIN);
}

static size_t block_size_for(size_t request)
{
    return request <= SMALLEST - GRAIN ? SMALLEST : (request + 2 * GRAIN - 1) & -GRAIN;
}

/* Two bins for each power of two: from 16, 24, 32, 48, 64, 96 and so on. */
static unsigned bin_for(size_t size)
{
    unsigned top_bit = 31 - __builtin_clzl(size);
    unsigned bin = 2 * (top_bit - 4) + ((unsigned)(size >> (top_bit - 1)) & 1);
    return bin < BIN_COUNT ? bin : BIN_COUNT - 1;
}

static void add_to_bin(struct block *block, size_t size)
{
    unsigned bin = bin_for(size);
    block->tag = size | FREE;
    block->previous = NULL;
    block->next = bins[bin];
    if (block->next)
        block->next->previous = block;
    bins[bin] = block;
    filled_bins |= (uint32_t)1 << bin;
    at_offset(block, size - GRAIN)->tag = size;
    at_offset(block, size)->tag |= PREVIOUS_FREE;
}

static void remove_from_bin(struct block *block)
{
    if (block->next)
        block->next->previous = block->previous;
    if (block->previous) {
        block->previous->next = block->next;
    } else {
        unsigned bin = bin_for(size_of(block));
        bins[bin] = block->next;
        if (!block->next)
            filled_bins &= ~((uint32_t)1 << bin);
    }
}

/* Frees a block for good, merging it with whatever is free on either side. */
static void release(struct block *block)
{
    size_t size = size_of(block);
    struct block *after = at_offset(block, size);
    if (block->tag & PREVIOUS_FREE) {
        size_t before = block_of(block)->tag;
        block = (struct block *)((char *)block - before);
        remove_from_bin(block);
        size += before;
    }
    if ((char *)after == top) {
        top = (char *)block;
        return;
    }
    if (after->tag & FREE) {
        remove_from_bin(after);
        size += size_of(after);
    }
    add_to_bin(block, size);
}

/* Makes two blocks in use out of one, and returns the second. */
static struct block *split(struct block *block, size_t size)
{
    struct block *rest = at_offset(block, size);
    rest->tag = size_of(block) - size;
    block->tag -= rest->tag;
    return rest;
}

/* Cuts a block in use down to `size`, if what is left over can stand as a block. */
static void trim(struct block *block, size_t size)
{
    if (size_of(block) >= size + SMALLEST)
        release(split(block, size));
}

static void mark_used(struct block *block)
{
    remove_from_bin(block);
    block->tag &= ~(size_t)FREE;
    at_offset(block, size_of(block))->tag &= ~(size_t)PREVIOUS_FREE;
}

/* Looks at no more than `tries` blocks of the size's own bin. Any block of a later bin fits. */
static struct block *take_from_bins(size_t size, size_t tries)
{
    if (!filled_bins)
        return NULL;
    unsigned bin = bin_for(size);
    struct block *block = bins[bin];
    while (block && size_of(block) < size)
        block = --tries ? block->next : NULL;
    if (!block) {
        uint32_t later = filled_bins & (uint32_t)-2 << bin;
        if (!later)
            return NULL;
        block = bins[__builtin_ctzl(later)];
    }
    mark_used(block);
    return block;
}

static struct block *take_from_top(size_t size)
{
    if ((size_t)(top_end - top) < size)
        return NULL;
    struct block *block = (struct block *)top;
    top += size;
    block->tag = size;
    return block;
}

static void release_stock(void)
{
    if (stock)
        release(stock);
    stock = NULL;
}

static void release_small_blocks(void)
{
    release_stock();
    for (struct block **list = quick; list != quick + sizeof quick / sizeof *quick; list++)
        while (*list) {
            struct block *block = *list;
            *list = block->next;
            release(block);
        }
}

static char *align_up(char *address)
{
    return address + (-(uintptr_t)address & (GRAIN - 1));
}

static void open_heap(void)
{
    top = align_up(__heap_start);
    top_end = __heap_end > top ? __heap_end : top;

    /* The near heap begins as one free block. A tag that is never free ends it. */
    char *low = align_up(__near_heap_start);
    if (low + SMALLEST + GRAIN <= __near_heap_end) {
        size_t size = (__near_heap_end - low - GRAIN) & -GRAIN;
        at_offset(low, size)->tag = 0;
        add_to_bin((struct block *)low, size);
    }
}

/* A block in use, of at least this size. */
static struct block *find_block(size_t size)
{
    if (!top)
        open_heap();
    if (size <= LARGEST_QUICK)
        release_stock();
    struct block *block = take_from_bins(size, 4);
    if (block || (size <= LARGEST_QUICK && (block = take_from_top(STOCK_SIZE))))
        return block;
    if (size < STOCK_SIZE && top < next_merge && (block = take_from_top(size)))
        return block;
    release_small_blocks();
    next_merge = top + 2 * STOCK_SIZE;
    if ((block = take_from_bins(size, 4)) || (block = take_from_top(size)))
        return block;
    return take_from_bins(size, SIZE_MAX);
}

/* Kept out of malloc, so that its common paths save no registers. */
__attribute__((__noinline__)) static void *allocate(size_t request)
{
    size_t size = block_size_for(request);
    struct block *block = request <= LARGEST_REQUEST ? find_block(size) : NULL;
    if (!block) {
        errno = ENOMEM;
        return NULL;
    }
    if (size <= LARGEST_QUICK && size_of(block) >= size + SMALLEST)
        stock = split(block, size);
    else
        trim(block, size);
    return &block->next;
}

void *malloc(size_t request)
{
    if (request <= LARGEST_QUICK - GRAIN) {
        size_t size = block_size_for(request);
        struct block *block = quick[size / GRAIN];
        if (block) {
            quick[size / GRAIN] = block->next;
            return &block->next;
        }
        block = stock;
        if (block && size_of(block) >= size + SMALLEST) {
            stock = split(block, size);
            return &block->next;
        }
    }
    return allocate(request);
}

void free(void *data)
{
    if (!data)
        return;
    struct block *block = block_of(data);
    size_t size = size_of(block);
    if (size <= LARGEST_QUICK) {
        block->next = quick[size / GRAIN];
        quick[size / GRAIN] = block;
    } else {
        release(block);
    }
}

void *calloc(size_t count, size_t size)
{
    uint64_t total = (uint64_t)count * size;
    void *data = malloc(total >> 32 ? SIZE_MAX : (size_t)total);
    return data ? memset(data, 0, total) : NULL;
}

/* Makes a block at least `size` long where it lies, if the memory after it is free. */
static _Bool grow(struct block *block, size_t size)
{
    size_t lacking = size - size_of(block);
    struct block *after = at_offset(block, size_of(block));
    if ((char *)after == top) {
        if (!take_from_top(lacking))
            return 0;
    } else if (after->tag & FREE && size_of(after) >= lacking) {
        mark_used(after);
    } else {
        return 0;
    }
    block->tag += size_of(after);
    return 1;
}

void *realloc(void *data, size_t request)
{
    if (!data || request > LARGEST_REQUEST)
        return malloc(request);
    struct block *block = block_of(data);
    size_t size = block_size_for(request);
    if (size <= size_of(block) || grow(block, size)) {
        trim(block, size);
        return data;
    }
    void *moved = malloc(request);
    if (moved) {
        memcpy(moved, data, size_of(block) - GRAIN);
        free(data);
    }
    return moved;
}

void *aligned_alloc(size_t alignment, size_t request)
{
    if (alignment == 0 || alignment & (alignment - 1) || alignment > LARGEST_REQUEST) {
        errno = EINVAL;
        return NULL;
    }
    if (alignment <= GRAIN || request > LARGEST_REQUEST)
        return malloc(request);

    /* Take enough that a whole block fits before the aligned address, and free that block. */
    size_t size = block_size_for(request);
    char *data = malloc(size + alignment + SMALLEST);
    if (!data)
        return NULL;
    size_t skipped = SMALLEST + (-((uintptr_t)data + SMALLEST) & (alignment - 1));
    struct block *front = block_of(data), *block = split(front, skipped);
    release(front);
    trim(block, size);
    return &block->next;
}
