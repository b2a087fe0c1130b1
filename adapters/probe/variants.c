/* Makes and compares variants of a custom resource's spec. */
#include "probe/internal.h"
#include "probe/items.h"

static json_t *part_at(const json_t *holder, const json_t *key)
{
    return json_is_string(key) ? json_object_get(holder, json_string_value(key))
                               : json_array_get(holder, index_of_selected(holder, key));
}

json_t *value_at(const json_t *spec, const json_t *keys)
{
    const json_t *key;
    EACH_ITEM (key, keys)
        spec = part_at(spec, key);
    return (json_t *)spec;
}

json_t *spec_with(const json_t *spec, const json_t *keys, const json_t *value)
{
    json_t *copy = json_deep_copy(spec), *holder = copy;
    size_t last = json_array_size(keys) - 1;
    for (size_t i = 0; i < last; i++) {
        const json_t *key = json_array_get(keys, i);
        bool holds_items = !json_is_string(json_array_get(keys, i + 1));
        if (value && !holds_items && !json_is_object(part_at(holder, key)))
            json_object_set_new(holder, json_string_value(key), json_object());
        holder = part_at(holder, key);
    }
    const json_t *key = json_array_get(keys, last);
    if (value)
        json_object_set_new(holder, json_string_value(key), json_deep_copy(value));
    else if (json_is_string(key))
        json_object_del(holder, json_string_value(key));
    else
        json_array_remove(holder, index_of_selected(holder, key));
    return copy;
}

const json_t *guesses_named(const Probe *probe, const json_t *name)
{
    const json_t *guesses;
    EACH_ITEM (guesses, dig(probe->guesses, "fields"))
        if (json_equal(dig(guesses, "name"), name))
            return guesses;
    return NULL;
}

json_t *parts_not_in(const json_t *spec, const json_t *other)
{
    if (!json_is_object(spec) || !json_is_object(other))
        return json_equal(spec, other) ? NULL : json_deep_copy(spec);
    json_t *parts = json_object(), *value;
    const char *key;
    json_object_foreach ((json_t *)spec, key, value)
        json_object_set_new(parts, key, parts_not_in(value, json_object_get(other, key)));
    if (json_object_size(parts))
        return parts;
    json_decref(parts);
    return NULL;
}

json_t *without_empty_parts(const json_t *spec)
{
    if (!json_is_object(spec)) {
        bool is_empty = json_is_null(spec) || same_text(json_string_value(spec), "") ||
                        (json_is_array(spec) && !json_array_size(spec));
        return is_empty ? NULL : json_deep_copy(spec);
    }
    json_t *kept = json_object(), *value;
    const char *key;
    json_object_foreach ((json_t *)spec, key, value)
        json_object_set_new(kept, key, without_empty_parts(value));
    if (json_object_size(kept))
        return kept;
    json_decref(kept);
    return NULL;
}

json_t *without_namespace(const json_t *json, const char *namespace)
{
    return must(copy_replacing_text(json, namespace, "sandbox"));
}
