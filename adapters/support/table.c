/* Implements the sorted table with the C library's tsearch() tree. */
#include "support/table.h"

#include <search.h>

typedef struct {
    const char *key;
    void *value;
} Row;

static int compare_rows(const void *a, const void *b)
{
    return strcmp(((const Row *)a)->key, ((const Row *)b)->key);
}

static Row *find_row(const Table *table, const char *key)
{
    Row **found = tfind(&(Row){key}, &table->root, compare_rows);
    return found ? *found : NULL;
}

void *table_get(const Table *table, const char *key)
{
    const Row *row = find_row(table, key);
    return row ? row->value : NULL;
}

void table_set(Table *table, const char *key, void *value)
{
    Row *row = find_row(table, key);
    if (!row) {
        size_t size = strlen(key) + 1;
        row = xcalloc(1, sizeof *row + size);
        row->key = memcpy(row + 1, key, size);
        must(tsearch(row, &table->root, compare_rows));
        table->count++;
    }
    row->value = value;
}

void table_remove(Table *table, const char *key)
{
    Row *row = find_row(table, key);
    if (row) {
        tdelete(row, &table->root, compare_rows);
        table->count--;
    }
    free(row);
}

static void gather(const void *node, VISIT visit, void *cursor)
{
    void ***next = cursor;
    if (visit == postorder || visit == leaf)
        *(*next)++ = (*(Row *const *)node)->value;
}

void **table_values(const Table *table)
{
    void **values = xcalloc(table->count, sizeof *values);
    void **next = values;
    twalk_r(table->root, gather, &next);
    return values;
}

void table_clear(Table *table)
{
    tdestroy(table->root, free);
    *table = (Table){0};
}
