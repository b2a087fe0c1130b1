/* Declares health that heeds the conditions which a resource's spec names. */
#ifndef ADAPTERS_RESOURCE_HEALTH_H
#define ADAPTERS_RESOURCE_HEALTH_H

#include "catalog/catalog.h"

/* The {"status", "message"} of an object of any kind. Returns NULL on failure. */
json_t *health_of_object(const Catalog *catalog, const json_t *object, specdrift_error *error);
/*
 * If a resource's spec names conditions and it is not Current, make that the health of its report's
 * entry, unless one of its objects is worse.
 */
void add_own_health(json_t *entry, const Catalog *catalog, const json_t *resource);

#endif
