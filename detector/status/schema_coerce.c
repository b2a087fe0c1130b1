/* Pruning and defaulting, which the server does to every object that it decodes. */
#include "status/schema.h"

/* Defaults within defaults multiply, so a small input can ask for a vast object. */
enum { MAX_SIZE = 32 << 20, SIZE_OF_A_VALUE = 64 };

static json_t *coerce(Coercion *coercion, Shape shape, const json_t *value, const Place *place,
                      int depth);

static void grow(Coercion *coercion, size_t size)
{
    coercion->size += size;
    if (coercion->size > MAX_SIZE)
        pool_fail(coercion->pool, "resource: it is too large, once its defaults are filled in");
}

static bool is_in_status(const Place *place)
{
    while (place && place->parent)
        place = place->parent;
    return place && same_text(place->key, "status");
}

static void record_loss(Coercion *coercion, const Place *place)
{
    json_t *lost = is_in_status(place) ? coercion->lost_status : coercion->lost_elsewhere;
    if (lost)
        put(coercion->pool, lost, schema_path(coercion->pool, place), json_true());
}

static bool is_unwanted_null(Shape shape, const json_t *value)
{
    return json_is_null(value) && shape.schema && !json_is_true(field_of(shape.schema, "nullable"));
}

static const json_t *or_default(const Coercion *coercion, Shape shape, const json_t *value)
{
    const json_t *fallback = coercion->defaults ? field_of(shape.schema, "default") : NULL;
    return fallback && (!value || is_unwanted_null(shape, value)) ? fallback : value;
}

/* `value` is NULL for a key that is declared but was not sent. */
static json_t *coerce_field(Coercion *coercion, Shape map, const json_t *value, const Place *place,
                            int depth)
{
    grow(coercion, 1 + strlen(place->key));
    Shape shape = schema_field(map, place->key);
    if (shape.dropped) {
        if (value)
            record_loss(coercion, place);
        return NULL;
    }
    value = or_default(coercion, shape, value);
    if (!value || (is_unwanted_null(shape, value) && !field_of(shape.schema, "default")))
        return NULL;
    return coerce(coercion, shape, value, place, depth + 1);
}

static json_t *coerce_map(Coercion *coercion, Shape shape, const json_t *map, const Place *place,
                          int depth)
{
    const char *key;
    const json_t *child;
    json_t *result = new_object(coercion->pool);
    coercion->status_embeds_resource |= shape.is_resource && is_in_status(place);
    EACH_FIELD (key, child, map)
        if (place || strcmp(key, "metadata") != 0)
            put(coercion->pool, result, key,
                coerce_field(coercion, shape, child, &(Place){place, key}, depth));
    EACH_FIELD (key, child, field_of(shape.schema, "properties"))
        if (!json_object_get(map, key))
            put(coercion->pool, result, key,
                coerce_field(coercion, shape, NULL, &(Place){place, key}, depth));
    return result;
}

static json_t *coerce(Coercion *coercion, Shape shape, const json_t *value, const Place *place,
                      int depth)
{
    if (depth > MAX_NESTING)
        pool_fail(coercion->pool, "resource: it is nested more than %d levels deep", MAX_NESTING);
    grow(coercion, SIZE_OF_A_VALUE + json_string_length(value));
    if (json_is_object(value))
        return coerce_map(coercion, shape, value, place, depth);
    if (!json_is_array(value))
        return deep_copy(coercion->pool, value);
    Shape items = schema_items(shape);
    json_t *result = new_array(coercion->pool);
    const json_t *item;
    EACH_ITEM (item, value)
        append(coercion->pool, result,
               coerce(coercion, items, or_default(coercion, items, item),
                      &(Place){place, NULL, item_index}, depth + 1));
    return result;
}

json_t *schema_coerce(Coercion *coercion, Shape root, const json_t *resource)
{
    return coerce(coercion, root, resource, NULL, 0);
}
