#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 1000, UNDECIDED = COUNT };

struct item {
    int key;
    char mark[5]; /* makes the size odd */
};

static struct item items[COUNT];
static long comparisons;

static int by_key(const void *a, const void *b)
{
    return ((const struct item *)a)->key - ((const struct item *)b)->key;
}

static void sort_and_search(int count, int keys)
{
    long sum = 0;
    for (int i = 0; i < count; i++) {
        sum += items[i].key = 2 * (rand() % keys);
        memset(items[i].mark, items[i].key, sizeof items[i].mark);
    }
    qsort(items, count, sizeof *items, by_key);
    for (int i = 0; i < count; i++) {
        struct item absent = {items[i].key + 1, ""};
        assert(i == 0 || items[i - 1].key <= items[i].key);
        assert(items[i].mark[0] == (char)items[i].key && items[i].mark[4] == (char)items[i].key);
        assert(by_key(bsearch(&items[i], items, count, sizeof *items, by_key), &items[i]) == 0);
        assert(!bsearch(&absent, items, count, sizeof *items, by_key));
        sum -= items[i].key;
    }
    assert(sum == 0);
}

/* Decides the order as late as it can, and always so that the pivot is a bad one. */
static int rank[COUNT];

static int spitefully(const void *left, const void *right)
{
    static int decided, likely_pivot;
    int a = *(const int *)left, b = *(const int *)right;
    comparisons++;
    if (rank[a] == UNDECIDED && rank[b] == UNDECIDED)
        rank[a == likely_pivot ? a : b] = decided++;
    if (rank[a] == UNDECIDED || rank[b] == UNDECIDED)
        likely_pivot = rank[a] == UNDECIDED ? a : b;
    return rank[a] - rank[b];
}

static int at_random(const void *a, const void *b)
{
    assert(a >= (void *)items && a < (void *)(items + COUNT) && b >= (void *)items && b < (void *)(items + COUNT));
    return rand() % 8 - 6;
}

int main(void)
{
    for (int count = 0; count < 40; count++)
        sort_and_search(count, 30);
    sort_and_search(COUNT, 10000);
    sort_and_search(COUNT, 2);
    qsort(items, COUNT, sizeof *items, at_random);

    static int order[COUNT];
    for (int i = 0; i < COUNT; i++)
        order[i] = i, rank[i] = UNDECIDED;
    qsort(order, COUNT, sizeof *order, spitefully);
    assert(comparisons < 50L * COUNT);
    for (int i = 1; i < COUNT; i++)
        assert(rank[order[i - 1]] <= rank[order[i]]);
}
