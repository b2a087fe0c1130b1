/* Declares how installations from different namespaces and runs are made comparable. */
#ifndef SPECDRIFT_PROBE_INSTALLATION_H
#define SPECDRIFT_PROBE_INSTALLATION_H

#include "base/json.h"

/* What stands in for the namespace, and for text that differs from one run to the next. */
#define ANY_NAMESPACE "sandbox"
#define VARYING "(varies)"

/* What two runs of one spec showed to vary. Start with variation_new(). */
typedef struct {
    Pool *pool;
    json_t *secrets; /* Keys of Secrets that hold random text, as "Secret/NAME KEY". */
    json_t *places;  /* For each place, true or the starts of the lines that vary. */
    json_t *kinds;   /* The kinds whose objects get random names. */
} Variation;

/*
 * Gives the objects of {"resource", "objects"} by "Kind/name", without all that the server or the
 * namespace decides, and without those that only record history. A Secret's data is decoded.
 */
json_t *installation_objects(Pool *pool, const json_t *installation);
/* Replaces each `old` in the strings and keys of a value. It gives a copy if it has to. */
json_t *replace_text(Pool *pool, const json_t *value, const char *old, const char *replacement);

Variation variation_new(Pool *pool);
/* Both are results of installation_objects() for the same spec. */
void variation_learn(Variation *variation, const json_t *first, const json_t *second);
json_t *variation_hide(const Variation *variation, const json_t *objects);

/* Whether two values have the same words. An operator that walks a hash map writes any order. */
bool differs_only_in_order(Pool *pool, const json_t *a, const json_t *b);
/* The lines of a text, as an array of strings. */
json_t *lines_of(Pool *pool, const json_t *text);

#endif
