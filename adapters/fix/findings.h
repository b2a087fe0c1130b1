/* Declares how the findings of one object are compared from one check to the next. */
#ifndef ADAPTERS_FIX_FINDINGS_H
#define ADAPTERS_FIX_FINDINGS_H

#include "support/support.h"

/* Whether both have the same value at a path, or neither has one. */
bool have_same(const json_t *a, const json_t *b, const char *path);
/* Whether some object of a report has a patch. */
bool has_any_patch(const json_t *report);

/* Below, `object` is an entry of a report's "objects". It may be NULL, and then has no findings. */

/* A name for the object that is unique within its report. The caller frees it. */
char *object_key(const json_t *object);
bool has_patch(const json_t *object);
/* Whether the object's patch is sure to cover this finding. */
bool is_in_patch(const json_t *object, const json_t *finding);
/* Whether the object has a finding that expects the same at the same place. */
bool expects_the_same(const json_t *object, const json_t *finding);
/* Whether the object has that finding, with the same live value too. */
bool has_finding(const json_t *object, const json_t *finding);

#endif
