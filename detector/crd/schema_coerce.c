/* Prunes and defaults an object, as the server does to every object that it decodes. */
#include "crd/schema.h"

/* Nested defaults multiply, so a small input could expand to a huge object without a limit. */
enum { MAX_SIZE = 32 << 20, SIZE_OF_A_VALUE = 64 };

static json_t *coerce(Coercion *coercion, SchemaNode node, const json_t *value,
                      const Location *location, int depth);

static void grow(Coercion *coercion, size_t size)
{
    coercion->size += size;
    if (coercion->size > MAX_SIZE)
        pool_fail(coercion->pool, "resource: it is too large, once its defaults are filled in");
}

static bool is_in_status(const Location *location)
{
    while (location && location->parent)
        location = location->parent;
    return location && same_text(location->key, "status");
}

static void record_loss(Coercion *coercion, const Location *location)
{
    json_t *lost = is_in_status(location) ? coercion->lost_status : coercion->lost_elsewhere;
    if (lost)
        put(coercion->pool, lost, schema_path(coercion->pool, location), json_true());
}

static bool is_unwanted_null(SchemaNode node, const json_t *value)
{
    return json_is_null(value) && node.schema && !json_is_true(field_of(node.schema, "nullable"));
}

static const json_t *or_default(const Coercion *coercion, SchemaNode node, const json_t *value)
{
    const json_t *fallback = coercion->defaults ? field_of(node.schema, "default") : NULL;
    return fallback && (!value || is_unwanted_null(node, value)) ? fallback : value;
}

/* `value` is NULL for a key that is declared but was not sent. */
static json_t *coerce_field(Coercion *coercion, SchemaNode map, const json_t *value,
                            const Location *location, int depth)
{
    grow(coercion, 1 + strlen(location->key));
    SchemaNode node = schema_field(map, location->key);
    if (node.dropped) {
        if (value)
            record_loss(coercion, location);
        return NULL;
    }
    value = or_default(coercion, node, value);
    if (!value || (is_unwanted_null(node, value) && !field_of(node.schema, "default")))
        return NULL;
    return coerce(coercion, node, value, location, depth + 1);
}

static json_t *coerce_map(Coercion *coercion, SchemaNode node, const json_t *map,
                          const Location *location, int depth)
{
    const char *key;
    const json_t *child;
    json_t *result = new_object(coercion->pool);
    coercion->status_embeds_resource |= node.is_resource && is_in_status(location);
    EACH_FIELD (key, child, map)
        if (location || strcmp(key, "metadata") != 0)
            put(coercion->pool, result, key,
                coerce_field(coercion, node, child, &(Location){location, key}, depth));
    EACH_FIELD (key, child, field_of(node.schema, "properties"))
        if (!json_object_get(map, key))
            put(coercion->pool, result, key,
                coerce_field(coercion, node, NULL, &(Location){location, key}, depth));
    return result;
}

static json_t *coerce(Coercion *coercion, SchemaNode node, const json_t *value,
                      const Location *location, int depth)
{
    if (depth > MAX_NESTING)
        pool_fail(coercion->pool, "resource: it is nested more than %d levels deep", MAX_NESTING);
    grow(coercion, SIZE_OF_A_VALUE + json_string_length(value));
    if (json_is_object(value))
        return coerce_map(coercion, node, value, location, depth);
    if (!json_is_array(value))
        return deep_copy(coercion->pool, value);
    SchemaNode items = schema_items(node);
    json_t *result = new_array(coercion->pool);
    const json_t *item;
    EACH_ITEM (item, value)
        append(coercion->pool, result,
               coerce(coercion, items, or_default(coercion, items, item),
                      &(Location){location, NULL, item_index}, depth + 1));
    return result;
}

json_t *schema_coerce(Coercion *coercion, SchemaNode root, const json_t *resource)
{
    return coerce(coercion, root, resource, NULL, 0);
}
