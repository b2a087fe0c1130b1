/*
 * Recovers part of a kind's schema from an object's managedFields, which name a keyed list's entry
 * as k:{"name":"web"} and a set's item as v:"web".
 */
#include "kinds/custom.h"

static json_t *map_at(Pool *pool, json_t *parent, const char *key)
{
    json_t *map = json_object_get(parent, key);
    if (!map)
        put(pool, parent, key, map = new_object(pool));
    return map;
}

static void declare_list(Pool *pool, json_t *schema, const char *list_type)
{
    if (field_of(schema, LIST_TYPE))
        return;
    put_text(pool, schema, "type", "array");
    put_text(pool, schema, LIST_TYPE, list_type);
}

/* Every entry of a list has the same keys, so the first entry tells them. */
static void declare_keys(Pool *pool, json_t *schema, const char *entry)
{
    if (field_of(schema, LIST_KEYS))
        return;
    json_t *keys = new_array(pool);
    const json_t *values = parse_json(pool, entry, strlen(entry), NULL);
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, values)
        append(pool, keys, new_text(pool, key));
    put(pool, schema, LIST_KEYS, keys);
    declare_list(pool, schema, "map");
}

static void declare_set(Pool *pool, json_t *schema, const char *item)
{
    declare_list(pool, schema, "set");
    if (*item == '{' || *item == '[')
        put_text(pool, map_at(pool, schema, "items"), "type", *item == '{' ? "object" : "array");
}

static void learn(Pool *pool, json_t *schema, const json_t *owned, int depth)
{
    const char *key;
    const json_t *child;
    EACH_FIELD (key, child, depth < MAX_NESTING ? owned : NULL) {
        if (starts_with(key, "f:") && json_object_size(child)) {
            learn(pool, map_at(pool, map_at(pool, schema, "properties"), key + 2), child,
                  depth + 1);
        } else if (starts_with(key, "k:")) {
            declare_keys(pool, schema, key + 2);
            learn(pool, map_at(pool, schema, "items"), child, depth + 1);
        } else if (starts_with(key, "v:")) {
            declare_set(pool, schema, key + 2);
        }
    }
}

const json_t *schema_from_managed_fields(Pool *pool, Identity identity, const json_t *live)
{
    json_t *schema = new_object(pool);
    const json_t *entry;
    EACH_ITEM (entry, dig(live, "metadata.managedFields")) {
        /* Another version of the kind may have other fields under the same names. */
        const char *version = dig_text(entry, "apiVersion");
        if (!version || same_text(version, identity.api_version))
            learn(pool, schema, field_of(entry, "fieldsV1"), 0);
    }
    return schema;
}
