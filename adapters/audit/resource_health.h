/* Declares health that heeds the conditions which a resource's spec names. */
#ifndef ADAPTERS_RESOURCE_HEALTH_H
#define ADAPTERS_RESOURCE_HEALTH_H

#include "catalog/catalog.h"
#include "health/health.h"

/* The health of an object of any kind, with its message in `pool`. HEALTH_NONE on failure. */
Health health_of_object(Pool *pool, const Catalog *catalog, const json_t *object,
                        specdrift_error *error);
/* The same by the rules of kstatus alone. */
Health plain_health_of(Pool *pool, const json_t *object);
/* Whether the resource has a spec that names conditions. Otherwise only its objects tell its
 * health. */
bool has_own_health(const Catalog *catalog, const json_t *resource);

#endif
