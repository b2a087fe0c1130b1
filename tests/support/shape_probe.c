/*
 * Tells what the tables know about fields. It reads a JSON list of [apiVersion, kind, step...],
 * where a step is a field's name or null for any item, and prints one description for each.
 */
#include "kinds/shape.h"

static json_t *describe(Pool *pool, const json_t *query)
{
    Identity identity = {json_string_value(json_array_get(query, 0)),
                         json_string_value(json_array_get(query, 1))};
    const Shape *shape = shape_of_object(pool, identity, NULL, NULL);
    const Field *field = NULL;
    bool is_ignored = false;
    bool is_whole = false;
    for (size_t i = 2; i < json_array_size(query); i++) {
        const char *name = json_string_value(json_array_get(query, i));
        is_whole |= !name && shape == &loose_shape; /* A list of unknown shape is one value. */
        field = name ? shape_field(shape, name) : NULL;
        shape = field ? field->shape : shape->item ? shape->item : &loose_shape;
        is_ignored |= shape->comparator == COMPARE_NONE;
        is_whole |= shape->whole;
    }
    json_t *keys = new_array(pool);
    for (const char *const *key = shape->keys; key && *key; key++)
        append(pool, keys, new_text(pool, *key));
    return pack(pool, "{sbsbsbsbsOss?}", "ignored", is_ignored, "whole", is_whole, "set",
                shape->is_set, "quantity", shape->kind == SHAPE_QUANTITY, "keys", keys, "default",
                field ? field->default_value : NULL);
}

static json_t *describe_all(Pool *pool, const void *queries)
{
    json_t *answers = new_array(pool);
    const json_t *query;
    EACH_ITEM (query, queries)
        append(pool, answers, describe(pool, query));
    return answers;
}

int main(void)
{
    json_t *queries = json_loadf(stdin, 0, NULL);
    json_t *answers = NULL;
    bool ok = queries && pool_run_json(&answers, describe_all, queries, NULL) == SPECDRIFT_OK &&
              json_dumpf(answers, stdout, 0) == 0;
    json_decref(answers);
    json_decref(queries);
    return ok ? 0 : 1;
}
