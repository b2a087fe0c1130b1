/* Declares the warnings about waivers that do nothing, or that hide more than was meant. */
#ifndef ADAPTERS_AUDIT_WAIVERS_H
#define ADAPTERS_AUDIT_WAIVERS_H

#include "inventory/inventory.h"

/* Give an entry "waiverWarnings" for those in its resource's annotation that it has no note of. */
void review_own_waivers(json_t *entry, const Catalog *catalog, const json_t *resource);
/* Replace the waiver warnings of the results, once every resource has its entry. */
void review_waivers(Results *results, const Catalog *catalog, const Selection *selection);

#endif
