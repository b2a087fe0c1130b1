/* Reads YAML scalars as kubectl does, which follows YAML 1.1 for the most part. */
#ifndef ADAPTERS_YAML_SCALAR_H
#define ADAPTERS_YAML_SCALAR_H

#include "support/support.h"

#include <yaml.h>

/* The JSON value of a scalar event. If it has none, return NULL and set `cause`. */
json_t *yaml_scalar_value(const yaml_event_t *event, const char **cause);
/* Whether the text would be read as a string if it were written without quotes. */
bool yaml_scalar_stays_text(const char *text);
/* The text of a string, number or boolean, as it is spelled in a key. The caller frees it. */
char *yaml_scalar_spelling(const json_t *scalar) __attribute__((returns_nonnull));

#endif
