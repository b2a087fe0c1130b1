/* What can be told from schemas alone, with no resource at hand. */
#ifndef SPECDRIFT_SURVEY_H
#define SPECDRIFT_SURVEY_H

#include "status/crd.h"

/* The places that share one fault. */
typedef struct {
    Text paths; /* The first few, for a message. */
    size_t count;
    json_t *operations; /* The JSON Patch that mends them. */
    bool unmendable;    /* Some have no safe patch. */
} Spots;

/* With a NULL `operation`, the spot has no safe patch. */
void crd_add_spot(Pool *pool, Spots *spots, const Place *place, const json_t *operation);
/* "a, b and 3 more". */
const char *crd_list_spots(Pool *pool, const Spots *spots);

/* An operation that adds a value at a pointer. */
json_t *crd_add_operation(Pool *pool, const char *pointer, const json_t *value);
/* An operation that makes the schema at a pointer keep the fields it does not declare. */
json_t *crd_preserve_operation(Pool *pool, const char *pointer);

/* The weak places in the schema of a version's status. */
typedef struct {
    Spots emptied;         /* Maps that keep no field. */
    Spots markers;         /* The same below the status, where an empty struct may be meant. */
    Spots unsatisfiable;   /* Required fields that are always pruned. */
    Spots rules, patterns; /* What cannot be evaluated. */
} Survey;

Survey crd_survey_status(Pool *pool, const CrdVersion *version);

/* What one version's schema allows and another's does not. */
typedef struct {
    Spots dropped_status, dropped_spec; /* "Spec" is all that is not the status. */
    Spots refused;                      /* Another type, or a shorter enum. */
} Gaps;

/* The patches are for the CRD that `actual` belongs to. */
Gaps crd_find_gaps(Pool *pool, const CrdVersion *wanted, const CrdVersion *actual);

#endif
