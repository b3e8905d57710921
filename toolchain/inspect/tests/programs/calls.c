/* Every kind of frame, with a timer interrupt that arrives all over it. */
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <vc3.h>

#define APART __attribute__((noinline))
#ifndef PERIOD
#define PERIOD 1000
#endif

static volatile long ticks, sink;
static jmp_buf escape;

APART static long scaled(long n) { return n * ticks / 7; }

__attribute__((interrupt)) static void on_timer(void) { ticks += scaled(3) % 5 + 1; }

static int by_size(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

/* It never returns, so it need not save the registers that it uses. */
APART _Noreturn static void give_up(long a, long b, long c)
{
    for (int i = 0; i < 3; i++)
        a += scaled(b), b += scaled(c), c += scaled(a), sink = scaled(i) + a + b + c;
    longjmp(escape, 1);
}

APART static long growing(int n)
{
    int numbers[n];
    for (int i = 0; i < n; i++) {
        char scratch[i + 1];
        snprintf(scratch, sizeof scratch, "%d", i);
        numbers[i] = rand() % 100 + scratch[0];
    }
    qsort(numbers, n, sizeof *numbers, by_size);
    if (n == 5)
        give_up(numbers[0], numbers[1], numbers[2]);
    return numbers[0] + (n > 3 ? growing(n - 1) : 0);
}

/* The early return needs no prologue. */
APART static long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) * 3 ^ fibonacci(n - 2); }

APART static long choose(int n)
{
    switch (n) {
    case 0: return scaled(1);
    case 1: return fibonacci(5) + 1;
    case 2: return growing(4);
    case 3: return sqrtf(ticks) * 1.5f;
    case 4: return sin(ticks) / 0.001;
    case 5: return ticks * 0x123456789LL / (ticks + 77777777777LL);
    default: abort();
    }
}

int main(void)
{
    unsigned long entry = (unsigned long)on_timer;
    for (int i = 0; i < 3; i++)
        ((volatile char *)VC3_VECTOR_TIMER0)[i] = entry >> 8 * i;
    VC3_TIMER0_PERIOD = PERIOD;
    VC3_TIMER0_CONTROL = VC3_TIMER_REPEAT;
    VC3_IRQ_ENABLE = VC3_IRQ_TIMER0;

    for (int n = 0; n < 6; n++)
        sink = choose(n);
    if (!setjmp(escape))
        growing(6);
    printf("%s %.2f\n", "done", 2.5 + ticks % 2);
    return 0;
}
