/* Finding the secret values in a report, and hiding them. */
#ifndef SPECDRIFT_SECRETS_H
#define SPECDRIFT_SECRETS_H

#include "compare/comparison.h"

/* Add the secret texts of a place, live and `expected`, to the judge's. */
void secrets_collect(Comparison *comparison, const Place *place, const json_t *expected);
/* Add the values of the resource's sensitive fields. */
void secrets_collect_resource(CompareContext *context, Value resource);
/* `json` itself if it holds no secret; else a copy in which they are hidden. */
const json_t *secrets_mask(Pool *pool, const json_t *secrets, const json_t *json);

#endif
