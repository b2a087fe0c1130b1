/*
 * Declares a filter that keeps the objects that some resource may need, using fixed memory. It lets
 * a few unneeded objects through, but never rejects a needed one.
 */
#ifndef ADAPTERS_FILTER_H
#define ADAPTERS_FILTER_H

#include "catalog/catalog.h"

/* Release it with free(). */
typedef struct Filter Filter;

Filter *filter_new(const Catalog *catalog);
/* `need` is an entry of specdrift_needs(). */
void filter_add(Filter *filter, const json_t *need);
bool filter_passes(const Filter *filter, const RawObject *object);
/* Whether one of an object's owners is of a kind that has a spec. */
bool is_owned_by_resource(const Catalog *catalog, const RawObject *object);

#endif
