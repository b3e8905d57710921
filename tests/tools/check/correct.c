/* Things that look like faults, and are none. */
#include <assert.h>
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vc3.h>

struct item { int key; long unset; char name[5]; };
struct bits { unsigned low : 3, high : 5; int middle : 12; long long wide : 40; };
struct text { size_t length; char bytes[1]; };

static int compare(const void *a, const void *b)
{
    return ((const struct item *)a)->key - ((const struct item *)b)->key;
}

static struct item pass(struct item item) { return item; }

static void copies_of_partly_written_structs(void)
{
    static struct item kept;
    struct item *items = malloc(20 * sizeof *items);
    for (int i = 0; i < 20; i++)
        items[i].key = i * 7 % 20;
    qsort(items, 20, sizeof *items, compare);
    kept = pass(items[3]);
    items[0] = kept;
    items[1].unset = items[2].unset;
    for (size_t i = 0; i < sizeof *items; i++)
        ((char *)&items[5])[i] = ((char *)&items[6])[i];
    items = realloc(items, 40 * sizeof *items);
    FILE *file = tmpfile();
    assert(fwrite(items, sizeof *items, 40, file) == 40);
    rewind(file);
    struct item *read = malloc(40 * sizeof *items);
    assert(fread(read, sizeof *items, 100, file) == 40);
    assert(read[0].key == 3 && read[5].key == 6 && memcmp(&items[1], &items[2], sizeof *items) < 0);
    fclose(file);
    free(items);
}

static void bit_fields(void)
{
    struct bits *bits = malloc(sizeof *bits), copy;
    bits->high = 17;
    bits->middle = -5;
    bits->high++;
    copy = *bits;
    assert(copy.high == 18 && copy.middle == -5);
    bits->wide = -1;
    assert(bits->wide == -1);
}

static void writes_that_are_not_checked(void)
{
    unsigned char *block = malloc(40), *to = block;
    size_t count = 20;
    __asm__ volatile("MEMFILL %0, %2, %1" : "+&r"(to), "+&r"(count) : "r"((char)7) : "memory");
    assert(block[19] == 7);
}

static int sum(int count, ...)
{
    va_list list;
    va_start(list, count);
    int total = 0;
    while (count--)
        total += va_arg(list, int);
    return total;
}

static jmp_buf escape;

static void dive(int depth)
{
    char room[depth + 1], fixed[3];
    memset(room, 0, sizeof room);
    strcpy(fixed, room);
    if (depth == 0)
        longjmp(escape, 1);
    dive(depth - 1);
}

__attribute__((noinline)) static int wide_frame(void)
{
    char room[3000];
    memset(room, 1, sizeof room);
    return sum(3, room[0], room[1500], room[2999]);
}

static void frames(int one)
{
    if (!setjmp(escape))
        dive(20);
    assert(wide_frame() == 3);
    for (int size = one; size < 50; size++) {
        int line[size];
        line[size - 1] = size;
        assert(sum(1, line[size - 1]) == size);
    }
}

static void edges_of_arrays(int one)
{
    int grid[2][3] = {{0}}, *end = &grid[1][3], *flat = &grid[0][0];
    assert(end[-1] == 0 && flat[5 * one] == 0 && *(grid[1] + 3 - one) == 0);
    struct text *text = malloc(sizeof *text + 9);
    text->bytes[9 * one] = 0;
    memcpy(NULL, flat, one - 1);
    free(NULL);
    char unended[3] = "abc";
    assert(snprintf(NULL, 0, "%.3s", unended) == 3 && strnlen(unended, 3) == 3);
}

static void edges_of_numbers(int one)
{
    signed char small = 127;
    short half = 30000;
    unsigned whole = UINT_MAX;
    small += one, half += 10000L, whole++;
    assert(small == -128 && half == -25536 && whole == 0);
    assert((INT_MAX - one) + one == INT_MAX && -one - INT_MAX == INT_MIN && -16384 * (2 * one) == INT_MIN);
    assert((one << 15) == INT_MIN && -one << 8 == -256 && (LLONG_MIN / 2) * (2 * one) == LLONG_MIN);
    assert(sizeof(1 << 20) == 2 && (one ? 1 : INT_MAX + 1));
    enum { TOP = 1 << 15 };
}

static void all_the_heap(void)
{
    for (int round = 0; round < 4; round++) {
        char *large = malloc(3000000);
        assert(large);
        free(large);
    }
    assert(!malloc(20000000) && !calloc(0x10000, 0x10000));
    char *growing = NULL;
    for (size_t size = 4000; size < 5000; size++)
        (growing = realloc(growing, size))[size - 1] = 1;
    assert(growing[3999] && growing[4998]);
}

/* The clock is raised, but timers and the cycle counter keep their pace against the beam. */
static void timing(void)
{
    __asm__ volatile("YIELD");
    VC3_LATCH = 1;
    uint64_t start = VC3_LATCH_CYCLES;
    VC3_TIMER0_PERIOD = 100000;
    VC3_TIMER0_CONTROL = VC3_TIMER_ONCE;
    __asm__ volatile("YIELD");
    VC3_LATCH = 1;
    assert(labs((long)(VC3_LATCH_CYCLES - start) - 66667) < 20);
    assert(labs((long)VC3_LATCH_TIMER0 - 33333) < 100);
}

int main(int one, char **arguments)
{
    assert(strlen(arguments[0]) > 0);
    copies_of_partly_written_structs();
    bit_fields();
    writes_that_are_not_checked();
    frames(one);
    edges_of_arrays(one);
    edges_of_numbers(one);
    all_the_heap();
    timing();
}
