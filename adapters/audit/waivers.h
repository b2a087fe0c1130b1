/* Declares the warnings about waivers that do nothing, or that hide more than was meant. */
#ifndef ADAPTERS_AUDIT_WAIVERS_H
#define ADAPTERS_AUDIT_WAIVERS_H

#include "inventory/inventory.h"

/* Give a report a warning for each waiver in its resource's annotation that it has no note of. */
void review_own_waivers(Report *report, const Catalog *catalog, const json_t *resource);
/* Replace the waiver warnings of the results, once every resource has its report. */
void review_waivers(Results *results, const Catalog *catalog, const Selection *selection);

#endif
