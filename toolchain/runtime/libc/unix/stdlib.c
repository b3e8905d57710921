/* Arrays that grow, and random numbers of 31 bits. */
#define _GNU_SOURCE
#include <stdckdint.h>
#include <stdint.h>
#include <stdlib.h>

void *reallocarray(void *array, size_t count, size_t size)
{
    size_t total;
    return realloc(array, ckd_mul(&total, count, size) ? SIZE_MAX : total);
}

static uint64_t state = 1;

void srandom(unsigned seed)
{
    state = seed;
}

/* As rand, but twice as wide, so that all of the bits that are kept are good ones. */
long random(void)
{
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return state >> 33;
}
