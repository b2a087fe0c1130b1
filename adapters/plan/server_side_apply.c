/*
 * Does what a forced server-side apply does: merges a file into the live object, and then removes
 * the fields that the applier has given up and that no other manager has.
 */
#include "plan/internal.h"

#include "crd/schema.h"

/* What is known of one place of the object. */
typedef struct {
    const json_t *schema; /* NULL if none describes it. */
    bool has_crd;
    /* Arrays of the parts of fieldsV1 for this place. */
    json_t *own;
    json_t *others;
    const Location *at;
    json_t
        *taken; /* If it is given, it gets the path of each value that is taken from the others. */
} Node;

static json_t *merged(const json_t *edited, const json_t *live, const Node *node);

/* ---- The keys of list items ---- */

static const json_t *key_of(const json_t *item, const char *name, const json_t *list_schema)
{
    const json_t *value = field_of(item, name);
    return value ? value : field_of(schema_of_key(field_of(list_schema, "items"), name), "default");
}

/* With no `names`, the list is a set. */
static bool has_same_keys(const json_t *a, const json_t *b, const json_t *names,
                          const json_t *schema)
{
    const json_t *name;
    EACH_ITEM (name, names)
        if (!same_json(key_of(a, json_string_value(name), schema),
                       key_of(b, json_string_value(name), schema)))
            return false;
    return json_array_size(names) || same_json(a, b);
}

static const json_t *find_item(const json_t *list, const json_t *item, const json_t *names,
                               const json_t *schema)
{
    const json_t *each;
    EACH_ITEM (each, list)
        if (has_same_keys(each, item, names, schema))
            return each;
    return NULL;
}

const json_t *item_with_same_keys(const json_t *list, const json_t *item, const json_t *schema)
{
    const json_t *names = field_of(schema, "x-kubernetes-list-map-keys");
    return names ? find_item(list, item, names, schema) : NULL;
}

/* In fieldsV1 an item is "k:" and its keys, or "v:" and its value. NULL for any other step. */
static json_t *item_of_step(const char *step)
{
    bool is_item = starts_with(step, "k:") || starts_with(step, "v:");
    return is_item ? json_loads(step + 2, JSON_DECODE_ANY, NULL) : NULL;
}

static json_t *key_names_in(const json_t *parts)
{
    const char *step, *name;
    const json_t *part, *value;
    EACH_ITEM (part, parts)
        EACH_FIELD (step, value, part) {
            json_t *item = item_of_step(step);
            if (!item)
                continue;
            json_t *names = json_array();
            EACH_FIELD (name, value, *step == 'k' ? item : NULL)
                json_array_append_new(names, json_string(name));
            json_decref(item);
            return names;
        }
    return NULL;
}

/* The names of a list's keys; none for a set, and NULL if the list is replaced whole. */
static json_t *key_names(const Node *node)
{
    const char *type = text_at(node->schema, "x-kubernetes-list-type");
    if (same_text(type, "set"))
        return json_array();
    if (node->has_crd)
        return json_incref(field_of(node->schema, "x-kubernetes-list-map-keys"));
    json_t *names = key_names_in(node->own);
    return names ? names : key_names_in(node->others);
}

/* ---- Going down ---- */

static json_t *parts_of_field(const json_t *parts, const char *key)
{
    json_t *below = json_array();
    char *step = xprintf("f:%s", key);
    const json_t *part;
    EACH_ITEM (part, parts)
        json_array_append(below, json_object_get(part, step));
    free(step);
    return below;
}

static json_t *parts_of_item(const json_t *parts, const json_t *item, const json_t *names,
                             const json_t *schema)
{
    json_t *below = json_array(), *fields;
    const char *step;
    const json_t *part;
    EACH_ITEM (part, parts)
        EACH_FIELD (step, fields, part) {
            json_t *named = item_of_step(step);
            if (named && has_same_keys(named, item, names, schema))
                json_array_append(below, fields);
            json_decref(named);
        }
    return below;
}

static bool has_place(const json_t *parts, bool counts_children)
{
    const json_t *part;
    EACH_ITEM (part, parts)
        if (counts_children || !json_object_size(part) || json_object_get(part, "."))
            return true;
    return false;
}

/*
 * Gives NULL if the place goes, and releases the node. A declared field stays for any manager of
 * something inside it. A list's item or a free key stays only for a manager of the entry itself.
 */
static json_t *settled(const json_t *edited, const json_t *live, Node node, bool is_declared)
{
    bool goes = edited ? json_is_null(edited)
                       : has_place(node.own, is_declared) && !has_place(node.others, is_declared);
    json_t *value = goes ? NULL : merged(edited, live, &node);
    json_decref(node.own);
    json_decref(node.others);
    return value;
}

static void merge_field(json_t *map, const char *key, const json_t *edited, const json_t *live,
                        const Node *node)
{
    Node below = {schema_of_key(node->schema, key), node->has_crd,
                  parts_of_field(node->own, key),   parts_of_field(node->others, key),
                  &(Location){node->at, key},       node->taken};
    bool is_declared = !node->has_crd || field_of(field_of(node->schema, "properties"), key);
    /* No CRD describes the metadata, but the server knows its fields. */
    below.has_crd &= !same_text(key, "metadata") || field_of(below.schema, "properties");
    json_object_set_new(map, key,
                        settled(json_object_get(edited, key), json_object_get(live, key), below,
                                is_declared || !below.has_crd));
}

static json_t *merged_map(const json_t *edited, const json_t *live, const Node *node)
{
    json_t *map = json_object();
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, live)
        merge_field(map, key, edited, live, node);
    EACH_FIELD (key, part, edited)
        if (!json_object_get(live, key))
            merge_field(map, key, edited, live, node);
    return map;
}

static json_t *path_job(Pool *pool, const void *at)
{
    return new_text(pool, schema_path(pool, at));
}

/* A value that is replaced whole. Managers may share it only as long as they agree on it. */
static json_t *replaced(const json_t *edited, const json_t *live, const Node *node)
{
    json_t *path = NULL;
    if (node->taken && edited && json_array_size(node->others) && !same_json(edited, live))
        pool_run_json(&path, path_job, node->at, NULL);
    json_array_append_new(node->taken, path);
    return json_deep_copy(edited ? edited : live);
}

/* ---- Lists ---- */

typedef struct {
    const Node *node;
    const json_t *names;
    const json_t *edited;
    const json_t *live;
    json_t *result;
    size_t taken; /* How many of the file's items are in the result. */
} ListMerge;

static const json_t *twin_in(const ListMerge *merge, const json_t *list, const json_t *item)
{
    return find_item(list, item, merge->names, merge->node->schema);
}

static void add_item(const ListMerge *merge, const json_t *edited, const json_t *live)
{
    const Node *node = merge->node;
    const json_t *item = edited ? edited : live;
    Node below = {field_of(node->schema, "items"),
                  node->has_crd,
                  parts_of_item(node->own, item, merge->names, node->schema),
                  parts_of_item(node->others, item, merge->names, node->schema),
                  &(Location){node->at, NULL, json_array_size(merge->result)},
                  node->taken};
    json_array_append_new(merge->result, settled(edited, live, below, false));
}

/* The index of the file's next item that is live too, or else the size of its list. */
static size_t next_shared(const ListMerge *merge)
{
    size_t at = merge->taken;
    while (at < json_array_size(merge->edited) &&
           !twin_in(merge, merge->live, json_array_get(merge->edited, at)))
        at++;
    return at;
}

static void take_from_file(ListMerge *merge, size_t end)
{
    for (; merge->taken < end; merge->taken++) {
        const json_t *item = json_array_get(merge->edited, merge->taken);
        add_item(merge, item, twin_in(merge, merge->live, item));
    }
}

/* The file's items keep their order, and the others stay ahead of the next shared item. */
static json_t *merged_list(const json_t *edited, const json_t *live, const Node *node)
{
    json_t *names = key_names(node);
    if (!names)
        return replaced(edited, live, node);
    ListMerge merge = {node, names, edited, live, json_array(), 0};
    const json_t *item;
    EACH_ITEM (item, live) {
        const json_t *twin = twin_in(&merge, edited, item);
        size_t next = next_shared(&merge);
        if (!twin)
            add_item(&merge, NULL, item);
        else if (twin == json_array_get(edited, next))
            take_from_file(&merge, next + 1);
    }
    take_from_file(&merge, json_array_size(edited));
    json_decref(names);
    return merge.result;
}

static json_t *merged(const json_t *edited, const json_t *live, const Node *node)
{
    const json_t *value = edited ? edited : live;
    if (json_is_array(value))
        return merged_list(edited, live, node);
    if (json_is_object(value) &&
        !same_text(text_at(node->schema, "x-kubernetes-map-type"), "atomic"))
        return merged_map(edited, live, node);
    return replaced(edited, live, node);
}

json_t *apply_server_side(const Overlay *overlay, const json_t *own, const json_t *others)
{
    Node root = {overlay->schema, overlay->schema != NULL, (json_t *)own, (json_t *)others};
    return merged(overlay->edited, overlay->live, &root);
}

void add_conflicts(const Overlay *overlay, const json_t *own, const json_t *entry)
{
    Node root = {overlay->schema,
                 overlay->schema != NULL,
                 (json_t *)own,
                 json_pack("[O*]", dig(entry, "fieldsV1")),
                 NULL,
                 json_array()};
    json_t *file = json_copy((json_t *)overlay->edited), *path;
    json_object_del(file, "status");
    json_decref(merged(file, overlay->live, &root));
    EACH_ITEM (path, root.taken)
        add_effect(overlay->effects, EFFECT_CONFLICT, json_string_value(path),
                   "%s manages %s, so the server refuses the apply unless it is forced",
                   text_at(entry, "manager"), json_string_value(path));
    json_decref(file);
    json_decref(root.taken);
    json_decref(root.others);
}
