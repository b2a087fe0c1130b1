/* Compares and copies JSON values of any type. */
#include <jansson.h>
#include <stdbool.h>
#include <string.h>

static bool same_children(const json_t *a, const json_t *b)
{
    const char *key;
    const json_t *child;
    if (json_object_size(a) != json_object_size(b) || json_array_size(a) != json_array_size(b))
        return false;
    json_object_foreach ((json_t *)a, key, child)
        if (!json_equal(child, json_object_get(b, key)))
            return false;
    for (size_t i = 0; i < json_array_size(a); i++)
        if (!json_equal(json_array_get(a, i), json_array_get(b, i)))
            return false;
    return true;
}

int json_equal(const json_t *a, const json_t *b)
{
    if (!a || !b || a->type != b->type)
        return false;
    switch (a->type) {
    case JSON_STRING:
        return json_string_length(a) == json_string_length(b) &&
               memcmp(json_string_value(a), json_string_value(b), json_string_length(a)) == 0;
    case JSON_INTEGER:
        return json_integer_value(a) == json_integer_value(b);
    case JSON_REAL:
        return json_real_value(a) == json_real_value(b);
    default:
        return same_children(a, b);
    }
}

/* A scalar is copied too, since it may be told from an equal one by its address. */
json_t *json_copy(json_t *json)
{
    const char *key;
    json_t *child;
    if (json_is_string(json))
        return json_stringn_nocheck(json_string_value(json), json_string_length(json));
    if (json_is_integer(json))
        return json_integer(json_integer_value(json));
    if (json_is_real(json))
        return json_real(json_real_value(json));
    if (!json_is_object(json) && !json_is_array(json))
        return json;
    json_t *copy = json_is_object(json) ? json_object() : json_array();
    json_object_foreach (json, key, child)
        json_object_set_nocheck(copy, key, child);
    for (size_t i = 0; i < json_array_size(json); i++)
        json_array_append(copy, json_array_get(json, i));
    return copy;
}
