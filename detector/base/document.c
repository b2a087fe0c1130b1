/* Reads the parts of a document that a user wrote, and checks their types and keys. */
#include "base/document.h"

Part part_root(Pool *pool, const json_t *json, const char *name)
{
    return (Part){pool, json_is_null(json) ? NULL : json, "", name};
}

Part part_field(Part map, const char *key)
{
    return (Part){map.pool, field_of(map.json, key), pointer_to_key(map.pool, map.pointer, key),
                  key};
}

Part part_item(Part list, size_t index)
{
    const json_t *item = json_array_get(list.json, index);
    return (Part){list.pool, json_is_null(item) ? NULL : item,
                  pointer_to_index(list.pool, list.pointer, index),
                  format_text(list.pool, "%s[%zu]", list.name, index)};
}

void part_fail(Part part, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = format_list(part.pool, format, arguments);
    va_end(arguments);
    pool_fail_at(part.pool, part.pointer, -1, "%s: %s", part.name, cause);
}

static Part expect(Part part, bool fits, const char *kind)
{
    if (part.json && !fits)
        part_fail(part, "expected %s, found %s", kind, json_kind_name(part.json));
    return part;
}

Part part_as_map(Part part)
{
    return expect(part, json_is_object(part.json), "a map");
}

Part part_as_list(Part part)
{
    return expect(part, json_is_array(part.json), "a list");
}

Part part_as_text_list(Part part)
{
    for (size_t i = 0; i < json_array_size(part.json); i++)
        if (!part_text(part_item(part, i)))
            part_fail(part_item(part, i), "expected a string, found null");
    return part_as_list(part);
}

const char *part_text(Part part)
{
    return json_string_value(expect(part, json_is_string(part.json), "a string").json);
}

bool part_flag(Part part, bool if_absent)
{
    expect(part, json_is_boolean(part.json), "a boolean");
    return part.json ? json_is_true(part.json) : if_absent;
}

Part part_required(Part map, const char *key)
{
    Part part = part_field(part_as_map(map), key);
    if (!part.json)
        part_fail(map, "\"%s\" is missing", key);
    return part;
}

const char *part_required_text(Part map, const char *key)
{
    Part part = part_required(map, key);
    const char *text = part_text(part);
    if (!text || !*text)
        part_fail(part, "it is empty");
    return text;
}

Path part_path(Part part)
{
    Path path;
    const char *text = part_text(part);
    const char *problem = path_parse(part.pool, text ? text : "", &path);
    if (problem)
        part_fail(part, "\"%s\" is not a path: %s", text ? text : "", problem);
    return path;
}

void part_allow_keys(Part map, const char *const *keys)
{
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, part_as_map(map).json)
        if (!is_one_of(key, keys))
            pool_fail_at(map.pool, part_field(map, key).pointer, -1, "%s: unknown key \"%s\"%s",
                         map.name, key, suggestion(map.pool, key, keys));
}

int part_format(Part document, int newest)
{
    Part version = part_field(part_as_map(document), "specdrift");
    if (!version.json)
        part_fail(document, "the format version is missing: start with \"specdrift: 1\"");
    for (int known = 1; known <= newest; known++)
        if (json_number_value(version.json) == known)
            return known;
    part_fail(version, "this release reads format version %s%d, not %s", newest > 1 ? "1 to " : "",
              newest, encode_json(document.pool, version.json));
}
