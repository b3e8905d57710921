/* What the files of the checker's run-time library share. None of them is itself checked.
 *
 * Each byte has a shadow byte. That is either a code that forbids access, or the bits of the byte
 * that were never written: 0 for an ordinary byte. Every function here that is not inlined has a
 * name that starts with __check_, which keeps it out of backtraces. */
#ifndef SHADOW_H
#define SHADOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <check-layout.h>

#define INLINE static inline __attribute__((__always_inline__))

#define UNWRITTEN 0xFF

/* What new heap blocks are filled with. An unwritten byte that holds anything else was written
 * after all, by assembly or a device. */
#define FILLER 0xBE

/* The linker fills these in. */
extern char *const __heap_start, *const __stack_limit, *const __stack_top;

/* No mark of the stack's shadow lies below this. */
extern const char *__check_lowest_mark;

INLINE uint8_t *shadow_of(const void *address)
{
    return (uint8_t *)((uintptr_t)address + SHADOW);
}

INLINE bool is_forbidden(uint8_t code)
{
    return (code & ~7) == FORBIDDEN;
}

/* memset and memmove, without their checks. */
INLINE void plain_fill(void *to, uint8_t byte, size_t size)
{
    __asm__ volatile("MEMFILL %0, %2, %1" : "+&r"(to), "+&r"(size) : "r"(byte) : "memory");
}

INLINE void plain_copy(void *to, const void *from, size_t size)
{
    __asm__ volatile("MEMCOPY %0, %1, %2" : "+r"(to), "+r"(from), "+r"(size) : : "memory");
}

INLINE void mark(const void *start, size_t size, uint8_t code)
{
    plain_fill(shadow_of(start), code, size);
}

/* Stops the run. `bad` is the first byte at fault, and `base` is in or near the object that was meant. */
_Noreturn void __check_stop(int kind, const void *start, size_t size, const void *bad, const void *base);

/* The checks that go before copying and filling a block. */
void __check_copy(void *to, const void *from, size_t size);
void __check_fill(void *to, size_t size);

/* Checks that a block may be read, written or not. */
void __check_reach(const void *start, size_t size);

/* Checks that a block may be read, and was written. */
void __check_look(const void *start, size_t size);

/* How many bytes of a block come before the first that is forbidden. */
size_t __check_room(const void *start, size_t size);

/* Where malloc or free was called from: up to TRACE_CALLS return addresses. */
const void *__check_trace(void *caller);

#endif
