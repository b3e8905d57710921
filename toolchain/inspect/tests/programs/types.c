/* A variable of each kind of type. Tests look at them when `stop` is stored to. */
typedef unsigned char byte;
typedef enum { IDLE, FALLING = -3 } state;
enum { WIDTH = 40 };
struct hidden;

struct actor {
    const char *name;
    union {
        long whole;
        byte parts[4];
    };
    unsigned visible : 1;
    int depth : 11;
    struct actor *next;
    struct hidden *secret;
    int (*think)(struct actor *, ...);
};

volatile int stop;
struct actor player = {"ann", {0x01020304}, 1, -5};
static const double table[2][3] = {{1.5}, {0, 0, -2}};
const volatile byte *restrict port;

void unused(int gone) { static int too; too += gone; }

static int measure(int rows, int columns, int grid[rows][columns], struct actor copy)
{
    static long calls = 41;
    long long sums[rows];
    _Alignas(16) float ratio = 0.25f;
    state mood = FALLING;
    _Bool flag = 1;
    calls++;
    for (int i = 0; i < rows; i++)
        sums[i] = grid[i][columns - 1] * 0x100000000;
    {
        char rows = 'r';
        stop = rows;
    }
    return sums[0] + ratio + mood + flag + copy.depth + table[rows - 1][2] + !port;
}

int main(void)
{
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
    while (measure(2, 3, grid, player))
        break;
    return 0;
}
