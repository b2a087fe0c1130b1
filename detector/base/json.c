/* Looks up, builds, parses and prints JSON values that belong to a pool. */
#include "base/json.h"

#include "base/old_jansson.h"

json_t *dig(const json_t *json, const char *path)
{
    for (const char *dot; json && (dot = strchr(path, '.')); path = dot + 1)
        json = json_object_getn(json, path, (size_t)(dot - path));
    return field_of(json, path);
}

const char *dig_text(const json_t *json, const char *path)
{
    return json_string_value(dig(json, path));
}

const char *text_at(const json_t *json, const char *path)
{
    const char *text = dig_text(json, path);
    return text ? text : "";
}

json_t *field_of(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

bool has_text_item(const json_t *array, const char *text)
{
    const json_t *item;
    EACH_ITEM (item, array)
        if (same_text(json_string_value(item), text))
            return true;
    return false;
}

const char *json_kind_name(const json_t *json)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "a map",       [JSON_ARRAY] = "a list",  [JSON_STRING] = "a string",
        [JSON_INTEGER] = "an integer", [JSON_REAL] = "a number", [JSON_TRUE] = "a boolean",
        [JSON_FALSE] = "a boolean",    [JSON_NULL] = "null",
    };
    return json ? names[json_typeof(json)] : "nothing";
}

bool same_json(const json_t *a, const json_t *b)
{
    const char *key;
    const json_t *child;
    if (!a || !b)
        return a == b;
    if (json_typeof(a) != json_typeof(b))
        return json_is_number(a) && json_is_number(b) &&
               json_number_value(a) == json_number_value(b);
    if (!json_is_object(a) && !json_is_array(a))
        return json_equal(a, b);
    EACH_FIELD (key, child, a)
        if (!same_json(child, json_object_get(b, key)))
            return false;
    EACH_ITEM (child, a)
        if (!same_json(child, json_array_get(b, child_index)))
            return false;
    return json_object_size(a) == json_object_size(b) && json_array_size(a) == json_array_size(b);
}

json_t *new_object(Pool *pool)
{
    return pool_keep(pool, json_object());
}

json_t *new_array(Pool *pool)
{
    return pool_keep(pool, json_array());
}

json_t *new_text(Pool *pool, const char *text)
{
    return new_bytes(pool, text, strlen(text));
}

json_t *new_bytes(Pool *pool, const char *bytes, size_t length)
{
    return pool_keep(pool, json_stringn_nocheck(bytes, length));
}

json_t *new_integer(Pool *pool, int64_t number)
{
    return pool_keep(pool, json_integer(number));
}

/* We avoid json_deep_copy(), which can return part of an object when an allocation fails. */
static json_t *copy_at_depth(Pool *pool, const json_t *json, int depth)
{
    const char *key;
    const json_t *child;
    if (!json_is_object(json) && !json_is_array(json))
        return json ? pool_keep(pool, json_copy((json_t *)json)) : NULL;
    if (depth > MAX_NESTING)
        pool_fail(pool, "an object is nested more than %d levels deep", MAX_NESTING);
    json_t *copy = json_is_object(json) ? new_object(pool) : new_array(pool);
    EACH_FIELD (key, child, json)
        put(pool, copy, key, copy_at_depth(pool, child, depth + 1));
    EACH_ITEM (child, json)
        append(pool, copy, copy_at_depth(pool, child, depth + 1));
    return copy;
}

json_t *deep_copy(Pool *pool, const json_t *json)
{
    return copy_at_depth(pool, json, 0);
}

json_t *pack(Pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *json = json_vpack_ex(NULL, 0, format, arguments);
    va_end(arguments);
    return pool_keep(pool, json);
}

void put(Pool *pool, json_t *object, const char *key, const json_t *value)
{
    if (value && json_object_set_nocheck(object, key, (json_t *)value) != 0)
        pool_out_of_memory(pool);
}

void put_text(Pool *pool, json_t *object, const char *key, const char *text)
{
    if (text && json_object_set_new_nocheck(object, key, json_string_nocheck(text)) != 0)
        pool_out_of_memory(pool);
}

void append(Pool *pool, json_t *array, const json_t *value)
{
    if (value && json_array_append(array, (json_t *)value) != 0)
        pool_out_of_memory(pool);
}

json_t *parse_json(Pool *pool, const char *text, size_t length, json_error_t *problem)
{
    json_error_t own;
    problem = problem ? problem : &own;
    json_t *json = json_loadb(text, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, problem);
    if (json)
        return pool_keep(pool, json);
    /*
     * jansson often reports a failed allocation as a syntax error, or with no message. So we try an
     * allocation of our own to tell the two apart.
     */
    void *probe = heap_alloc(length + 1);
    heap_free(probe);
    if (!probe || !problem->text[0] || json_error_code(problem) == json_error_out_of_memory)
        pool_out_of_memory(pool);
    return NULL;
}

void text_add_quoted(Text *text, const char *bytes, size_t length)
{
    static const char escaped[] = "\"\\\b\f\n\r\t";
    static const char letters[] = "\"\\bfnrt";
    text_add(text, "\"");
    for (const char *at = bytes; at < bytes + length;) {
        const char *start = at;
        uint32_t c = next_code_point(&at);
        const char *special = c && c < 0x80 ? strchr(escaped, (int)c) : NULL;
        if (special)
            text_add_format(text, "\\%c", letters[special - escaped]);
        else if (c < 0x20 || c == '&' || c == '<' || c == '>' || c == 0x2028 || c == 0x2029)
            text_add_format(text, "\\u%04x", c);
        else
            text_add_bytes(text, start, (size_t)(at - start));
    }
    text_add(text, "\"");
}

static void add_json(Text *text, const json_t *json);

static void add_children(Text *text, const json_t *json)
{
    const char *key;
    const json_t *child;
    const char *separator = "";
    text_add(text, json_is_object(json) ? "{" : "[");
    EACH_FIELD (key, child, json) {
        text_add(text, separator);
        text_add_quoted(text, key, strlen(key));
        text_add(text, ":");
        add_json(text, child);
        separator = ",";
    }
    EACH_ITEM (child, json) {
        text_add(text, child_index ? "," : "");
        add_json(text, child);
    }
    text_add(text, json_is_object(json) ? "}" : "]");
}

static void add_json(Text *text, const json_t *json)
{
    if (json_is_object(json) || json_is_array(json))
        add_children(text, json);
    else if (json_is_string(json))
        text_add_quoted(text, json_string_value(json), json_string_length(json));
    else if (json_is_integer(json))
        text_add_format(text, "%" JSON_INTEGER_FORMAT, json_integer_value(json));
    else if (json_is_real(json))
        text_add_real(text, json_real_value(json), 18);
    else
        text_add(text, json_is_true(json) ? "true" : json_is_false(json) ? "false" : "null");
}

const char *encode_json(Pool *pool, const json_t *json)
{
    Text text = {.pool = pool};
    add_json(&text, json);
    return text_string(&text);
}

const char *pointer_to_key(Pool *pool, const char *pointer, const char *key)
{
    Text text = {.pool = pool};
    text_add(&text, pointer);
    text_add(&text, "/");
    for (; *key; key++)
        if (*key == '~' || *key == '/')
            text_add(&text, *key == '~' ? "~0" : "~1");
        else
            text_add_bytes(&text, key, 1);
    return text_string(&text);
}

const char *pointer_to_index(Pool *pool, const char *pointer, size_t index)
{
    return format_text(pool, "%s/%zu", pointer, index);
}

static size_t group_length(const char *api_version)
{
    const char *slash = strchr(api_version, '/');
    return slash ? (size_t)(slash - api_version) : 0;
}

bool same_group(const char *a, const char *b)
{
    return group_length(a) == group_length(b) && strncmp(a, b, group_length(a)) == 0;
}

const char *group_of(Pool *pool, const char *api_version)
{
    return copy_bytes(pool, api_version, group_length(api_version));
}
