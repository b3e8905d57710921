volatile int port, rounds = 5;

static void show(int value)
{
    port = value;
    port = 0;
}

int main(void)
{
    for (int round = 0; round < rounds; round++) {
        port = 1;
        show(round);
        port = -1;
    }
    for (int spin = 0; spin < 5000; spin++) if (spin == 4000) show(spin);
    return rounds;
}
