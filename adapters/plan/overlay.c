/* Finds how an object was last applied, and applies an edited file to it in the same way. */
#include "plan/internal.h"

#include "compare/operator.h"

#define CLIENT_SIDE_MANAGER "kubectl-client-side-apply"

/* ---- Client-side apply ---- */

/*
 * For a custom resource kubectl sends a merge patch. So a list is replaced whole, and a map that
 * has left the file goes with all that others have put in it.
 */
static json_t *apply_client_side(const json_t *edited, const json_t *live, const json_t *last)
{
    if (!json_is_object(edited))
        return json_deep_copy(edited);
    json_t *map = json_is_object(live) ? json_deep_copy(live) : json_object();
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, last)
        if (!json_object_get(edited, key))
            json_object_del(map, key);
    EACH_FIELD (key, part, edited) {
        const json_t *earlier = json_object_get(last, key);
        if (!json_is_null(part))
            json_object_set_new(map, key,
                                apply_client_side(part, json_object_get(live, key), earlier));
        else if (!json_is_null(earlier))
            json_object_del(map, key);
    }
    return map;
}

static json_t *last_applied(const json_t *live)
{
    const json_t *text = json_object_get(dig(live, "metadata.annotations"), LAST_APPLIED);
    return json_is_string(text) ? json_loads(json_string_value(text), 0, NULL) : NULL;
}

/* ---- Who applies the file ---- */

/* Helm 3 sends updates, but it too removes the fields that it has stopped setting. */
static bool is_apply(const json_t *entry)
{
    return !dig(entry, "subresource") && (same_text(text_at(entry, "operation"), "Apply") ||
                                          same_text(text_at(entry, "manager"), "helm"));
}

static bool is_client_side_apply(const json_t *entry)
{
    return !is_apply(entry) &&
           json_object_get(dig(entry, "fieldsV1.f:metadata.f:annotations"), "f:" LAST_APPLIED);
}

/* How many of the file's fields a writer has set. Its keys start with `prefix`. */
static size_t shared_fields(const json_t *edited, const json_t *written, const char *prefix)
{
    size_t count = 0;
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, edited) {
        char *name = xprintf("%s%s", prefix, key);
        const json_t *below = json_object_get(written, name);
        count += below ? 1 + shared_fields(part, below, prefix) : 0;
        free(name);
    }
    return count;
}

typedef struct {
    const char *manager; /* NULL for client-side apply. */
    const char *time;
    size_t shared;
} Applier;

/* A writer that applies only a few of the file's fields is not the one that applies the file. */
static bool is_likelier(Applier one, Applier other)
{
    if (one.shared > 2 * other.shared || other.shared > 2 * one.shared)
        return one.shared > other.shared;
    int order = strcmp(one.time, other.time);
    return order ? order > 0 : one.shared > other.shared;
}

/* The manager that applies the file on the server's side, or NULL if it is applied by a client. */
static const char *server_side_manager(const Overlay *overlay, const json_t *last)
{
    if (overlay->field_manager)
        return same_text(overlay->field_manager, CLIENT_SIDE_MANAGER) ? NULL
                                                                      : overlay->field_manager;
    const json_t *entries = dig(overlay->live, "metadata.managedFields"), *entry;
    const json_t *spec = dig(overlay->edited, "spec");
    Applier best = {NULL, "", shared_fields(spec, dig(last, "spec"), "")};
    EACH_ITEM (entry, entries)
        if (is_client_side_apply(entry))
            best.time = text_at(entry, "time");
    bool is_found = last != NULL;
    EACH_ITEM (entry, entries) {
        Applier one = {text_at(entry, "manager"), text_at(entry, "time"),
                       shared_fields(spec, dig(entry, "fieldsV1.f:spec"), "f:")};
        if (!is_apply(entry) || is_operator_of(overlay->live, overlay->owned, one.manager))
            continue;
        best = !is_found || is_likelier(one, best) ? one : best;
        is_found = true;
    }
    return best.manager;
}

/* When kubectl turns to server-side apply, it takes over what it had applied as a client. */
static bool is_own_entry(const json_t *entry, const char *manager)
{
    return (is_apply(entry) && same_text(text_at(entry, "manager"), manager)) ||
           (same_text(manager, "kubectl") && is_client_side_apply(entry));
}

static json_t *apply_as(const Overlay *overlay, const char *manager)
{
    json_t *own = json_array(), *others = json_array();
    const json_t *entries = dig(overlay->live, "metadata.managedFields"), *entry;
    bool can_conflict = overlay->effects != NULL;
    EACH_ITEM (entry, entries) {
        bool is_own = is_own_entry(entry, manager);
        json_array_append(is_own ? own : others, dig(entry, "fieldsV1"));
        /* Helm 3 sends updates, which take a field from its manager without asking. */
        can_conflict &=
            !is_own || !is_apply(entry) || same_text(text_at(entry, "operation"), "Apply");
    }
    EACH_ITEM (entry, can_conflict ? entries : NULL)
        if (!is_own_entry(entry, manager))
            add_conflicts(overlay, own, entry);
    json_t *applied = apply_server_side(overlay, own, others);
    json_decref(others);
    json_decref(own);
    return applied;
}

static json_t *applied(const Overlay *overlay)
{
    /* A file that was exported from the server had every field, so what it lacks was taken out. */
    if (dig(overlay->edited, "metadata.uid") && !overlay->field_manager)
        return json_deep_copy(overlay->edited);
    json_t *last = last_applied(overlay->live);
    const char *manager = server_side_manager(overlay, last);
    /* If nothing records who wrote what, any field that the file lacks may have been taken out. */
    if (!last && !overlay->base && !dig(overlay->live, "metadata.managedFields"))
        last = json_deep_copy(overlay->live);
    json_t *result =
        manager ? apply_as(overlay, manager)
                : apply_client_side(overlay->edited, overlay->live, last ? last : overlay->base);
    json_decref(last);
    return result;
}

static void copy_member(json_t *to, const json_t *from, const char *key)
{
    json_object_del(to, key);
    json_object_set_new(to, key, json_deep_copy(field_of(from, key)));
}

json_t *overlay_edit(const Overlay *overlay)
{
    const json_t *live = overlay->live;
    if (!live)
        return json_deep_copy(overlay->edited);
    json_t *result = applied(overlay), *metadata = json_deep_copy(dig(live, "metadata"));
    copy_member(metadata, dig(result, "metadata"), "labels");
    copy_member(metadata, dig(result, "metadata"), "annotations");
    json_object_set_new(result, "metadata", metadata);
    copy_member(result, live, "apiVersion");
    copy_member(result, live, "status");
    if (!dig(result, "spec") && dig(live, "spec"))
        json_object_set_new(result, "spec", json_object());
    return result;
}
