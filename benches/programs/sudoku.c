/* Branches that are hard to predict: makes sudoku puzzles, and counts their solutions by backtracking. */
#include <string.h>

#include "bench.h"

struct board {
    unsigned char cell[9][9];
    unsigned rows[9], columns[9], boxes[9]; /* a bit for each digit in use */
};

static long guesses;

static void toggle(struct board *board, int row, int column, int digit)
{
    unsigned bit = 1u << digit;
    board->rows[row] ^= bit;
    board->columns[column] ^= bit;
    board->boxes[row / 3 * 3 + column / 3] ^= bit;
    board->cell[row][column] = board->cell[row][column] ? 0 : digit;
}

static unsigned candidates(const struct board *board, int row, int column)
{
    return ~(board->rows[row] | board->columns[column] | board->boxes[row / 3 * 3 + column / 3]) & 0x3FE;
}

static int count_bits(unsigned bits)
{
    int count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

/* Stops at `enough` solutions, and then leaves the last one on the board. */
static int solve(struct board *board, int enough)
{
    int best_row = -1, best_column = 0, fewest = 10;
    for (int row = 0; row < 9 && fewest > 1; row++) {
        for (int column = 0; column < 9; column++) {
            if (board->cell[row][column])
                continue;
            int count = count_bits(candidates(board, row, column));
            if (count < fewest) {
                fewest = count;
                best_row = row;
                best_column = column;
            }
        }
    }
    if (best_row < 0)
        return 1;

    int found = 0;
    unsigned options = candidates(board, best_row, best_column);
    for (int digit = 1; digit <= 9; digit++) {
        if (!(options & 1u << digit))
            continue;
        guesses++;
        toggle(board, best_row, best_column, digit);
        found += solve(board, enough - found);
        if (found >= enough)
            break;
        toggle(board, best_row, best_column, digit);
    }
    return found;
}

static int make_puzzle(struct board *board)
{
    memset(board, 0, sizeof *board);
    for (int i = 0; i < 9; i++) {
        int digit = 1 + random_below(9);
        if (candidates(board, i, i) & 1u << digit)
            toggle(board, i, i, digit);
    }
    solve(board, 1);

    int clues = 81;
    for (int attempt = 0; attempt < 120; attempt++) {
        int row = random_below(9), column = random_below(9), digit = board->cell[row][column];
        if (!digit)
            continue;
        toggle(board, row, column, digit);
        struct board trial = *board;
        if (solve(&trial, 2) == 1)
            clues--;
        else
            toggle(board, row, column, digit);
    }
    return clues;
}

int main(void)
{
    struct board board;
    for (int round = 0; round < ROUNDS(600); round++) {
        check(make_puzzle(&board));
        check(guesses);
    }
    return report("sudoku");
}
