/* Sorting: quicksort and Shell sort on numbers, merge sort on records, and a heap with a callback. */
#include "bench.h"

enum { COUNT = 2000 };

struct record {
    int32_t score;
    short level, id;
};

static int32_t numbers[COUNT];
static short small[COUNT];
static struct record records[COUNT], spare[COUNT];

static void quicksort(int32_t *items, int low, int high)
{
    while (low < high) {
        int32_t pivot = items[(low + high) / 2];
        int i = low, j = high;
        while (i <= j) {
            while (items[i] < pivot)
                i++;
            while (items[j] > pivot)
                j--;
            if (i <= j) {
                int32_t held = items[i];
                items[i++] = items[j];
                items[j--] = held;
            }
        }
        quicksort(items, low, j);
        low = i;
    }
}

static void shell_sort(short *items, int count)
{
    for (int gap = 364; gap > 0; gap /= 3) {
        for (int i = gap; i < count; i++) {
            short item = items[i];
            int j = i;
            for (; j >= gap && items[j - gap] > item; j -= gap)
                items[j] = items[j - gap];
            items[j] = item;
        }
    }
}

static void merge_sort(struct record *items, int count)
{
    if (count < 2)
        return;
    int half = count / 2, left = 0, right = half, out = 0;
    merge_sort(items, half);
    merge_sort(items + half, count - half);
    while (left < half) {
        if (right < count && items[right].score < items[left].score)
            spare[out++] = items[right++];
        else
            spare[out++] = items[left++];
    }
    for (int i = 0; i < out; i++)
        items[i] = spare[i];
}

static int by_level(const struct record *a, const struct record *b)
{
    return a->level != b->level ? a->level - b->level : a->id - b->id;
}

static void heap_sort(struct record *items, int count, int (*compare)(const struct record *, const struct record *))
{
    for (int start = count / 2; count > 1;) {
        struct record item;
        if (start > 0) {
            item = items[--start];
        } else {
            item = items[--count];
            items[count] = items[0];
        }
        int hole = start;
        for (int child; (child = 2 * hole + 1) < count; hole = child) {
            if (child + 1 < count && compare(&items[child], &items[child + 1]) < 0)
                child++;
            if (compare(&item, &items[child]) >= 0)
                break;
            items[hole] = items[child];
        }
        items[hole] = item;
    }
}

int main(void)
{
    for (int round = 0; round < ROUNDS(700); round++) {
        for (int i = 0; i < COUNT; i++) {
            numbers[i] = (int32_t)(random32() >> 1) - 1000000000;
            small[i] = random_below(20000);
            records[i] = (struct record){numbers[i] / 4096, small[i] % 100, i};
        }
        quicksort(numbers, 0, COUNT - 1);
        shell_sort(small, COUNT);
        merge_sort(records, COUNT);
        check(records[COUNT / 3].id);
        heap_sort(records, COUNT, by_level);
        for (int i = 0; i < COUNT; i += 7)
            check(numbers[i] + small[i] + records[i].id);
    }
    return report("sorting");
}
