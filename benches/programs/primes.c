/* Division and long loops: a sieve, trial division, and the digits of e. */
#include <string.h>

#include "bench.h"

#define SIEVE_SIZE 60000L
enum { TERMS = 220, GROUPS = 100 };

static char is_composite[SIEVE_SIZE];

static long count_primes(void)
{
    long count = 0;
    memset(is_composite, 0, sizeof is_composite);
    for (long n = 2; n < SIEVE_SIZE; n++) {
        if (is_composite[n])
            continue;
        count++;
        for (long multiple = 2 * n; multiple < SIEVE_SIZE; multiple += n)
            is_composite[multiple] = 1;
    }
    return count;
}

static long largest_factor(long n)
{
    for (long divisor = 2; divisor * divisor <= n; divisor += divisor == 2 ? 1 : 2)
        while (n % divisor == 0 && n > divisor)
            n /= divisor;
    return n;
}

static int digit_sum(long n)
{
    int sum = 0;
    for (; n > 0; n /= 10)
        sum += n % 10;
    return sum;
}

/* e - 2 is 0.1111... in the base whose places are worth 1/2!, 1/3!, 1/4! and so on. */
static void digits_of_e(void)
{
    int places[TERMS];
    for (int i = 0; i < TERMS; i++)
        places[i] = 1;
    for (int group = 0; group < GROUPS; group++) {
        long carry = 0;
        for (int i = TERMS - 1; i >= 2; i--) {
            carry += places[i] * 10000L;
            places[i] = carry % i;
            carry /= i;
        }
        check(carry);
    }
}

int main(void)
{
    for (int round = 0; round < ROUNDS(1000); round++) {
        check(count_primes());
        for (int i = 0; i < 100; i++)
            check(digit_sum(largest_factor(2 + (random32() >> 8))));
        digits_of_e();
    }
    return report("primes");
}
