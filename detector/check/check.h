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
} CheckInput;

ReportBuilder *check_resource(Pool *pool, const CheckInput *input);
ReportBuilder *compare_objects(Pool *pool, const CheckInput *input);

typedef struct {
    const char *verdict; /* "skipped", "blocked", or NULL if the operator goes ahead. */
    const char *reason;
} EarlyVerdict;

/* Notes the conditions that cannot be decided, and the fields that the operator ignores. */
EarlyVerdict find_early_verdict(Derivation *derivation, json_t *notes);

#endif
