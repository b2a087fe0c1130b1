/* Makes the key of a list's entry from the entry's fields, and an entry from a key. */
#include "compare/keys.h"

#include <stdlib.h>

static const char *scalar_text(Pool *pool, Value value)
{
    value = value_as_text(pool, value);
    return value.kind == VALUE_TEXT ? value.text : NULL;
}

static const char *default_text(Pool *pool, const Shape *list, const char *name)
{
    const Field *field = shape_field(list->item, name);
    if (field && field->default_json)
        return scalar_text(pool, value_from_json(pool, field->default_json, NULL));
    return field ? field->default_value : NULL;
}

/* A built-in kind drops a zero, so there it is no key. */
static bool is_omitted(const Shape *list, Value value)
{
    bool is_zero = is_number(value)           ? number_of(value) == 0
                   : value.kind == VALUE_BOOL ? !value.boolean
                                              : value.kind == VALUE_TEXT && !value.count;
    return value.kind == VALUE_NULL || (is_zero && !list->keeps_empty);
}

/* Gives the text of one field of a key, or NULL if the entry has no key because of it. */
static const char *key_part(Pool *pool, const Shape *list, size_t index, Value value)
{
    if (index && !is_settled(value))
        return NULL;
    if (!is_omitted(list, value))
        return scalar_text(pool, value);
    const char *text = default_text(pool, list, list->keys[index]);
    return text ? text : index || list->has_optional_keys ? "" : NULL;
}

/* The entry is `desired`, or `live` if that is NULL. */
static const char *joined_key(Pool *pool, const Shape *list, const Value *desired,
                              const json_t *live)
{
    Text key = {.pool = pool};
    for (size_t i = 0; list->keys[i]; i++) {
        const Value *stated = desired ? value_member(*desired, list->keys[i]) : NULL;
        const char *part =
            key_part(pool, list, i,
                     stated ? *stated : value_from_json(pool, field_of(live, list->keys[i]), NULL));
        if (!part)
            return NULL;
        text_add(&key, i ? "/" : "");
        text_add(&key, part);
    }
    return text_string(&key);
}

const char *desired_entry_key(Pool *pool, const Shape *list, Value entry)
{
    if (!list->keys)
        return scalar_text(pool, entry);
    const Value *first = value_member(entry, list->keys[0]);
    if (first && first->kind == VALUE_TEXT && first->count && !list->keys[1])
        return first->text;
    return entry.kind == VALUE_MAP ? joined_key(pool, list, &entry, NULL) : NULL;
}

const char *live_entry_key(Pool *pool, const Shape *list, const json_t *entry)
{
    if (!list->keys)
        return scalar_text(pool, value_from_json(pool, entry, NULL));
    const json_t *first = field_of(entry, list->keys[0]);
    if (json_string_length(first) && !list->keys[1])
        return json_string_value(first);
    return json_is_object(entry) ? joined_key(pool, list, NULL, entry) : NULL;
}

static Value key_value(const Shape *shape, const char *text, uint8_t marks)
{
    bool is_integer = shape && shape->kind == SHAPE_INTEGER;
    Value value = is_integer ? value_int(strtoll(text, NULL, 10)) : value_text(text);
    value.marks = marks;
    return value;
}

Value entry_with_key(Pool *pool, const Shape *list, const char *key, uint8_t marks)
{
    if (!list->keys)
        return key_value(list->item, key, 0);
    size_t last = 0;
    for (const char *slash = key; list->keys[last + 1] && (slash = strchr(slash, '/')); slash++)
        last++;
    /* Only the first part may hold a slash itself, so the key is split from its end. */
    Member *members = NEW_ARRAY(pool, Member, last + 1);
    char *rest = copy_bytes(pool, key, strlen(key));
    for (size_t i = last + 1; i-- > 0;) {
        char *slash = i ? strrchr(rest, '/') : NULL;
        const Field *field = shape_field(list->item, list->keys[i]);
        if (slash)
            *slash = '\0';
        members[i] = (Member){
            list->keys[i], key_value(field ? field->shape : NULL, slash ? slash + 1 : rest, marks)};
    }
    return value_map(pool, members, last + 1);
}

bool is_key_field(const Shape *list, const char *name)
{
    return list->keys && is_one_of(name, list->keys);
}

bool has_incomplete_key(const Shape *list, Value entry)
{
    for (size_t i = 0; list->has_optional_keys && list->keys && list->keys[i]; i++) {
        const Value *stated = value_member(entry, list->keys[i]);
        const Field *field = shape_field(list->item, list->keys[i]);
        if ((!stated || stated->kind == VALUE_NULL) && !(field && field->default_json))
            return true;
    }
    return false;
}

bool fits_stated_key(Pool *pool, const Shape *list, Value entry, const json_t *live)
{
    for (const char *const *key = list->keys; *key; key++) {
        const Value *stated = value_member(entry, *key);
        if (stated && stated->kind != VALUE_NULL &&
            !value_equal(*stated, value_from_json(pool, field_of(live, *key), NULL)))
            return false;
    }
    return true;
}
