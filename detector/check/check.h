/* The jobs behind the public functions, for those that build on one another. */
#ifndef SPECDRIFT_CHECK_H
#define SPECDRIFT_CHECK_H

#include "check/report.h"
#include "derive/derivation.h"

typedef struct {
    const specdrift_spec *spec;
    const json_t *resource; /* Or the desired object. */
    const json_t *objects;  /* Or the live object. */
    const specdrift_options *options;
    bool masked;
} Subject;

Draft *check_resource(Pool *pool, const Subject *subject);
Draft *compare_objects(Pool *pool, const Subject *subject);

typedef struct {
    const char *verdict; /* "skipped", "blocked", or NULL if the operator goes ahead. */
    const char *reason;
} Halt;

/* Notes the conditions that cannot be decided, and the fields that the operator ignores. */
Halt find_halt(Derivation *derivation, json_t *notes);

#endif
