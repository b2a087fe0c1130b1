/* Searches the schema of a status for fields where a write is lost or cannot be predicted. */
#include "crd/schema_faults.h"

#include "regex/regex.h"

enum { MAX_LISTED_PATHS = 20 };

void crd_add_faulty_field(Pool *pool, FaultyFields *fields, const Location *location,
                          const json_t *operation)
{
    if (fields->count++ == 0) {
        fields->paths = (Text){.pool = pool};
        fields->operations = new_array(pool);
    }
    if (fields->count <= MAX_LISTED_PATHS)
        text_add_listed(&fields->paths, ", ", schema_path(pool, location));
    append(pool, fields->operations, operation);
    fields->unfixable |= !operation;
}

const char *crd_list_faulty_fields(Pool *pool, const FaultyFields *fields)
{
    if (fields->count <= MAX_LISTED_PATHS)
        return text_string(&fields->paths);
    return format_text(pool, "%s and %zu more", text_string(&fields->paths),
                       fields->count - MAX_LISTED_PATHS);
}

json_t *crd_add_operation(Pool *pool, const char *pointer, const json_t *value)
{
    return pack(pool, "{ss sO sO}", "op", "add", "path", new_text(pool, pointer), "value",
                deep_copy(pool, value));
}

json_t *crd_preserve_operation(Pool *pool, const char *pointer)
{
    return crd_add_operation(pool, pointer_to_key(pool, pointer, PRESERVE_UNKNOWN_FIELDS),
                             json_true());
}

typedef struct {
    Pool *pool;
    bool prunes;
    StatusFaults found;
} FaultSearch;

static void compile_pattern(Pool *pool, void *context)
{
    const json_t *pattern = context;
    if (!regex_compile(pool, json_string_value(pattern), json_string_length(pattern)))
        pool_fail(pool, "the pattern cannot be evaluated");
}

/* Each pattern is compiled in a pool that is freed at once, as a schema may have very many. */
static bool can_evaluate(Pool *pool, json_t *pattern)
{
    specdrift_status status = pool_run(compile_pattern, pattern, NULL);
    if (status == SPECDRIFT_NO_MEMORY)
        pool_out_of_memory(pool);
    return status == SPECDRIFT_OK;
}

static bool has_unreadable_pattern(Pool *pool, const json_t *schema)
{
    static const char *const combinations[] = {"allOf", "anyOf", "oneOf"};
    json_t *pattern = field_of(schema, "pattern");
    const json_t *alternative;
    if (json_is_string(pattern) && !can_evaluate(pool, pattern))
        return true;
    for (size_t i = 0; i < COUNT_OF(combinations); i++)
        EACH_ITEM (alternative, field_of(schema, combinations[i]))
            if (has_unreadable_pattern(pool, alternative))
                return true;
    return schema && has_unreadable_pattern(pool, field_of(schema, "not"));
}

static void find_unevaluated_rules(FaultSearch *search, const json_t *schema,
                                   const Location *location)
{
    if (json_array_size(field_of(schema, VALIDATION_RULES)) > 0)
        crd_add_faulty_field(search->pool, &search->found.rules, location, NULL);
    if (has_unreadable_pattern(search->pool, schema))
        crd_add_faulty_field(search->pool, &search->found.patterns, location, NULL);
}

static void find_pruned_fields(FaultSearch *search, SchemaNode map, const Location *location,
                               const char *pointer)
{
    Pool *pool = search->pool;
    const json_t *name;
    if (json_is_true(field_of(map.schema, "additionalProperties")))
        crd_add_faulty_field(
            pool, &search->found.emptied, &(Location){location, NULL, EVERY_ENTRY},
            crd_add_operation(
                pool, pointer_to_key(pool, pointer, "additionalProperties"),
                pack(pool, "{sb sb}", PRESERVE_UNKNOWN_FIELDS, true, "nullable", true)));
    else if (schema_other_fields(map).dropped &&
             json_object_size(field_of(map.schema, "properties")) == 0)
        crd_add_faulty_field(pool,
                             location->parent ? &search->found.markers : &search->found.emptied,
                             location, crd_preserve_operation(pool, pointer));
    EACH_ITEM (name, field_of(map.schema, "required"))
        if (json_is_string(name) && schema_field(map, json_string_value(name)).dropped)
            crd_add_faulty_field(pool, &search->found.unsatisfiable,
                                 &(Location){location, json_string_value(name)}, NULL);
}

static void find_faults(FaultSearch *search, SchemaNode node, const Location *location,
                        const char *pointer)
{
    Pool *pool = search->pool;
    const Location entries = {location, NULL, EVERY_ENTRY};
    const char *key;
    const json_t *child;
    if (!node.schema)
        return;
    find_unevaluated_rules(search, node.schema, location);
    if (search->prunes && schema_has_type(node.schema, "object"))
        find_pruned_fields(search, node, location, pointer);
    EACH_FIELD (key, child, field_of(node.schema, "properties"))
        find_faults(search, schema_field(node, key), &(Location){location, key},
                    pointer_to_key(pool, pointer_to_key(pool, pointer, "properties"), key));
    if (field_of(node.schema, "additionalProperties"))
        find_faults(search, schema_other_fields(node), &entries,
                    pointer_to_key(pool, pointer, "additionalProperties"));
    if (field_of(node.schema, "items"))
        find_faults(search, schema_items(node), &entries, pointer_to_key(pool, pointer, "items"));
}

StatusFaults crd_find_status_faults(Pool *pool, const CrdVersion *version)
{
    FaultSearch search = {pool, .prunes = version->node.schema != NULL};
    find_unevaluated_rules(&search, version->schema, NULL);
    if (dig(version->schema, "properties.status"))
        find_faults(&search, schema_field(schema_root(version->schema), "status"),
                    &(Location){.key = "status"},
                    format_text(pool, "%s/properties/status", version->schema_pointer));
    return search.found;
}
