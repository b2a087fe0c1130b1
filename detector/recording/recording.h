/* Declares the parts from which a recording is made and checked. docs/no-spec.md has its format. */
#ifndef SPECDRIFT_RECORDING_H
#define SPECDRIFT_RECORDING_H

#include "base/object.h"
#include "compare/comparison.h"

/* ---- fingerprint.c ---- */

/* Tells one content from another, whatever the order of its keys. Status and metadata are no part.
 */
const char *fingerprint_of(Pool *pool, const json_t *object);

/* ---- history.c ---- */

/* Jobs and the like show what has happened, so a live installation rightly has other ones. */
bool is_history_kind(const char *kind);
/* Whether a label, annotation or variable of this name holds a hash, a time or a counter. */
bool is_bookkeeping_name(Pool *pool, const char *name);
/* The first date in a text, as in 2025-01-31; NULL if it has none. */
const char *find_date(const char *text);

/* ---- merge.c ---- */

/* What two runs of one object agree on, with a mark wherever they do not. */
json_t *merge_runs(Pool *pool, const json_t *first, const json_t *second);
/* Whether two texts, or two lists of texts, have the same words in any order and spacing. */
bool has_same_words(Pool *pool, const json_t *a, const json_t *b);

/* ---- progress.c ---- */

/*
 * Adds "waitedFor" and "statusFields" to `sandbox` if the operator may not have finished there.
 * `live` is the resource as the user has it, and `fresh` as the operator left it in the sandbox.
 */
void note_progress(Pool *pool, json_t *sandbox, const json_t *live, const json_t *fresh,
                   bool has_read_pods);

/* ---- masking.c ---- */

/* The objects with a mark in place of each text that holds a secret. */
json_t *with_secrets_marked(Pool *pool, const json_t *objects, const json_t *resource,
                            const json_t *secrets, const json_t *environment);
/* The objects with the resource's own text in place of each mark that refers to one. */
json_t *with_secrets_restored(Pool *pool, const json_t *objects, const json_t *resource);
/* Adds the texts of a spec whose fields have the names of secrets to the context's secrets. */
void learn_secrets_of_spec(CompareContext *context, const json_t *part);

/* ---- doubts.c ---- */

typedef struct {
    const json_t *recording;
    const json_t *resource;
    const json_t *live;
} Evidence;

/* Why a difference from a recording may not be drift, or NULL. `context` is the Evidence. */
const char *doubt_about_recorded(Comparison *comparison, const Place *place, const void *context);
/* Whether an array of {"kind", "name"} has that pair. */
bool lists_object(const json_t *list, Identity identity);

#endif
