/* Calls, and little else: Fibonacci, Takeuchi, Hanoi, partitions and eight queens. */
#include "bench.h"

static long fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static int takeuchi(int x, int y, int z)
{
    if (y >= x)
        return z;
    return takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y));
}

static long moves[3][3];

static void hanoi(int disks, int from, int to, int spare)
{
    if (disks == 0)
        return;
    hanoi(disks - 1, from, spare, to);
    moves[from][to]++;
    hanoi(disks - 1, spare, to, from);
}

static long partitions(int total, int largest)
{
    if (total == 0)
        return 1;
    if (total < 0 || largest == 0)
        return 0;
    return partitions(total - largest, largest) + partitions(total, largest - 1);
}

static int queen_in_row[8];

static int is_safe(int row, int column)
{
    for (int above = 0; above < row; above++) {
        int sideways = queen_in_row[above] - column;
        if (sideways == 0 || sideways == row - above || sideways == above - row)
            return 0;
    }
    return 1;
}

static int place_queens(int row, int size)
{
    if (row == size)
        return 1;
    int solutions = 0;
    for (int column = 0; column < size; column++) {
        if (is_safe(row, column)) {
            queen_in_row[row] = column;
            solutions += place_queens(row + 1, size);
        }
    }
    return solutions;
}

int main(void)
{
    for (int round = 0; round < ROUNDS(300); round++) {
        int extra = random_below(2);
        check(fibonacci(22 + extra));
        check(takeuchi(18, 12, 6 - extra));
        hanoi(15 + extra, 0, 2, 1);
        check(moves[0][2]);
        check(partitions(28 + extra, 28));
        check(place_queens(0, 7 + extra));
    }
    return report("recursion");
}
