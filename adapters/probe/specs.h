/* Makes and compares variants of a custom resource's spec. Each function gives a new value. */
#ifndef ADAPTERS_PROBE_SPECS_H
#define ADAPTERS_PROBE_SPECS_H

#include "support/support.h"

/* `keys` is an array of strings. Unlike the others, this one lends its result. */
json_t *value_at(const json_t *spec, const json_t *keys);
/* With a NULL value, the field is removed. */
json_t *spec_with(const json_t *spec, const json_t *keys, const json_t *value);
/*
 * The merge patch that turns `from` into `to`. What the operator has added in `stored` is left
 * alone, even inside a map that `to` lacks.
 */
json_t *patch_between(const json_t *from, const json_t *to, const json_t *stored);
/* The parts of `spec` that are not the same in `other`, or NULL if there are none. */
json_t *parts_not_in(const json_t *spec, const json_t *other);
/* The spec without maps, lists and strings that are empty, which Go operators add by the way. */
json_t *without_empty_parts(const json_t *spec);
/* A copy in which the namespace's name is replaced by "sandbox" wherever it occurs. */
json_t *without_namespace(const json_t *json, const char *namespace);

#endif
