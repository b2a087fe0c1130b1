/* Applies a JSON Patch to a copy of an object, to see what the patch would do. */
#include "compare/patch.h"

#include <stdlib.h>

/* Where a pointer leads: a key of a map, or an index of a list. */
typedef struct {
    json_t *parent;
    const char *key;
    size_t index;
} Target;

static const char *next_token(Pool *pool, const char **cursor)
{
    Text token = {.pool = pool};
    const char *at = *cursor + 1;
    for (; *at && *at != '/'; at++)
        if (*at == '~' && at[1])
            text_add(&token, *++at == '1' ? "/" : "~");
        else
            text_add_bytes(&token, at, 1);
    *cursor = at;
    return text_string(&token);
}

static json_t *value_at(Target target)
{
    return json_is_array(target.parent) ? json_array_get(target.parent, target.index)
                                        : json_object_get(target.parent, target.key);
}

static Target locate(Pool *pool, json_t *document, const char *pointer)
{
    Target target = {NULL, "", NOWHERE};
    for (json_t *next = document; *pointer == '/'; next = value_at(target)) {
        target = (Target){next, next_token(pool, &pointer), NOWHERE};
        if (same_text(target.key, "-"))
            target.index = json_array_size(next);
        else if (*target.key && !target.key[strspn(target.key, "0123456789")])
            target.index = strtoul(target.key, NULL, 10);
    }
    return target;
}

static bool remove_at(Target target)
{
    return json_is_array(target.parent) ? json_array_remove(target.parent, target.index) == 0
                                        : json_object_del(target.parent, target.key) == 0;
}

static bool add_at(Pool *pool, Target target, json_t *value)
{
    if (value && json_is_object(target.parent)) {
        put(pool, target.parent, target.key, value);
        return true;
    }
    if (!value || !json_is_array(target.parent) || target.index > json_array_size(target.parent))
        return false;
    if (json_array_insert(target.parent, target.index, value) != 0)
        pool_out_of_memory(pool);
    return true;
}

static bool apply_operation(Pool *pool, json_t *document, const json_t *operation)
{
    const char *op = text_at(operation, "op");
    json_t *value = deep_copy(pool, json_object_get(operation, "value"));
    if (same_text(op, "move") || same_text(op, "copy")) {
        Target from = locate(pool, document, text_at(operation, "from"));
        value = deep_copy(pool, value_at(from));
        if (same_text(op, "move") && !remove_at(from))
            return false;
    }
    Target target = locate(pool, document, text_at(operation, "path"));
    if (same_text(op, "test"))
        return value && same_json(value_at(target), value);
    if (same_text(op, "remove"))
        return remove_at(target);
    if (same_text(op, "replace") && !remove_at(target))
        return false;
    return is_one_of(op, (const char *[]){"add", "replace", "move", "copy", NULL}) &&
           add_at(pool, target, value);
}

json_t *patch_apply(Pool *pool, const json_t *document, const json_t *patch)
{
    json_t *copy = deep_copy(pool, document);
    const json_t *operation;
    EACH_ITEM (operation, patch)
        if (!apply_operation(pool, copy, operation))
            return NULL;
    return copy;
}
