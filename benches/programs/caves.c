/* Grids: grows caves with a cellular automaton, and finds the cheapest ways through them. */
#include <string.h>

#include "bench.h"

enum { WIDTH = 80, HEIGHT = 60, UNREACHED = 30000 };

struct place {
    unsigned char x, y;
    int cost;
};

static char rock[HEIGHT][WIDTH], next[HEIGHT][WIDTH];
static int costs[HEIGHT][WIDTH];
static struct place queue[WIDTH * HEIGHT];
static int queued;

static void grow_caves(void)
{
    memset(next, 1, sizeof next);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            rock[y][x] = random_below(100) < 45;
    for (int generation = 0; generation < 5; generation++) {
        for (int y = 1; y < HEIGHT - 1; y++) {
            for (int x = 1; x < WIDTH - 1; x++) {
                int around = 0;
                for (int dy = -1; dy <= 1; dy++)
                    for (int dx = -1; dx <= 1; dx++)
                        around += rock[y + dy][x + dx];
                next[y][x] = around >= 5;
            }
        }
        memcpy(rock, next, sizeof rock);
    }
}

static void push(int x, int y, int cost)
{
    int at = queued++;
    for (; at > 0 && queue[(at - 1) / 2].cost > cost; at = (at - 1) / 2)
        queue[at] = queue[(at - 1) / 2];
    queue[at] = (struct place){x, y, cost};
    costs[y][x] = cost;
}

static struct place pop(void)
{
    struct place first = queue[0], last = queue[--queued];
    int at = 0;
    while (2 * at + 1 < queued) {
        int child = 2 * at + 1;
        if (child + 1 < queued && queue[child + 1].cost < queue[child].cost)
            child++;
        if (last.cost <= queue[child].cost)
            break;
        queue[at] = queue[child];
        at = child;
    }
    queue[at] = last;
    return first;
}

/* Digging through rock costs more than walking. */
static void explore(int start_x, int start_y)
{
    static const signed char steps[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            costs[y][x] = UNREACHED;
    push(start_x, start_y, 0);
    while (queued > 0) {
        struct place here = pop();
        for (int i = 0; i < 4; i++) {
            int x = here.x + steps[i][0], y = here.y + steps[i][1];
            if (x < 0 || x >= WIDTH || y < 0 || y >= HEIGHT)
                continue;
            int cost = here.cost + (rock[y][x] ? 9 : 1);
            if (cost < costs[y][x])
                push(x, y, cost);
        }
    }
}

int main(void)
{
    for (int round = 0; round < ROUNDS(1000); round++) {
        grow_caves();
        explore(random_below(WIDTH), HEIGHT / 2);
        for (int y = 0; y < HEIGHT; y++)
            check(costs[y][y]);
    }
    return report("caves");
}
