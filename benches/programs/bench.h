/* What the benchmark programs share. Their output must not depend on how wide int or long is. */
#ifndef BENCH_H
#define BENCH_H

#include <stdint.h>
#include <stdio.h>

/* Compile with -DQUICK for a run that is short enough for a test. */
#ifdef QUICK
#define ROUNDS(full) 1
#else
#define ROUNDS(full) (full)
#endif

static uint32_t random_state = 2463534242UL;
static uint32_t checksum;

static inline uint32_t random32(void)
{
    random_state ^= random_state << 13;
    random_state ^= random_state >> 17;
    random_state ^= random_state << 5;
    return random_state;
}

/* A number from 0 to limit - 1. */
static inline int random_below(int limit)
{
    return (int)((random32() >> 16) * (uint32_t)limit >> 16);
}

static inline void check(uint32_t value)
{
    checksum = checksum * 31 + value;
}

static inline int report(const char *name)
{
    printf("%s %08lx\n", name, (unsigned long)checksum);
    return 0;
}

#endif
