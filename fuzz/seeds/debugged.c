/* A little of everything that a debugger shows. */
typedef struct Item { const char *name; unsigned flags : 3; long weight; struct Item *next; } Item;
enum Mood { CALM, CROSS = 5 } mood = CROSS;
union { float real; unsigned char bytes[4]; } blend = { 1.5f };
Item items[2] = { { "key", 1, 70000, items + 1 }, { "lamp" } };
volatile int grid[2][3];

static int twice(int n) { return n * 2; }

int (*choice)(int) = twice;

int depth(int n)
{
    static unsigned char calls;
    char scratch[n + 1];
    scratch[n] = calls++;
    return n ? depth(n - 1) + twice(scratch[n]) : 0;
}

int main(void)
{
    long total = 0;
    for (Item *item = items; item; item = item->next) {
        total += item->weight;
        grid[1][item->flags] = depth(2);
    }
    return choice(total) + mood + blend.bytes[0];
}
