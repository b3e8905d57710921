/* A pointer holds any 32 bits, and the processor ignores the top eight. So a constant one must compile wherever it
 * is used, and reach what the same bits would reach from a register. */
#include "check.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    enum { NUMBER, REFERENCE, ACTION } tag;
    union { float number; int *reference; int (*action)(void); };
} Value;

static int evaluate(Value value)
{
    return value.tag == REFERENCE ? *value.reference : value.tag == ACTION ? value.action() : value.number * 2;
}

static int initial(const char *name, int is_present) { return is_present ? *name : 0; }

__attribute__((noinline)) static int call_last(int wanted)
{
    return wanted ? ((int (*)(void))0xDEADBEEF)() : 7;
}

/* Memory that this small program leaves alone. */
#define SPARE 0x700000

#define CHECK_ACCESS(type, top) do { \
    *(volatile type *)((top) + SPARE) = (type)0x1122334455667788; \
    assert(*(type *)OPAQUE(SPARE) == (type)0x1122334455667788); \
    *(volatile type *)((top) + SPARE) = OPAQUE(-3); \
    assert(*(volatile type *)((top) + SPARE) == -3 && *(type *)OPAQUE(SPARE) == -3); \
} while (0)

int main(void)
{
    assert(evaluate((Value){ OPAQUE(NUMBER), .number = 1.5f }) == 3);
    assert(initial((const char *)-1, OPAQUE(0)) == 0);
    assert(call_last(OPAQUE(0)) == 7);
    if (OPAQUE(0)) {
        *(volatile long long *)0xFFFFFE = OPAQUE(1);
        memset((void *)0x80000000, 0, 6);
        __asm__ volatile("LD A, %0" : : "m"(*(int *)0xDEADBEEF) : "A");
    }
    assert((uintptr_t)OPAQUE((char *)0xDEADBEEF + 1) == 0xDEADBEF0);
    CHECK_ACCESS(int8_t, 0x01000000);
    CHECK_ACCESS(int16_t, 0x7F000000);
    CHECK_ACCESS(int32_t, 0x80000000);
    CHECK_ACCESS(int64_t, 0xFF000000);
}
