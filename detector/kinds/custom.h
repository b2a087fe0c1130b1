/* Declares how a kind that has no table gets its shape, from a CRD or from managedFields. */
#ifndef SPECDRIFT_CUSTOM_H
#define SPECDRIFT_CUSTOM_H

#include "kinds/shape.h"

#define LIST_TYPE "x-kubernetes-list-type"
#define LIST_KEYS "x-kubernetes-list-map-keys"

/* NULL if no CRD is for this kind. If none has its version, the shape comes from `live`. */
const Shape *shape_from_crds(Pool *pool, Identity identity, const json_t *crds, const json_t *live);
/* The server drops the empty values of a built-in kind, and stores those of a custom one. */
Shape *shape_from_managed_fields(Pool *pool, Identity identity, const json_t *live,
                                 bool is_built_in);
/* Gives a field that the schema declares, making it on first use; else NULL. */
const Field *custom_field(struct SchemaFields *fields, const char *name);

/* Gives an OpenAPI schema with only what managedFields show: the keyed lists and the sets. */
const json_t *schema_from_managed_fields(Pool *pool, Identity identity, const json_t *live);

#endif
