/* A merge sort, which keeps equal items in their order as glibc's qsort() does. */
#include "arena.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t size;
    int (*compare)(const void *, const void *);
    char *spare;
} Sorting;

static void sort(const Sorting *sorting, char *items, size_t count)
{
    if (count < 2)
        return;
    size_t size = sorting->size;
    char *middle = items + count / 2 * size;
    char *end = items + count * size;
    sort(sorting, items, count / 2);
    sort(sorting, middle, count - count / 2);

    /* Once the left half is used up, the rest of the right half is already in its place. */
    char *merged = sorting->spare;
    for (char *left = items, *right = middle; left < middle; merged += size) {
        char **first = right < end && sorting->compare(left, right) > 0 ? &right : &left;
        memcpy(merged, *first, size);
        *first += size;
    }
    memcpy(items, sorting->spare, (size_t)(merged - sorting->spare));
}

void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    sort(&(Sorting){size, compare, arena_alloc(count * size)}, items, count);
}
