/* Compares two schemas, to find what the first accepts and the second prunes or rejects. */
#include "crd/schema_faults.h"

enum { MAX_STEPS = 5 * 1000 * 1000 };

typedef struct {
    Pool *pool;
    size_t steps;
    Gaps found;
} Finder;

typedef struct {
    SchemaNode wanted, actual;
    const Location *location;
    const char *pointer; /* Where `actual` is in its CRD. */
} Pair;

static void compare(Finder *finder, Pair pair);

static void count_steps(Finder *finder, size_t steps)
{
    finder->steps += steps;
    if (finder->steps > MAX_STEPS)
        pool_fail(finder->pool, "openAPIV3Schema: it is too large to compare");
}

static FaultyFields *dropped_at(Finder *finder, const Location *location)
{
    while (location->parent)
        location = location->parent;
    return same_text(location->key, "status") ? &finder->found.dropped_status
                                              : &finder->found.dropped_spec;
}

static bool lacks_choice(Finder *finder, const json_t *wanted, const json_t *actual)
{
    const json_t *choice;
    const json_t *offered;
    count_steps(finder, json_array_size(wanted) * json_array_size(actual));
    EACH_ITEM (choice, wanted) {
        bool found = false;
        EACH_ITEM (offered, actual)
            found = found || same_json(choice, offered);
        if (!found)
            return true;
    }
    return json_array_size(wanted) == 0;
}

static bool refuses_values(Finder *finder, const json_t *wanted, const json_t *actual)
{
    const char *type = dig_text(wanted, "type");
    const json_t *choices = field_of(actual, "enum");
    bool widened = same_text(type, "integer") && schema_has_type(actual, "number");
    if (type && dig_text(actual, "type") && !schema_has_type(actual, type) && !widened)
        return true;
    return wanted && json_array_size(choices) > 0 &&
           lacks_choice(finder, field_of(wanted, "enum"), choices);
}

static void drop_field(Finder *finder, Pair map, const char *key, const json_t *schema)
{
    Pool *pool = finder->pool;
    const Location location = {map.location, key};
    const json_t *operation = NULL;
    if (schema_has_type(map.actual.schema, "object")) {
        const char *properties = pointer_to_key(pool, map.pointer, "properties");
        operation = field_of(map.actual.schema, "properties")
                        ? crd_add_operation(pool, pointer_to_key(pool, properties, key), schema)
                        : crd_preserve_operation(pool, map.pointer);
    }
    crd_add_faulty_field(pool, dropped_at(finder, &location), &location, operation);
}

static void compare_field(Finder *finder, Pair map, const char *key)
{
    Pool *pool = finder->pool;
    Pair field = {schema_field(map.wanted, key), schema_field(map.actual, key),
                  &(Location){map.location, key}};
    if (field.wanted.dropped)
        return;
    if (field.actual.dropped) {
        drop_field(finder, map, key,
                   field.wanted.schema ? field.wanted.schema
                                       : pack(pool, "{sb}", PRESERVE_UNKNOWN_FIELDS, true));
        return;
    }
    field.pointer = field_of(field_of(map.actual.schema, "properties"), key)
                        ? pointer_to_key(pool, pointer_to_key(pool, map.pointer, "properties"), key)
                        : pointer_to_key(pool, map.pointer, "additionalProperties");
    compare(finder, field);
}

static void compare_other_fields(Finder *finder, Pair map)
{
    Pool *pool = finder->pool;
    Pair others = {schema_other_fields(map.wanted), schema_other_fields(map.actual),
                   &(Location){map.location, NULL, EVERY_ENTRY},
                   pointer_to_key(pool, map.pointer, "additionalProperties")};
    if (others.wanted.dropped)
        return;
    if (!others.actual.dropped)
        compare(finder, others);
    else
        crd_add_faulty_field(pool, dropped_at(finder, others.location), others.location,
                             schema_has_type(map.actual.schema, "object")
                                 ? crd_preserve_operation(pool, map.pointer)
                                 : NULL);
}

static void compare_maps(Finder *finder, Pair map)
{
    const char *key;
    const json_t *child;
    const json_t *wanted = field_of(map.wanted.schema, "properties");
    EACH_FIELD (key, child, wanted)
        compare_field(finder, map, key);
    EACH_FIELD (key, child, field_of(map.actual.schema, "properties"))
        if (!json_object_get(wanted, key))
            compare_field(finder, map, key);
    /* A root that preserves unknown fields keeps a status even if it does not declare one. */
    if (!map.location && !field_of(wanted, "status") &&
        !dig(map.actual.schema, "properties.status"))
        compare_field(finder, map, "status");
    compare_other_fields(finder, map);
}

static void compare(Finder *finder, Pair pair)
{
    count_steps(finder, 1 + json_object_size(field_of(pair.wanted.schema, "properties")) +
                            json_object_size(field_of(pair.actual.schema, "properties")));
    if (!pair.actual.schema && pair.actual.keeps_unknown)
        return;
    if (refuses_values(finder, pair.wanted.schema, pair.actual.schema))
        crd_add_faulty_field(finder->pool, &finder->found.refused, pair.location, NULL);
    /* If `wanted` accepts any type here, assume the type that `actual` declares. */
    bool untyped = pair.wanted.keeps_unknown && !dig_text(pair.wanted.schema, "type");
    const json_t *typed = untyped ? pair.actual.schema : pair.wanted.schema;
    if (schema_has_type(typed, "object") || (untyped && !typed))
        compare_maps(finder, pair);
    else if (schema_has_type(typed, "array"))
        compare(finder, (Pair){schema_items(pair.wanted), schema_items(pair.actual),
                               &(Location){pair.location, NULL, EVERY_ENTRY},
                               pointer_to_key(finder->pool, pair.pointer, "items")});
}

Gaps crd_find_gaps(Pool *pool, const CrdVersion *wanted, const CrdVersion *actual)
{
    Finder finder = {pool};
    /* Even if the wanted CRD prunes nothing, its schema says which fields the operator uses. */
    SchemaNode fields = wanted->schema ? schema_root(wanted->schema) : (SchemaNode){0};
    compare(&finder, (Pair){fields, actual->node, NULL, actual->schema_pointer});
    return finder.found;
}
