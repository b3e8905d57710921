/* A linear congruential generator. Its low bits repeat soon, so the result is the top 15. */
#include <stdlib.h>

static unsigned long state = 1;

void srand(unsigned seed)
{
    state = seed;
}

int rand(void)
{
    state = state * 0x915F77F5UL + 0x3C6EF35FUL;
    return state >> 17;
}
