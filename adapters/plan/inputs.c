/* Finds the other objects of an edit, such as a ConfigMap of settings, that a resource names. */
#include "plan/internal.h"

#include "cluster/encoding.h"

static bool holds_text(const json_t *part, const char *text)
{
    const char *key;
    const json_t *child;
    EACH_FIELD (key, child, part)
        if (holds_text(child, text))
            return true;
    EACH_ITEM (child, part)
        if (holds_text(child, text))
            return true;
    return same_text(json_string_value(part), text);
}

bool is_input_kind(const char *kind)
{
    return is_one_of(kind, (const char *[]){"ConfigMap", "Secret", "PersistentVolumeClaim", NULL});
}

static bool is_in_reach(Identity object, const char *namespace)
{
    return !*object.namespace || !*namespace || same_text(object.namespace, namespace);
}

/* Gives the namespace in which the resource looks for the object, or NULL if it does not. */
static const char *where_named(const json_t *resource, const json_t *needs, Identity object)
{
    const json_t *need;
    EACH_ITEM (need, needs) {
        Identity wanted = name_in(need);
        if (same_text(text_at(need, "role"), "input") && same_text(wanted.kind, object.kind) &&
            same_text(wanted.name, object.name) && is_in_reach(object, wanted.namespace))
            return wanted.namespace;
    }
    const char *namespace = name_of(resource).namespace;
    bool may_be_named = same_text(object.api_version, "v1") && is_input_kind(object.kind);
    if (!may_be_named || !is_in_reach(object, namespace) ||
        !holds_text(dig(resource, "spec"), object.name))
        return NULL;
    return *namespace ? namespace : object.namespace;
}

static const json_t *twin_of(const json_t *objects, Identity name)
{
    const json_t *object;
    EACH_ITEM (object, objects)
        if (same_text(name_of(object).kind, name.kind) &&
            same_text(name_of(object).name, name.name) &&
            is_in_reach(name_of(object), name.namespace))
            return object;
    return NULL;
}

/* The server turns a Secret's stringData into data. */
static json_t *as_sent(const json_t *object, const char *namespace)
{
    if (!object)
        return NULL;
    json_t *copy = json_deep_copy(object);
    const char *key;
    const json_t *text;
    EACH_FIELD (key, text, dig(object, "stringData")) {
        Buffer encoded = {0};
        buffer_add_text(&encoded, "");
        buffer_add_base64(&encoded, json_is_string(text) ? json_string_value(text) : "");
        if (!dig(copy, "data"))
            json_object_set_new(copy, "data", json_object());
        json_object_set_new(dig(copy, "data"), key, json_string(encoded.bytes));
        buffer_free(&encoded);
    }
    json_object_del(copy, "stringData");
    if (*namespace)
        json_object_set_new(dig(copy, "metadata"), "namespace", json_of_text(namespace));
    return copy;
}

static bool differ(const json_t *before, const json_t *after)
{
    if (!before || !after)
        return before != after;
    json_t *fields = changed_fields(before, after), *field;
    bool any = false;
    /* The server fills in a Secret's type, which can never change. */
    EACH_ITEM (field, fields)
        any |= !same_text(json_string_value(field), "type");
    json_decref(fields);
    return any;
}

/* `file` is NULL if the edit removes the object. Gives NULL if nothing changes. */
static json_t *change_of(const LiveStore *source, Identity name, const json_t *file,
                         const json_t *base)
{
    json_t *live = live_get(source, name, &(Failure){0});
    json_t *edited = as_sent(file, name.namespace), *earlier = as_sent(base, name.namespace);
    json_t *after = edited ? overlay_edit(&(Overlay){edited, live, earlier}) : NULL;
    /* Few may read a Secret, and few exports hold one, so its absence shows nothing. */
    bool is_unread = !live && same_text(name.kind, "Secret");
    json_t *change = NULL;
    if (is_unread ? differ(earlier, edited) : differ(live, after))
        change = json_pack("{sosO*sO*sO*}", "label", json_sprintf("%s %s", name.kind, name.name),
                           "before", live, "after", after, "isUnread",
                           is_unread && !base ? json_true() : NULL);
    json_decref(after);
    json_decref(earlier);
    json_decref(edited);
    json_decref(live);
    return change;
}

json_t *changed_inputs(const LiveStore *source, const json_t *resource, const json_t *files,
                       const json_t *base)
{
    const Inventory *inventory = &source->cluster.inventory;
    const Operator *operator_ =
        catalog_find(inventory->catalog, name_of(resource).api_version, name_of(resource).kind);
    json_t *needs = operator_ ? needs_of_resource(inventory, operator_, resource, NULL) : NULL;
    json_t *changes = json_array(), *all = json_copy((json_t *)files);
    json_array_extend(all, (json_t *)base);
    const json_t *object;
    EACH_ITEM (object, all) {
        Identity name = name_of(object);
        if (!(name.namespace = where_named(resource, needs, name)))
            continue;
        const json_t *file = twin_of(files, name);
        /* Pods mount a claim whatever its settings are, so only its removal matters. */
        if (!file || (object_index < json_array_size(files) &&
                      !same_text(name.kind, "PersistentVolumeClaim")))
            json_array_append_new(changes, change_of(source, name, file, twin_of(base, name)));
    }
    json_decref(all);
    json_decref(needs);
    return changes;
}

void add_deleted_claims(FoundEffects *effects, const json_t *live, const json_t *files,
                        const json_t *base)
{
    const json_t *object;
    EACH_ITEM (object, live ? base : NULL) {
        Identity name = name_of(object);
        if (!same_text(name.kind, "PersistentVolumeClaim") ||
            !(name.namespace = where_named(live, NULL, name)) || twin_of(files, name))
            continue;
        add_effect(effects, EFFECT_DELETES_CLAIM, "",
                   "the claim %s, which it names, is deleted with its data", name.name);
    }
}

void stage_inputs(LiveStore *source, const json_t *inputs, const char *side)
{
    Store *store = source->cluster.inventory.store;
    const json_t *input;
    EACH_ITEM (input, inputs) {
        const json_t *other = dig(input, same_text(side, "after") ? "before" : "after");
        const Stored *stored = other ? store_find(store, name_of(other)) : NULL;
        if (dig(input, side))
            store_json(store, dig(input, side));
        else if (stored)
            store_remove(store, stored);
    }
}
