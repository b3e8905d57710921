/* Judges loads, stores and operations on blocks, and keeps track of which bits were written. */
#include "shadow.h"

/* How far from a byte the signs of an unchecked write are looked for. */
enum { NEARBY = 8, FAR_AND_WIDE = 4096 };

/* The machine ignores a pointer's top byte. */
INLINE const uint8_t *masked(const void *address)
{
    return (const uint8_t *)((uintptr_t)address & (2 * SHADOW - 1));
}

/* How many of the first `size` codes equal the first. `size` is not 0. */
INLINE size_t run_length(const uint8_t *codes, size_t size)
{
    const uint8_t *end = codes + 1, *before = codes;
    size--;
    __asm__ volatile("MEMCMP %0, %1, %2" : "+r"(end), "+r"(before), "+r"(size) : : "memory");
    return end - codes;
}

size_t __check_room(const void *start, size_t size)
{
    uintptr_t address = (uintptr_t)masked(start);
    if (address >= SHADOW)
        return 0;
    if (size > SHADOW - address)
        size = SHADOW - address;
    const uint8_t *codes = shadow_of(masked(start));
    size_t room = 0;
    while (room < size && !is_forbidden(codes[room]))
        room += run_length(codes + room, size - room);
    return room;
}

/* Returns the block's shadow, if no byte of it is forbidden. */
INLINE uint8_t *require(int kind, const void *start, size_t size)
{
    size_t room = __check_room(start, size);
    if (room != size) {
        const char *bad = (const char *)start + room;
        /* An access that starts well belongs to the object that it starts in. */
        __check_stop(kind, start, size, bad, start);
    }
    return shadow_of(masked(start));
}

/* Whether unchecked code has written the object round this byte. If so, all of it counts as written. */
static bool __check_was_written_unseen(const uint8_t *byte, size_t reach)
{
    const uint8_t *first = byte, *end = byte + __check_room(byte, reach);
    while ((size_t)(byte - first) < reach && !is_forbidden(*shadow_of(first - 1)))
        first--;
    for (const uint8_t *next = first; next != end; next++)
        if ((*next ^ FILLER) & *shadow_of(next)) {
            mark(first, end - first, 0);
            return true;
        }
    return false;
}

static void __check_unwritten(const void *start, size_t size, size_t offset)
{
    const uint8_t *byte = masked(start) + offset;
    if (!__check_was_written_unseen(byte, FAR_AND_WIDE))
        __check_stop(REPORT_UNINITIALISED, start, size, byte, byte);
}

/* Only the heap and the stack remember what is unwritten: a store to a global is not always checked. */
INLINE bool will_remember(const void *to)
{
    const char *place = (const char *)masked(to);
    if (place >= __stack_limit && place < __check_lowest_mark)
        __check_lowest_mark = place;
    return place >= __heap_start;
}

void __check_reach(const void *start, size_t size)
{
    require(REPORT_READ, start, size);
}

/* A byte of bit-fields passes if any of them was written. */
void __check_look(const void *start, size_t size)
{
    const uint8_t *codes = require(REPORT_READ, start, size);
    for (size_t i = 0; i < size; i += run_length(codes + i, size - i))
        if (codes[i] == UNWRITTEN)
            __check_unwritten(start, size, i);
}

void __check_read(const void *start, unsigned size)
{
    __check_look(start, size);
}

void __check_read_bits(const void *start, unsigned size, uint64_t bits)
{
    const uint8_t *codes = require(REPORT_READ, start, size), *wanted = (uint8_t *)&bits;
    for (unsigned i = 0; i < size; i++)
        if (codes[i] & wanted[i])
            __check_unwritten(start, size, i);
}

/* For a load that is only copied. Returns a bit for each unwritten byte. */
unsigned __check_take(const void *start, unsigned size)
{
    const uint8_t *codes = require(REPORT_READ, start, size);
    unsigned unwritten = 0;
    for (unsigned i = 0; i < size; i++)
        unwritten |= (codes[i] == UNWRITTEN) << i;
    return unwritten && __check_was_written_unseen(masked(start), NEARBY) ? 0 : unwritten;
}

void __check_write(void *start, unsigned size, unsigned unwritten)
{
    uint8_t *codes = require(REPORT_WRITE, start, size);
    mark(masked(start), size, 0);
    if (unwritten && will_remember(start))
        for (; unwritten; unwritten >>= 1)
            *codes++ = unwritten & 1 ? UNWRITTEN : 0;
}

void __check_write_bits(void *start, unsigned size, uint64_t bits)
{
    uint8_t *codes = require(REPORT_WRITE, start, size), *written = (uint8_t *)&bits;
    for (unsigned i = 0; i < size; i++) {
        codes[i] &= ~written[i];
        /* A few unlikely sets of bits serve as codes. */
        if (is_forbidden(codes[i]))
            codes[i] &= 0x7F;
    }
}

void __check_fill(void *to, size_t size)
{
    plain_fill(require(REPORT_WRITE, to, size), 0, size);
}

void __check_copy(void *to, const void *from, size_t size)
{
    const uint8_t *source = require(REPORT_READ, from, size);
    uint8_t *target = require(REPORT_WRITE, to, size);
    if (will_remember(to))
        plain_copy(target, source, size);
}

/* The structs that the latest calls passed, by position. The call copies their bytes, but not their shadow. */
enum { POSITIONS = 16 };
static struct passed {
    const uint8_t *start;
    size_t size;
} __check_passed[POSITIONS];

void __check_pass(const void *start, size_t size, unsigned position)
{
    require(REPORT_READ, start, size);
    __check_passed[position % POSITIONS] = (struct passed){masked(start), size};
}

/* Gives a parameter the shadow of its argument. Unchecked code leaves no note and takes none, and an
 * interrupt may come between, so a note counts only if the bytes agree. */
void __check_receive(uint8_t *to, size_t size, unsigned position)
{
    struct passed note = __check_passed[position % POSITIONS];
    __check_passed[position % POSITIONS].size = 0;
    size_t same = 0;
    if (note.size == size && __check_room(note.start, size) == size)
        while (same < size && to[same] == note.start[same])
            same++;
    if (same == size)
        __check_copy(to, note.start, size);
    else
        __check_fill(to, size);
}
