/* Finds the faults that show in a CRD's schemas alone, without any custom resource. */
#ifndef SPECDRIFT_SCHEMA_FAULTS_H
#define SPECDRIFT_SCHEMA_FAULTS_H

#include "crd/crd.h"

/* The fields that have the same fault. */
typedef struct {
    Text paths; /* The first few, for a message. */
    size_t count;
    json_t *operations; /* The JSON Patch that fixes them. */
    bool unfixable;     /* Some have no safe patch. */
} FaultyFields;

/* `operation` is the patch operation that fixes the field, or NULL if there is no safe one. */
void crd_add_faulty_field(Pool *pool, FaultyFields *fields, const Location *location,
                          const json_t *operation);
/* The fields' paths for a message, such as "a, b and 3 more". */
const char *crd_list_faulty_fields(Pool *pool, const FaultyFields *fields);

/* A JSON Patch operation that adds a value at a pointer. */
json_t *crd_add_operation(Pool *pool, const char *pointer, const json_t *value);
/* An operation that makes the schema at a pointer keep the fields it does not declare. */
json_t *crd_preserve_operation(Pool *pool, const char *pointer);

/* The faults in the schema of a version's status. */
typedef struct {
    FaultyFields emptied; /* Maps whose whole content is pruned. */
    /* Maps below the status that declare no fields. An empty struct may be intended there. */
    FaultyFields markers;
    FaultyFields unsatisfiable;   /* Required fields that are always pruned. */
    FaultyFields rules, patterns; /* CEL rules and patterns that we cannot evaluate. */
} StatusFaults;

StatusFaults crd_find_status_faults(Pool *pool, const CrdVersion *version);

/* What one version's schema allows and another's does not. */
typedef struct {
    FaultyFields dropped_status, dropped_spec; /* "Spec" is all that is not the status. */
    FaultyFields refused;                      /* Fields with another type or a shorter enum. */
} Gaps;

/* Find what `wanted` allows and `actual` does not. The patches apply to the CRD of `actual`. */
Gaps crd_find_gaps(Pool *pool, const CrdVersion *wanted, const CrdVersion *actual);

#endif
