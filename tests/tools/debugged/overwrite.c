#include <assert.h>
#include <stdio.h>

struct { int trail[8]; int lives; } player = {.lives = 3};
unsigned long work;

static void remember(int count)
{
    for (int i = 0; i <= count; i++)
        player.trail[i] = -count;
}

int main(void)
{
    for (int round = 0; round < 400; round++) {
        remember(round == 37 ? 8 : round % 8);
        for (int i = 0; i < 1000; i++)
            work += i;
    }
    printf("%d lives\n", player.lives);
    assert(player.lives == 3);
}
