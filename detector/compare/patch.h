/* JSON Patches (RFC 6902). */
#ifndef SPECDRIFT_PATCH_H
#define SPECDRIFT_PATCH_H

#include "compare/comparison.h"

/* The guarded patch for the findings that have one; NULL if none has. */
json_t *patch_build(const Comparison *comparison);
/* A patched copy of the document; NULL if the patch does not fit it or a guard fails. */
json_t *patch_apply(Pool *pool, const json_t *document, const json_t *patch);

#endif
