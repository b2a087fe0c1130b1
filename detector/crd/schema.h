/* Prunes, defaults and validates a value by its structural schema, as the API server does. */
#ifndef SPECDRIFT_SCHEMA_H
#define SPECDRIFT_SCHEMA_H

#include "base/json.h"

#define PRESERVE_UNKNOWN_FIELDS "x-kubernetes-preserve-unknown-fields"
#define EMBEDDED_RESOURCE "x-kubernetes-embedded-resource"
#define VALIDATION_RULES "x-kubernetes-validations"

/* ---- Locations ---- */

/*
 * The path to a field, as a chain of steps on the stack. It becomes text only if it has to be
 * reported.
 */
typedef struct Location {
    const struct Location *parent; /* NULL at the top of the resource. */
    const char *key;               /* NULL in a list. */
    size_t index;
} Location;

#define EVERY_ENTRY SIZE_MAX

const char *schema_path(Pool *pool, const Location *location);

/* ---- What survives pruning ---- */

typedef struct {
    const json_t *schema; /* NULL if nothing is declared here. */
    bool keeps_unknown;
    bool is_resource; /* apiVersion, kind and metadata are kept even if undeclared. */
    bool dropped;     /* The key that leads here is pruned. */
} SchemaNode;

SchemaNode schema_root(const json_t *schema);
SchemaNode schema_anything(void);
SchemaNode schema_field(SchemaNode map, const char *key);
/* The node for any key that "properties" does not list. */
SchemaNode schema_other_fields(SchemaNode map);
SchemaNode schema_items(SchemaNode list);

bool schema_has_type(const json_t *schema, const char *type);
/* The schema of one key, from "properties" or else "additionalProperties". It may be NULL. */
const json_t *schema_of_key(const json_t *schema, const char *key);

/* ---- Pruning and defaulting ---- */

typedef struct {
    Pool *pool;
    bool defaults;
    /* If given, these maps gain the path of each pruned field as a key. */
    json_t *lost_status, *lost_elsewhere;
    bool status_embeds_resource;
    size_t size;
} Coercion;

/* A pruned copy of a resource, without its metadata. It is defaulted too if `defaults` is set. */
json_t *schema_coerce(Coercion *coercion, SchemaNode root, const json_t *resource);

/* ---- Validation ---- */

typedef struct {
    const char *error;       /* Why the server is certain to reject the value, or NULL. */
    const char *uncertainty; /* Why the outcome cannot be predicted, or NULL. */
    /*
     * Like `uncertainty`, but it holds even for a value that was accepted before and has not
     * changed, as with a CEL rule that reads oldSelf.
     */
    const char *uncertainty_if_unchanged;
} Validity;

Validity schema_validate(Pool *pool, const json_t *schema, const json_t *value,
                         const Location *location);

#endif
