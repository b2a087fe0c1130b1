/* Lists the problems that a CRD can have, and describes them for the user. */
#ifndef SPECDRIFT_PROBLEMS_H
#define SPECDRIFT_PROBLEMS_H

#include "base/json.h"

typedef enum {
    PROBLEM_NO_SUBRESOURCE,
    PROBLEM_OUTDATED_SUBRESOURCE,
    PROBLEM_UNEXPECTED_SUBRESOURCE,
    PROBLEM_STATUS_PRUNED,
    PROBLEM_STATUS_EMPTIED,
    PROBLEM_EMPTY_MAP,
    PROBLEM_REQUIRED_FIELD_PRUNED,
    PROBLEM_STORAGE_PRUNES_STATUS,
    PROBLEM_STORAGE_PRUNES_SPEC,
    PROBLEM_VERSION_MISSING,
    PROBLEM_STATUS_FIELDS_MISSING,
    PROBLEM_SPEC_FIELDS_MISSING,
    PROBLEM_VALUES_REFUSED,
    PROBLEM_NO_SCHEMA,
    PROBLEM_CONVERSION_WEBHOOK,
    PROBLEM_VALIDATION_RULES,
    PROBLEM_UNREADABLE_PATTERN
} Problem;

/* The values for {version}, {storage} and {paths} in a problem's message and remedy. */
typedef struct {
    const char *version;
    const char *storage;
    const char *paths;
} ProblemDetails;

/* Returns an object with the keys "code", "severity", "message" and "remedy". */
json_t *crd_describe_problem(Pool *pool, Problem problem, ProblemDetails details);

#endif
