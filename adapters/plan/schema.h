/* Declares what a CRD's schema says about an edited resource. */
#ifndef ADAPTERS_PLAN_SCHEMA_H
#define ADAPTERS_PLAN_SCHEMA_H

#include "inventory/inventory.h"

/*
 * Add an error, with its file and line, for each field that the server would drop from the
 * resource. Tells whether there was none.
 */
bool check_fields(const json_t *crd, const json_t *resource, const Stored *origin,
                  Results *results);
/*
 * With no CRD, only a field that is new in the edit and looks like a misspelling of one that the
 * operator's spec reads is an error. `live` may be NULL.
 */
bool check_spelling(const Operator *operator_, const json_t *resource, const json_t *live,
                    const Stored *origin, Results *results);
/* Fill in the schema's defaults, as the server would. */
void apply_defaults(const json_t *crd, json_t *resource);

#endif
