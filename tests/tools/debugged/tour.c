#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum kind { ROCK, SHIP = 5, SHOT };
typedef struct { int x, y; } Point;
struct thing {
    char name[8];
    enum kind kind;
    Point at;
    unsigned alive : 1;
    int turn : 5;
    union { long score; unsigned char raw[4]; };
    struct thing *next;
};

struct thing rock = {"rock", ROCK, {1, 2}, 1, -3, {70000}, NULL};
struct thing ship = {"ship", SHIP, {30, -40}, 1, 7, {0}, &rock};
int grid[3][12] = {{1, 2}};
const char *motto = "a \"b\"\n";
float speed = 1.5f;
jmp_buf escape;

static int factorial(int n)
{
    if (n <= 1)
        return 1;
    return n * factorial(n - 1);
}

static Point moved(Point from, int by)
{
    static int calls;
    Point to = {from.x + by, from.y};
    calls++;
    return to;
}

static void leave(void)
{
    longjmp(escape, 1);
}

int main(int argc, char **argv)
{
    int total = 0;
    for (int i = 0; i < 3; i++) {
        total += factorial(i + 2);
    }
    ship.at = moved(ship.at, total);
    int row[argc + 2];
    memset(row, 0, sizeof row);
    if (!setjmp(escape))
        leave();
    printf("%s %d\n", argv[argc - 1], total);
    return total / (argc - 2 + row[0]);
}

const void *kept[] __attribute__((used)) = {grid, &motto, &speed};
