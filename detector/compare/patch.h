/* Declares how JSON Patches (RFC 6902) are built and applied. */
#ifndef SPECDRIFT_PATCH_H
#define SPECDRIFT_PATCH_H

#include "compare/comparison.h"

/*
 * Builds the patch for all findings that can be patched, or gives NULL if none can. It starts with
 * guards: `test` operations that fail if the object has changed since it was read.
 */
json_t *patch_build(const Comparison *comparison);
/* A patched copy of the document; NULL if the patch does not fit it or a guard fails. */
json_t *patch_apply(Pool *pool, const json_t *document, const json_t *patch);

#endif
