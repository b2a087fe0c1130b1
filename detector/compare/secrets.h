/* Declares how the secret values of a report are collected. */
#ifndef SPECDRIFT_SECRETS_H
#define SPECDRIFT_SECRETS_H

#include "compare/comparison.h"

/* Adds the secrets in a place's live and `expected` values to those of the CompareContext. */
void secrets_collect(Comparison *comparison, const Place *place, const json_t *expected);
/* Add the values of the resource's sensitive fields. */
void secrets_collect_resource(CompareContext *context, Value resource);

#endif
