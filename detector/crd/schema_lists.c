/* Checks that a list whose x-kubernetes-list-type is set or map has no duplicate entries. */
#include "crd/schema_check.h"

#include "base/names.h"

/* The text that must be unique: the entry's key fields in a map list, or all of it in a set. */
static const char *identity_of(const Check *check, const json_t *keys, const json_t *item)
{
    Pool *pool = check->validator->pool;
    if (!keys)
        return encode_json(pool, item);
    Text identity = {.pool = pool};
    const json_t *key;
    EACH_ITEM (key, keys) {
        const json_t *value = json_object_get(item, json_string_value(key));
        text_add_listed(&identity, ",", value ? encode_json(pool, value) : "absent");
    }
    return text_string(&identity);
}

/*
 * Equal maps give different text if their keys are in another order, so an entry that holds a map
 * is compared with each earlier entry.
 */
static bool repeats_earlier(const Check *check, size_t index, size_t size)
{
    const json_t *item = json_array_get(check->value, index);
    for (size_t i = 0; i < index && schema_spend(check, size); i++)
        if (same_json(item, json_array_get(check->value, i)))
            return true;
    return false;
}

void schema_check_unique_items(const Check *check)
{
    const char *type = dig_text(check->schema, "x-kubernetes-list-type");
    const json_t *keys =
        same_text(type, "map") ? field_of(check->schema, "x-kubernetes-list-map-keys") : NULL;
    if (!same_text(type, "set") && json_array_size(keys) == 0)
        return;
    Names seen = names_new(check->validator->pool, json_array_size(check->value));
    const json_t *item;
    EACH_ITEM (item, check->value) {
        const char *identity = identity_of(check, keys, item);
        if (!schema_spend(check, strlen(identity)))
            return;
        bool holds_maps = !keys && !json_is_string(item) && strchr(identity, '{');
        if (names_get(seen, identity) != NOWHERE ||
            (holds_maps && repeats_earlier(check, item_index, strlen(identity)))) {
            schema_invalid(check, "repeats %s at index %zu", keys ? "a key" : "an entry",
                           item_index);
            return;
        }
        names_set(seen, identity, item_index);
    }
}
