/* Finds the schema of a field or a list's items, and tells whether pruning keeps the field. */
#include "crd/schema.h"

#include "base/path.h"

static void add_location(Text *path, const Location *location)
{
    if (!location)
        return;
    add_location(path, location->parent);
    if (location->key)
        path_add_field(path, location->key);
    else if (location->index == EVERY_ENTRY)
        text_add(path, "[*]");
    else
        text_add_format(path, "[%zu]", location->index);
}

const char *schema_path(Pool *pool, const Location *location)
{
    Text path = {.pool = pool};
    add_location(&path, location);
    return location ? text_string(&path) : "the object";
}

static SchemaNode node_of(const json_t *schema)
{
    return (SchemaNode){.schema = json_is_object(schema) ? schema : NULL,
                        .keeps_unknown = json_is_true(field_of(schema, PRESERVE_UNKNOWN_FIELDS)),
                        .is_resource = json_is_true(field_of(schema, EMBEDDED_RESOURCE))};
}

SchemaNode schema_root(const json_t *schema)
{
    SchemaNode root = node_of(schema);
    root.is_resource = true;
    return root;
}

SchemaNode schema_anything(void)
{
    return (SchemaNode){.keeps_unknown = true};
}

SchemaNode schema_field(SchemaNode map, const char *key)
{
    static const char *const implied[] = {"apiVersion", "kind", "metadata", NULL};
    if (map.is_resource && is_one_of(key, implied))
        return schema_anything();
    const json_t *declared = field_of(field_of(map.schema, "properties"), key);
    return declared ? node_of(declared) : schema_other_fields(map);
}

/*
 * "additionalProperties: true" keeps every key but declares nothing below it, so {"a": {"b": 1}} is
 * pruned to {"a": {}}.
 */
SchemaNode schema_other_fields(SchemaNode map)
{
    const json_t *additional = field_of(map.schema, "additionalProperties");
    if (additional)
        return node_of(additional);
    return map.keeps_unknown ? schema_anything() : (SchemaNode){.dropped = true};
}

SchemaNode schema_items(SchemaNode list)
{
    SchemaNode items = node_of(field_of(list.schema, "items"));
    items.keeps_unknown |= list.keeps_unknown;
    return items;
}

bool schema_has_type(const json_t *schema, const char *type)
{
    return same_text(dig_text(schema, "type"), type);
}

const json_t *schema_of_key(const json_t *schema, const char *key)
{
    const json_t *declared = field_of(field_of(schema, "properties"), key);
    return declared ? declared : field_of(schema, "additionalProperties");
}
