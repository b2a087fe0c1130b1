/* Declares what a resource becomes when an edited file is applied to it. */
#ifndef ADAPTERS_PLAN_OVERLAY_H
#define ADAPTERS_PLAN_OVERLAY_H

#include "support/support.h"

/*
 * The live resource with the edit laid over it. What the operator or the server filled in stays.
 * `owned` is an array of the objects that the resource owns. `live` is NULL for a new resource.
 */
json_t *overlay_edit(const json_t *edited, const json_t *live, const json_t *owned);
/* The JSON merge patch that turns one value into the other. */
json_t *merge_patch_between(const json_t *from, const json_t *to);

/* Whether a key at the top of an object holds its content, as "spec" and "data" do. */
bool is_content_key(const char *key);

#endif
