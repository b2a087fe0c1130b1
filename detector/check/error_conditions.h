/* Declares how a resource's status shows that its operator cannot apply it. */
#ifndef SPECDRIFT_ERROR_CONDITIONS_H
#define SPECDRIFT_ERROR_CONDITIONS_H

#include "derive/derivation.h"
#include "health/health.h"

/* The operator's words, as one masked line, if the resource has an error condition; else NULL. */
const char *operators_error(Derivation *derivation);
/* A copy of the resource without such conditions, for judging an edit that they know nothing of. */
json_t *without_error_conditions(Pool *pool, const specdrift_spec *spec, const json_t *resource);

/* Like health_of(), but by the readyCondition and errorConditions of the spec, if there is one. */
Health resource_health(Pool *pool, const specdrift_spec *spec, const json_t *resource, int64_t now);

#endif
