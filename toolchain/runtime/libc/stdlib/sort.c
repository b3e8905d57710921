/* Sorting and searching arrays.
 *
 * qsort is an introsort: quicksort, which hands short runs to insertion sort, and turns to heapsort
 * when its pivots keep being bad. So it takes O(n log n) comparisons and O(log n) stack on any input. */
#include <stdlib.h>

typedef int comparison(const void *, const void *);

enum { SHORT_RUN = 7 };

/* No access needs alignment on this machine, so any element can move several bytes at a time. */
#define SWAP_AS(type, a, b)        \
    do {                           \
        type held = *(type *)a;    \
        *(type *)a = *(type *)b;   \
        *(type *)b = held;         \
        a += sizeof held;          \
        b += sizeof held;          \
    } while (0)

static inline void swap(char *a, char *b, size_t size)
{
    for (size_t longs = size / sizeof(long); longs != 0; longs--)
        SWAP_AS(long, a, b);
    if (size & sizeof(int))
        SWAP_AS(int, a, b);
    if (size & sizeof(char))
        SWAP_AS(char, a, b);
}

static void order_pair(char *a, char *b, size_t size, comparison *compare)
{
    if (compare(a, b) > 0)
        swap(a, b, size);
}

static void insertion_sort(char *first, size_t count, size_t size, comparison *compare)
{
    char *end = first + count * size;
    for (char *next = first + size; next < end; next += size)
        for (char *at = next; at != first && compare(at - size, at) > 0; at -= size)
            swap(at - size, at, size);
}

static void sift_down(char *heap, size_t parent, size_t count, size_t size, comparison *compare)
{
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && compare(heap + child * size, heap + (child + 1) * size) < 0)
            child++;
        if (compare(heap + parent * size, heap + child * size) >= 0)
            return;
        swap(heap + parent * size, heap + child * size, size);
    }
}

static void heap_sort(char *first, size_t count, size_t size, comparison *compare)
{
    for (size_t parent = count / 2; parent-- != 0;)
        sift_down(first, parent, count, size, compare);
    while (--count != 0) {
        swap(first, first + count * size, size);
        sift_down(first, 0, count, size, compare);
    }
}

/* Splits the run around the median of three elements, and returns where that one ends up. */
static char *partition(char *first, size_t count, size_t size, comparison *compare)
{
    char *middle = first + count / 2 * size, *last = first + (count - 1) * size;
    order_pair(first, middle, size, compare);
    order_pair(middle, last, size, compare);
    order_pair(first, middle, size, compare);
    swap(first, middle, size);

    /* Both scans stop at equal elements, which splits a run of duplicates evenly. They also
     * watch the ends, so that an inconsistent comparison cannot lead them out of the array. */
    char *low = first, *high = last;
    for (;;) {
        do
            low += size;
        while (low != last && compare(low, first) < 0);
        do
            high -= size;
        while (high != first && compare(high, first) > 0);
        if (low >= high)
            break;
        swap(low, high, size);
    }
    swap(first, high, size);
    return high;
}

static void sort(char *first, size_t count, size_t size, comparison *compare, int patience)
{
    while (count > SHORT_RUN) {
        if (patience-- == 0) {
            heap_sort(first, count, size, compare);
            return;
        }
        char *pivot = partition(first, count, size, compare);
        size_t before = (size_t)(pivot - first) / size;
        sort(first, before, size, compare, patience);
        first = pivot + size;
        count -= before + 1;
    }
    insertion_sort(first, count, size, compare);
}

void qsort(void *array, size_t count, size_t size, comparison *compare)
{
    if (count > 1 && size != 0)
        sort(array, count, size, compare, 2 * (32 - __builtin_clzl(count)));
}

void *bsearch(const void *key, const void *array, size_t count, size_t size, comparison *compare)
{
    const char *first = array;
    while (count != 0) {
        const char *middle = first + count / 2 * size;
        int order = compare(key, middle);
        if (order == 0)
            return (void *)middle;
        if (order > 0) {
            first = middle + size;
            count--;
        }
        count /= 2;
    }
    return NULL;
}
