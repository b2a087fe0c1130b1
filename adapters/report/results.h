/* Declares the results of a run, kept compressed so that many clusters fit in little memory. */
#ifndef ADAPTERS_RESULTS_H
#define ADAPTERS_RESULTS_H

#include "report/copies.h"
#include "store/compress.h"
#include "support/table.h"

#include <pthread.h>

typedef struct {
    size_t resources, in_sync, drifted, blocked, skipped, errors, unchecked;
    size_t not_compared; /* Resources with the verdict "unchecked". */
    size_t objects;
    size_t notes;                    /* Notes of every type. */
    size_t waived, ignored, foreign; /* Notes of these types. */
    size_t waiver_warnings;          /* Those about the waivers in annotations. */
    size_t unhealthy;
    size_t of_operator;            /* Notes for which is_about_operator() holds. */
    size_t without_managed_fields; /* Objects in which a hand edit cannot be seen. */
} Counts;

typedef struct {
    Compressed *text;
    Verdict verdict;
    Counts counts;
    bool is_quiet; /* In sync, with nothing to show unless the user asks for more. */
    char key[];
} Result;

typedef struct {
    pthread_mutex_t lock;
    Compressor *compressor;
    Table table;
    json_t *errors;          /* Messages of the errors that belong to no single resource. */
    json_t *warnings;        /* CRDs that lose status writes. */
    json_t *waiver_warnings; /* Messages. */
    json_t *unaudited;       /* Custom kinds that own workloads, and that no spec is for. */
    json_t *contexts; /* The contexts that were asked for by name, whether or not they answered. */
    char *empty_reason; /* Why there are no resources. */
    bool verbose;       /* Whether to name the input that was passed over. */
} Results;

void results_init(Results *results);
void results_free(Results *results);

/* These four are thread-safe. Putting a report replaces the one with the same key, and masks it. */
void results_put(Results *results, const Report *report);
void results_put_as(Results *results, const char *key, const Report *report);
void results_remove(Results *results, const char *key);
/* Also prints the error on standard error. A repeated message is dropped. */
void results_add_error(Results *results, const char *format, ...) PRINTF_LIKE(2);

/* The caller frees the key. Keys sort by context, namespace, name and kind. */
char *result_key(const char *context, const char *kind, const char *namespace, const char *name);
char *report_key(const Report *report);
/* Starts each error of a cluster whose context was named. The caller frees it. */
char *context_prefix(const char *context);
/* All results in key order, ending with NULL. The caller frees the array. */
const Result **results_list(const Results *results);
/* The caller frees the report. */
Report *result_report(const Result *result);
/* Whether a note is one that the text report shows without -v. */
bool is_always_shown(const Note *note);
/* Whether a note speaks of the operator itself, and so is the same for all its resources. */
bool is_about_operator(const Note *note);
/* The count of errors includes those that belong to no single resource. */
Counts results_count(const Results *results);

#endif
