/* Lays an edited resource over the live one, as `kubectl apply` would. */
#include "plan/internal.h"

/* ---- Which fields the user has set ---- */

/* The operator is whoever writes the resource's status, or makes it the owner of objects. */
static json_t *operators_managers(const json_t *live, const json_t *owned)
{
    json_t *managers = json_object();
    const json_t *entry, *object;
    EACH_ITEM (entry, json_at(live, "metadata.managedFields"))
        if (json_at(entry, "fieldsV1.f:status"))
            json_object_set(managers, text_at(entry, "manager"), json_true());
    EACH_ITEM (object, owned)
        if ((entry = entry_that_set_owner(object)))
            json_object_set(managers, text_at(entry, "manager"), json_true());
    return managers;
}

static void add_fields(json_t *tree, const json_t *fields)
{
    const char *key;
    const json_t *below;
    json_object_foreach ((json_t *)fields, key, below) {
        if (!has_prefix(key, "f:"))
            continue;
        if (!json_is_object(json_object_get(tree, key + 2)))
            json_object_set_new(tree, key + 2,
                                json_object_size(below) ? json_object() : json_true());
        add_fields(json_object_get(tree, key + 2), below);
    }
}

/* In managedFields an empty map looks like an atomic one. It is none if the operator has keys in
 * it. */
static void open_shared_maps(json_t *tree, const json_t *operators)
{
    const char *key;
    const json_t *below;
    json_object_foreach ((json_t *)operators, key, below) {
        if (json_is_object(below) && json_is_true(json_object_get(tree, key)))
            json_object_set_new(tree, key, json_object());
        open_shared_maps(json_object_get(tree, key), below);
    }
}

/* A tree with a key for each field that the user has set. If nothing records that, it has all. */
static json_t *users_fields(const json_t *live, const json_t *owned)
{
    const json_t *applied = json_object_get(json_at(live, "metadata.annotations"), LAST_APPLIED);
    json_t *tree = json_is_string(applied) ? json_loads(json_string_value(applied), 0, NULL) : NULL;
    if (tree)
        return tree;
    json_t *operators = operators_managers(live, owned), *filled = json_object();
    tree = json_object();
    const json_t *entry;
    EACH_ITEM (entry, json_at(live, "metadata.managedFields"))
        add_fields(json_object_get(operators, text_at(entry, "manager")) ? filled : tree,
                   json_at(entry, "fieldsV1"));
    open_shared_maps(tree, filled);
    json_decref(filled);
    json_decref(operators);
    if (json_at(tree, "spec"))
        return tree;
    json_decref(tree);
    return json_deep_copy(live);
}

/* ---- Merging ---- */

/* NULL if nothing is left. A map that the user gave up stays for what others have put in it. */
static json_t *merged(const json_t *edited, const json_t *live, const json_t *users)
{
    if (json_is_null(edited))
        return NULL;
    if (!edited && !users)
        return json_deep_copy(live);
    if (edited ? !json_is_object(edited) : !json_is_object(live))
        return json_deep_copy(edited);
    json_t *map = json_object(), *part;
    const char *key;
    json_object_foreach ((json_t *)edited, key, part)
        json_object_set_new(map, key,
                            merged(part, json_object_get(live, key), json_object_get(users, key)));
    /* The manager of an atomic map shows with nothing below it, and owns all of it. */
    json_object_foreach (json_is_true(users) ? NULL : (json_t *)live, key, part)
        if (!json_object_get(edited, key))
            json_object_set_new(map, key, merged(NULL, part, json_object_get(users, key)));
    if (edited || json_object_size(map))
        return map;
    json_decref(map);
    return NULL;
}

static void merge_member(json_t *result, const char *key, const json_t *edited, const json_t *users)
{
    json_t *value = merged(json_object_get(edited, key), json_object_get(result, key),
                           json_object_get(users, key));
    if (value)
        json_object_set_new(result, key, value);
    else
        json_object_del(result, key);
}

json_t *overlay_edit(const json_t *edited, const json_t *live, const json_t *owned)
{
    if (!live)
        return json_deep_copy(edited);
    /* A file that was exported from the server had every field, so what it lacks was taken out. */
    bool is_export = json_at(edited, "metadata.uid") != NULL;
    json_t *users = is_export ? json_deep_copy(live) : users_fields(live, owned);
    json_t *result = json_deep_copy(live);
    json_t *keys = json_copy(result), *unused;
    const char *key;
    json_object_update(keys, (json_t *)edited);
    json_object_foreach (keys, key, unused)
        if (is_content_key(key))
            merge_member(result, key, edited, users);
    json_decref(keys);
    if (!json_at(result, "spec") && json_at(live, "spec"))
        json_object_set_new(result, "spec", json_object());
    for (const char *const *map = (const char *[]){"labels", "annotations", NULL}; *map; map++)
        merge_member(json_at(result, "metadata"), *map, json_at(edited, "metadata"),
                     json_at(users, "metadata"));
    json_decref(users);
    return result;
}
