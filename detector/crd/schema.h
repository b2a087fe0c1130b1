/* What the API server does to a value by its structural schema: prune, default and validate. */
#ifndef SPECDRIFT_SCHEMA_H
#define SPECDRIFT_SCHEMA_H

#include "base/json.h"

#define PRESERVE_UNKNOWN_FIELDS "x-kubernetes-preserve-unknown-fields"
#define EMBEDDED_RESOURCE "x-kubernetes-embedded-resource"
#define VALIDATION_RULES "x-kubernetes-validations"

/* ---- Places ---- */

/* A place in a value. It lives on the stack, and is spelled out only if it must be reported. */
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
    bool is_resource; /* It keeps apiVersion, kind and metadata undeclared. */
    bool dropped;     /* The key that leads here is pruned. */
} SchemaNode;

SchemaNode schema_root(const json_t *schema);
SchemaNode schema_anything(void);
SchemaNode schema_field(SchemaNode map, const char *key);
/* What becomes of the keys that "properties" does not name. */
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

/* A copy of a resource, less its metadata, as it is left by pruning and perhaps defaulting. */
json_t *schema_coerce(Coercion *coercion, SchemaNode root, const json_t *resource);

/* ---- Validation ---- */

typedef struct {
    const char *refusal; /* Why the server refuses the value, if it surely does. */
    const char *doubt;   /* Why it might, if that cannot be told. */
    /* A doubt that stands even for a value that was accepted before and has not changed. */
    const char *lasting_doubt;
} Validity;

Validity schema_validate(Pool *pool, const json_t *schema, const json_t *value,
                         const Location *location);

#endif
