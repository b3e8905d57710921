/* Emulated time. Every run starts at the same moment, so that runs repeat exactly. */
#include <time.h>
#include <vc3.h>

/* 1 January 1985, 00:00 UTC. */
#define POWER_ON 473385600L

static unsigned long long microseconds(void)
{
    VC3_LATCH = 1;
    return VC3_LATCH_MICROSECONDS;
}

clock_t clock(void)
{
    return microseconds() / (1000000 / CLOCKS_PER_SEC);
}

int timespec_get(struct timespec *now, int base)
{
    if (base != TIME_UTC)
        return 0;
    unsigned long long elapsed = microseconds();
    now->tv_sec = POWER_ON + elapsed / 1000000;
    now->tv_nsec = elapsed % 1000000 * 1000;
    return base;
}

time_t time(time_t *result)
{
    time_t now = POWER_ON + microseconds() / 1000000;
    if (result)
        *result = now;
    return now;
}

double difftime(time_t end, time_t start)
{
    return (long long)end - start;
}
