/* Looks through the schema of a status for places where a write is lost or cannot be judged. */
#include "status/survey.h"

#include "status/regex.h"

enum { MAX_LISTED_PATHS = 20 };

void crd_add_spot(Pool *pool, Spots *spots, const Place *place, const json_t *operation)
{
    if (spots->count++ == 0) {
        spots->paths = (Text){.pool = pool};
        spots->operations = new_array(pool);
    }
    if (spots->count <= MAX_LISTED_PATHS)
        text_add_listed(&spots->paths, ", ", schema_path(pool, place));
    append(pool, spots->operations, operation);
    spots->unmendable |= !operation;
}

const char *crd_list_spots(Pool *pool, const Spots *spots)
{
    if (spots->count <= MAX_LISTED_PATHS)
        return text_string(&spots->paths);
    return format_text(pool, "%s and %zu more", text_string(&spots->paths),
                       spots->count - MAX_LISTED_PATHS);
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
    Survey found;
} Surveyor;

static void compile_pattern(Pool *pool, void *context)
{
    const json_t *pattern = context;
    if (!regex_compile(pool, json_string_value(pattern), json_string_length(pattern)))
        pool_fail(pool, "the pattern cannot be evaluated");
}

/* In a pool of its own, since a schema may have any number of patterns. */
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

static void look_for_doubts(Surveyor *surveyor, const json_t *schema, const Place *place)
{
    if (json_array_size(field_of(schema, VALIDATION_RULES)) > 0)
        crd_add_spot(surveyor->pool, &surveyor->found.rules, place, NULL);
    if (has_unreadable_pattern(surveyor->pool, schema))
        crd_add_spot(surveyor->pool, &surveyor->found.patterns, place, NULL);
}

static void look_for_losses(Surveyor *surveyor, Shape map, const Place *place, const char *pointer)
{
    Pool *pool = surveyor->pool;
    const json_t *name;
    if (json_is_true(field_of(map.schema, "additionalProperties")))
        crd_add_spot(pool, &surveyor->found.emptied, &(Place){place, NULL, EVERY_ENTRY},
                     crd_add_operation(
                         pool, pointer_to_key(pool, pointer, "additionalProperties"),
                         pack(pool, "{sb sb}", PRESERVE_UNKNOWN_FIELDS, true, "nullable", true)));
    else if (schema_other_fields(map).dropped &&
             json_object_size(field_of(map.schema, "properties")) == 0)
        crd_add_spot(pool, place->parent ? &surveyor->found.markers : &surveyor->found.emptied,
                     place, crd_preserve_operation(pool, pointer));
    EACH_ITEM (name, field_of(map.schema, "required"))
        if (json_is_string(name) && schema_field(map, json_string_value(name)).dropped)
            crd_add_spot(pool, &surveyor->found.unsatisfiable,
                         &(Place){place, json_string_value(name)}, NULL);
}

static void survey(Surveyor *surveyor, Shape shape, const Place *place, const char *pointer)
{
    Pool *pool = surveyor->pool;
    const Place entries = {place, NULL, EVERY_ENTRY};
    const char *key;
    const json_t *child;
    if (!shape.schema)
        return;
    look_for_doubts(surveyor, shape.schema, place);
    if (surveyor->prunes && schema_has_type(shape.schema, "object"))
        look_for_losses(surveyor, shape, place, pointer);
    EACH_FIELD (key, child, field_of(shape.schema, "properties"))
        survey(surveyor, schema_field(shape, key), &(Place){place, key},
               pointer_to_key(pool, pointer_to_key(pool, pointer, "properties"), key));
    if (field_of(shape.schema, "additionalProperties"))
        survey(surveyor, schema_other_fields(shape), &entries,
               pointer_to_key(pool, pointer, "additionalProperties"));
    if (field_of(shape.schema, "items"))
        survey(surveyor, schema_items(shape), &entries, pointer_to_key(pool, pointer, "items"));
}

Survey crd_survey_status(Pool *pool, const CrdVersion *version)
{
    Surveyor surveyor = {pool, .prunes = version->shape.schema != NULL};
    look_for_doubts(&surveyor, version->schema, NULL);
    if (dig(version->schema, "properties.status"))
        survey(&surveyor, schema_field(schema_root(version->schema), "status"),
               &(Place){.key = "status"},
               format_text(pool, "%s/properties/status", version->schema_pointer));
    return surveyor.found;
}
