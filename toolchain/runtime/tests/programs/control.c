/* Jumps, signals, random numbers and the clock. */
#include <assert.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static jmp_buf landing;
static volatile sig_atomic_t caught;

/* Keeps several values alive across its call, so that it uses the registers that longjmp restores. */
__attribute__((noinline)) static long descend(int depth, int value)
{
    long a = rand(), b = rand(), c = rand(), d = rand();
    if (depth == 0)
        longjmp(landing, value);
    return (descend(depth - 1, value) * a + b) * c + d;
}

__attribute__((noinline)) static int jump_with(int value)
{
    switch (setjmp(landing)) {
    case 0: return descend(10, value);
    case 1: return 1;
    case -300: return 2;
    default: return 3;
    }
}

static void jumps(void)
{
    srand(5);
    long a = rand(), b = rand(), c = rand(), d = rand();
    assert(jump_with(0) == 1 && jump_with(-300) == 2);
    srand(5);
    assert(a == rand() && b == rand() && c == rand() && d == rand() && a != b);
}

static void note(int number)
{
    caught += number;
}

static void signals(void)
{
    assert(signal(SIGINT, note) == SIG_DFL && raise(SIGINT) == 0 && caught == SIGINT);
    assert(signal(SIGINT, SIG_IGN) == SIG_DFL && raise(SIGINT) == 0 && caught == SIGINT);
    assert(signal(99, note) == SIG_ERR && raise(-1) != 0);
}

static void times(void)
{
    time_t start = time(NULL);
    assert(strcmp(ctime(&start), "Tue Jan  1 00:00:00 1985\n") == 0);
    while (clock() < 3 * CLOCKS_PER_SEC / 2) {
    }
    struct timespec now;
    assert(timespec_get(&now, TIME_UTC) && difftime(now.tv_sec, start) == 1 && now.tv_nsec / 10000000 == 50);

    struct tm date = {.tm_year = 101, .tm_mon = -10, .tm_mday = 0, .tm_hour = 24, .tm_sec = -1};
    assert(mktime(&date) == 951868799 && date.tm_mon == 1 && date.tm_mday == 29 && date.tm_wday == 2);
    date.tm_year = 200;
    assert(mktime(&date) == -1);
}

int main(void)
{
    jumps();
    signals();
    times();
    assert(!getenv("HOME") && system(NULL) == 0);
}
