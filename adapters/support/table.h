/* A sorted map from strings to pointers. Initialize it with {0}. */
#ifndef ADAPTERS_TABLE_H
#define ADAPTERS_TABLE_H

#include "support/support.h"

typedef struct {
    void *root;
    size_t count;
} Table;

void *table_get(const Table *table, const char *key);
/* Copies the key. */
void table_set(Table *table, const char *key, void *value);
void table_remove(Table *table, const char *key);
/* The values in the order of their keys: `count` of them, in an array that the caller frees. */
void **table_values(const Table *table);
/* Frees the keys, not the values. */
void table_clear(Table *table);

#endif
