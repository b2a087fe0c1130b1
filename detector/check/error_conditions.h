/* Declares how a resource's status shows that its operator cannot apply it. */
#ifndef SPECDRIFT_ERROR_CONDITIONS_H
#define SPECDRIFT_ERROR_CONDITIONS_H

#include "derive/derivation.h"

/* The operator's words, as one masked line, if the resource has an error condition; else NULL. */
const char *operators_error(Derivation *derivation);
/* A copy of the resource without such conditions, for judging an edit that they know nothing of. */
json_t *without_error_conditions(Pool *pool, const specdrift_spec *spec, const json_t *resource);

/* Like specdrift_health() for one resource, but by its spec's readyCondition and errorConditions.
 */
specdrift_status resource_health(json_t **out, const specdrift_spec *spec, const json_t *resource,
                                 int64_t now, specdrift_error *error);

#endif
