/* What can be told from schemas alone, with no resource at hand. */
#ifndef SPECDRIFT_SCHEMA_FAULTS_H
#define SPECDRIFT_SCHEMA_FAULTS_H

#include "crd/crd.h"

/* The places that share one fault. */
typedef struct {
    Text paths; /* The first few, for a message. */
    size_t count;
    json_t *operations; /* The JSON Patch that mends them. */
    bool unmendable;    /* Some have no safe patch. */
} FaultyFields;

/* With a NULL `operation`, the spot has no safe patch. */
void crd_add_faulty_field(Pool *pool, FaultyFields *fields, const Location *location,
                          const json_t *operation);
/* "a, b and 3 more". */
const char *crd_list_faulty_fields(Pool *pool, const FaultyFields *fields);

/* An operation that adds a value at a pointer. */
json_t *crd_add_operation(Pool *pool, const char *pointer, const json_t *value);
/* An operation that makes the schema at a pointer keep the fields it does not declare. */
json_t *crd_preserve_operation(Pool *pool, const char *pointer);

/* The weak places in the schema of a version's status. */
typedef struct {
    FaultyFields emptied;       /* Maps that keep no field. */
    FaultyFields markers;       /* The same below the status, where an empty struct may be meant. */
    FaultyFields unsatisfiable; /* Required fields that are always pruned. */
    FaultyFields rules, patterns; /* What cannot be evaluated. */
} StatusFaults;

StatusFaults crd_find_status_faults(Pool *pool, const CrdVersion *version);

/* What one version's schema allows and another's does not. */
typedef struct {
    FaultyFields dropped_status, dropped_spec; /* "Spec" is all that is not the status. */
    FaultyFields refused;                      /* Another type, or a shorter enum. */
} Gaps;

/* The patches are for the CRD that `actual` belongs to. */
Gaps crd_find_gaps(Pool *pool, const CrdVersion *wanted, const CrdVersion *actual);

#endif
