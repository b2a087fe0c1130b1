/* Audits of files. */
#ifndef ADAPTERS_FILES_H
#define ADAPTERS_FILES_H

#include "audit/inspection.h"

typedef struct {
    const char **items;
    size_t count;
} Words;

bool has_word(Words words, const char *word);

/* Which resources a run is about. What is NULL or empty does not narrow it. */
typedef struct {
    const char *namespace;
    bool all_namespaces;
    const char *selector;
    Words names;
} Selection;

/* An error for each name that no resource has. `prefix` and `where` go into its message. */
void require_names(Words names, Matches resources, const char *prefix, const char *where,
                   Results *results);

/* Read files into a new store. Each fault becomes an error of the results. */
Store *load_files(Words paths, Results *results);
/* The selected resources that have a spec. With none, the results get an error. */
Matches resources_in_files(const Inventory *inventory, const Selection *selection,
                           Results *results);

void audit_files(const Inventory *inventory, const Selection *selection, Results *results);
/* Compare each object of `desired` with its namesake in the inventory. */
void diff_files(const Inventory *live, const Store *desired, Results *results);

#endif
