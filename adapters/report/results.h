/* The outcome of a run, held as packed text so that a whole fleet's fits in little memory. */
#ifndef ADAPTERS_RESULTS_H
#define ADAPTERS_RESULTS_H

#include "store/compress.h"
#include "support/table.h"

#include <pthread.h>

typedef struct {
    size_t resources, in_sync, drifted, blocked, skipped, errors, unchecked;
    size_t not_compared; /* Resources of which nothing could be compared. */
    size_t objects;
    size_t notes; /* Of all types. */
    size_t unhealthy;
} Counts;

typedef struct {
    Compressed *text;
    Counts counts;
    bool is_quiet; /* In sync and with nothing to say, unless asked. */
    char key[];
} Result;

typedef struct {
    pthread_mutex_t lock;
    Compressor *compressor;
    Table table;
    json_t *errors;     /* What went wrong apart from any one resource, as strings. */
    json_t *warnings;   /* CRDs that lose status writes. */
    char *empty_reason; /* Why there are no resources. */
} Results;

void results_init(Results *results);
void results_free(Results *results);

/* These four are safe from any thread. Putting replaces the entry with the same key. */
void results_put(Results *results, const json_t *entry);
void results_put_as(Results *results, const char *key, const json_t *entry);
void results_remove(Results *results, const char *key);
/* Also says it on standard error, once. */
void results_add_error(Results *results, const char *format, ...) FORMATTED(2);

/* The caller frees it. Keys sort by context, namespace, name and kind. */
char *result_key(const char *context, const char *kind, const char *namespace, const char *name);
char *entry_key(const json_t *entry);
/* All of them in order, ending with NULL. The caller frees the array. */
const Result **results_list(const Results *results);
json_t *result_entry(const Result *result);
/* The errors include those apart from any resource. */
Counts results_count(const Results *results);

#endif
