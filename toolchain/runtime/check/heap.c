/* malloc and its kin, with a record before each block and a margin after it.
 *
 * The memory comes from the ordinary heap. A freed block waits in a queue before it goes back, so
 * that a stale pointer finds it still forbidden. */
#define malloc __check_plain_malloc
#define calloc __check_plain_calloc
#define realloc __check_plain_realloc
#define free __check_plain_free
#define aligned_alloc __check_plain_aligned_alloc
#define __near_heap_end __near_heap_start /* bank 0 has globals, so it holds no blocks */
#include "../libc/stdlib/malloc.c"
#undef malloc
#undef calloc
#undef realloc
#undef free
#undef aligned_alloc

#include "shadow.h"

#define MOST_WAITING 0x100000UL  /* bytes of freed blocks */
#define FORBIDDEN_AHEAD 0x10000UL /* of the memory that the heap has yet to use */
#define LARGEST_MARGIN 0x4000UL
#define LARGEST_ALWAYS_MOVED 0x1000UL

struct record {
    struct record *next; /* in the queue */
    size_t size;
    const void *allocated, *freed; /* traces */
    char *memory;                  /* as the ordinary heap gave it */
};

_Static_assert(sizeof(struct record) == BLOCK_RECORD_BYTES, "the host reads records");

static struct record *oldest, *newest;
static size_t waiting;
static char *forbidden_end;

INLINE size_t capacity_of(const struct record *record)
{
    return size_of(block_of(record->memory)) - GRAIN;
}

static void __check_release_oldest(void)
{
    struct record *record = oldest;
    oldest = record->next;
    waiting -= capacity_of(record);
    mark(record, sizeof *record + record->size, FORBIDDEN);
    __check_plain_free(record->memory);
}

static void __check_forbid_ahead(void)
{
    if (!forbidden_end)
        forbidden_end = __heap_start;
    char *end = (size_t)(top_end - top) < FORBIDDEN_AHEAD ? top_end : top + FORBIDDEN_AHEAD;
    if (end > forbidden_end) {
        mark(forbidden_end, end - forbidden_end, FORBIDDEN);
        forbidden_end = end;
    }
}

INLINE void make_unwritten(char *start, size_t size)
{
    plain_fill(start, FILLER, size);
    mark(start, size, UNWRITTEN);
}

static void *__check_allocate(size_t alignment, size_t size, void *caller)
{
    size_t before = (sizeof(struct record) + alignment - 1) & -alignment;
    size_t margin = GRAIN + (size / 8 < LARGEST_MARGIN ? size / 8 : LARGEST_MARGIN);
    size_t whole = size > LARGEST_REQUEST ? SIZE_MAX : before + size + margin;
    int error = errno;
    char *memory = __check_plain_aligned_alloc(alignment, whole);
    if (!memory && oldest) {
        while (oldest)
            __check_release_oldest();
        errno = error;
        memory = __check_plain_aligned_alloc(alignment, whole);
    }
    if (!memory)
        return NULL;
    __check_forbid_ahead();
    struct record *record = (struct record *)(memory + before) - 1;
    record->next = NULL;
    record->size = size;
    record->allocated = __check_trace(caller);
    record->freed = NULL;
    record->memory = memory;
    *shadow_of(record) = BLOCK_MARK;
    make_unwritten(memory + before, size);
    return memory + before;
}

static struct record *__check_live_record(void *data)
{
    struct record *record = (struct record *)data - 1;
    if ((uintptr_t)record >= SHADOW || *shadow_of(record) != BLOCK_MARK || record->freed)
        __check_stop(REPORT_FREE, data, 0, data, data);
    return record;
}

static void __check_retire(struct record *record, void *caller)
{
    while (waiting > MOST_WAITING)
        __check_release_oldest();
    record->freed = __check_trace(caller);
    mark(record + 1, record->size, FREED);
    *(oldest ? &newest->next : &oldest) = record;
    newest = record;
    waiting += capacity_of(record);
}

void *malloc(size_t size)
{
    return __check_allocate(1, size, __builtin_return_address(0));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return __check_allocate(alignment, size, __builtin_return_address(0));
}

void *calloc(size_t count, size_t size)
{
    uint64_t total = (uint64_t)count * size;
    void *data = __check_allocate(1, total >> 32 ? SIZE_MAX : total, __builtin_return_address(0));
    if (data) {
        plain_fill(data, 0, total);
        mark(data, total, 0);
    }
    return data;
}

void free(void *data)
{
    if (data)
        __check_retire(__check_live_record(data), __builtin_return_address(0));
}

/* A block moves whenever it can, so that the old pointer is caught. A large one that grows by a
 * little uses its margin first, or growing it step by step would take quadratic time. */
void *realloc(void *data, size_t size)
{
    void *caller = __builtin_return_address(0);
    if (!data)
        return __check_allocate(1, size, caller);
    struct record *record = __check_live_record(data);
    size_t old_size = record->size;
    size_t room = record->memory + capacity_of(record) - GRAIN - (char *)data;
    bool creeps = old_size > LARGEST_ALWAYS_MOVED && size >= old_size && size <= room;
    void *moved = creeps ? NULL : __check_allocate(1, size, caller);
    if (moved) {
        size_t kept = size < old_size ? size : old_size;
        plain_copy(moved, data, kept);
        plain_copy(shadow_of(moved), shadow_of(data), kept);
        __check_retire(record, caller);
        return moved;
    }
    if (size > room)
        return NULL;
    if (size > old_size)
        make_unwritten((char *)data + old_size, size - old_size);
    else
        mark((char *)data + size, old_size - size, FORBIDDEN);
    record->size = size;
    record->allocated = __check_trace(caller);
    return data;
}
