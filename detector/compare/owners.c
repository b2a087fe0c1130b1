/* Reads managedFields to tell whether the operator or somebody else wrote a field. */
#include "compare/owners.h"

#include "compare/operator.h"

/* Gives the key that follows `previous` in alphabetical order, or NULL after the last. */
static const char *next_sorted(const char *const *keys, const char *previous)
{
    const char *next = NULL;
    for (; *keys; keys++)
        if ((!previous || strcmp(*keys, previous) > 0) && (!next || strcmp(*keys, next) < 0))
            next = *keys;
    return next;
}

/*
 * Gives an entry's name in fieldsV1, such as k:{"containerPort":53,"protocol":"TCP"}, or v:"a" in a
 * set. The server sorts the fields of a key.
 */
static const char *entry_field_key(Pool *pool, const Place *entry)
{
    const char *const *keys = entry->parent->shape->keys;
    if (!keys)
        return format_text(pool, "v:%s",
                           encode_json(pool, entry->live ? entry->live : json_null()));
    json_t *key = new_object(pool);
    for (const char *name = NULL; (name = next_sorted(keys, name));)
        put(pool, key, name, field_of(entry->live, name));
    return format_text(pool, "k:%s", encode_json(pool, key));
}

const char *managed_fields_key(Pool *pool, const Place *place)
{
    return place->is_item ? entry_field_key(pool, place) : format_text(pool, "f:%s", place->key);
}

/* Gives the keys that lead to a place in fieldsV1. They stop at a value that is owned whole. */
static json_t *field_keys(Pool *pool, const Place *place)
{
    if (!place->parent)
        return new_array(pool);
    json_t *keys = field_keys(pool, place->parent);
    for (const Place *above = place->parent; above; above = above->parent)
        if (above->shape->whole || above->shape->has_one_manager ||
            (above->is_item && above->parent->shape->kind != SHAPE_KEYED))
            return keys;
    if (!place->is_item || place->parent->shape->kind == SHAPE_KEYED)
        append(pool, keys, new_text(pool, managed_fields_key(pool, place)));
    return keys;
}

/* Gives the name in an entry of managedFields, or NULL if the entry is for status writes. */
static const json_t *manager_name(const json_t *entry)
{
    bool counts =
        dig_text(entry, "manager") && !same_text(dig_text(entry, "subresource"), "status");
    return counts ? field_of(entry, "manager") : NULL;
}

/* Follows the keys into an entry of managedFields as far as it goes, and counts the steps. */
static const json_t *follow(const json_t *entry, const json_t *keys, size_t *steps)
{
    const json_t *node = field_of(entry, "fieldsV1");
    for (*steps = 0; *steps < json_array_size(keys); ++*steps) {
        const json_t *next = json_object_get(node, json_string_value(json_array_get(keys, *steps)));
        if (!next)
            break;
        node = next;
    }
    return node;
}

json_t *find_managers(Comparison *comparison, const json_t *keys, bool itself)
{
    json_t *managers = new_array(comparison->pool);
    const json_t *entries = dig(comparison->live, "metadata.managedFields");
    const json_t *entry;
    comparison->context->lacks_managed_fields |= json_array_size(entries) == 0;
    EACH_ITEM (entry, entries) {
        size_t steps;
        const json_t *node = follow(entry, keys, &steps);
        if (node && steps == json_array_size(keys) &&
            (!itself || json_object_size(node) == 0 || json_object_get(node, ".")))
            append(comparison->pool, managers, manager_name(entry));
    }
    return managers;
}

/*
 * Finds the atomic map that holds this place, or gives NULL. managedFields list such a map without
 * its contents, as in "f:selector": {}, and its managers own all that it holds. A map that was
 * written empty and then filled by admission is listed in the same way. So a map counts as atomic
 * only if no table or CRD describes it, and the desired object does not have it empty.
 */
static const Place *atomic_map_above(const Comparison *comparison, const Place *place,
                                     const json_t *keys)
{
    size_t deepest = 0;
    bool is_divided = true;
    const json_t *entry;
    EACH_ITEM (entry, dig(comparison->live, "metadata.managedFields")) {
        size_t steps;
        bool has_parts = json_object_size(follow(entry, keys, &steps)) > 0;
        is_divided = steps > deepest ? has_parts : is_divided || (steps == deepest && has_parts);
        deepest = steps > deepest ? steps : deepest;
    }
    for (size_t depth = place_depth(place); depth > deepest; depth--)
        place = place->parent;
    bool is_desired_empty = place->desired && !is_unset(*place->desired) && !place->desired->count;
    return is_divided || is_desired_empty || place->shape->kind != SHAPE_LOOSE ? NULL : place;
}

/* Gives the other field whose managers count for this one, because the server copies it here. */
static json_t *source_keys(Pool *pool, const Place *place)
{
    const Place *parent = place->parent;
    if (parent->shape == &pod_spec_shape && same_text(place->key, "serviceAccountName")) {
        Place deprecated = place_of_member(parent, "serviceAccount", NULL, NULL);
        return field_keys(pool, &deprecated);
    }
    bool is_secret_data = (place_flags(parent) & FIELD_SECRET) && same_text(parent->key, "data");
    return is_secret_data
               ? pack(pool, "[ss]", "f:stringData", format_text(pool, "f:%s", place->key))
               : NULL;
}

static json_t *managers_at(Comparison *comparison, const Place *place, bool itself)
{
    Pool *pool = comparison->pool;
    const json_t *keys = field_keys(pool, place);
    json_t *managers = find_managers(comparison, keys, itself);
    if (json_array_size(managers) || !place->parent)
        return managers;
    const json_t *source = source_keys(pool, place);
    if (source)
        return find_managers(comparison, source, false);
    const Place *map = atomic_map_above(comparison, place, keys);
    return map ? find_managers(comparison, field_keys(pool, map), true) : managers;
}

json_t *managers_of(Comparison *comparison, const Place *place)
{
    return place->live && place->parent ? managers_at(comparison, place, false) : NULL;
}

static unsigned classify(Comparison *comparison, const char *manager)
{
    /* The server uses these manager names for writes whose author it does not know. */
    static const char *const nameless[] = {"ancient-changes", "before-first-apply", NULL};
    if (is_operator(comparison, manager))
        return WRITER_OPERATOR;
    if (is_one_of(manager, nameless) || json_array_size(operator_managers(comparison)) == 0)
        return WRITER_UNKNOWN;
    return WRITER_OTHER;
}

/*
 * When an apply drops serviceAccountName, the server restores it from the deprecated serviceAccount
 * and gives it no manager. In a Pod, admission sets it in the same way.
 */
static bool is_restored_account(Comparison *comparison, const Place *place)
{
    if (!place->parent || place->parent->shape != &pod_spec_shape ||
        !same_text(place->key, "serviceAccountName") || same_text(comparison->identity.kind, "Pod"))
        return false;
    const json_t *entry;
    EACH_ITEM (entry, dig(comparison->live, "metadata.managedFields"))
        if (same_text(dig_text(entry, "operation"), "Apply") && manager_name(entry) &&
            is_operator(comparison, dig_text(entry, "manager")))
            return true;
    return false;
}

/* Whether a manager wrote the value by server-side apply, and so stated all of it. */
static bool was_applied(Comparison *comparison, const Place *place)
{
    const json_t *keys = field_keys(comparison->pool, place);
    const json_t *entry;
    EACH_ITEM (entry, dig(comparison->live, "metadata.managedFields")) {
        size_t steps;
        if (same_text(dig_text(entry, "operation"), "Apply") && follow(entry, keys, &steps) &&
            steps == json_array_size(keys))
            return true;
    }
    return false;
}

unsigned writer_of(Comparison *comparison, const Place *place)
{
    json_t *managers = managers_at(comparison, place, place->is_item);
    if (json_array_size(dig(comparison->live, "metadata.managedFields")) == 0)
        return WRITER_UNKNOWN;
    if (json_array_size(managers) == 0 && is_restored_account(comparison, place))
        return WRITER_OPERATOR;
    /* Whoever patches one entry of such a list becomes the manager of everybody's. */
    if (place->is_item && place->parent->shape->has_one_manager && !was_applied(comparison, place))
        return WRITER_OTHER;
    unsigned writers = writers_among(comparison, managers);
    /* A field that another manager also owns is one that it wants, so it is not a leftover. */
    if (!writers || (writers & WRITER_OTHER))
        return WRITER_OTHER;
    return writers & WRITER_OPERATOR ? WRITER_OPERATOR : WRITER_UNKNOWN;
}

unsigned writers_among(Comparison *comparison, const json_t *managers)
{
    unsigned writers = 0;
    const json_t *manager;
    EACH_ITEM (manager, managers)
        writers |= classify(comparison, json_string_value(manager));
    return writers;
}

const char *likeliest_manager(Comparison *comparison, const json_t *managers)
{
    const json_t *manager;
    EACH_ITEM (manager, managers)
        if (!is_operator(comparison, json_string_value(manager)))
            return json_string_value(manager);
    return json_string_value(json_array_get(managers, 0));
}

const char *time_of_write(const Comparison *comparison, const char *manager)
{
    const char *latest = NULL;
    const json_t *entry;
    EACH_ITEM (entry, dig(comparison->live, "metadata.managedFields")) {
        const char *time = dig_text(entry, "time");
        if (same_text(json_string_value(manager_name(entry)), manager) && time &&
            (!latest || strcmp(time, latest) > 0))
            latest = time;
    }
    return latest;
}
