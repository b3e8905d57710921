/* The optimiser moves much of this about. */
volatile int port, rounds = 10;
const char *volatile shown;

static int common_factor(int a, int b)
{
    return b ? common_factor(b, a % b) : a;
}

static long mixed(long a, int b)
{
    long sum = a * 3 + b;
    if (sum & 1)
        port = 7;
    return sum;
}

__attribute__((noinline)) static int announce(int n)
{
    port = n;
    return n + 1;
}

int main(void)
{
    char text[4] = "abc";
    long total = 0, last = 5;
    for (int i = 0, count = rounds; i < count; i++) {
        last = mixed(last, i);
        total += last;
        text[i & 3] = 'A' + i;
        port += common_factor(i + 12, 18);
        shown = text;
        announce(total);
    }
    for (int i = 0; i < 3; i++) {
        port = i;
        rounds = i;
    }
}
