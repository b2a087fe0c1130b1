/* Finds the inputs that a resource does not name, from what the operator looked for in a run. */
#include "recording/recorder.h"

#include "recording/objects.h"
#include "sandbox/reads.h"

typedef struct {
    const Recorder *recorder;
    LiveStore *live;
    RecordedResource *recorded;
    json_t *shared; /* Its keys are the kinds that this round has added to at cluster scope. */
} Search;

/* It knows the forms KEY and KEY=VALUE. A selector with any other matches nothing. */
static bool matches_selector(const json_t *object, const char *selector)
{
    char *copy = xstrdup(selector), *rest = NULL;
    bool matches = true;
    for (char *term = strtok_r(copy, ",", &rest); term; term = strtok_r(NULL, ",", &rest)) {
        char *sign = strchr(term, '=');
        if (sign)
            *sign = '\0';
        const char *value =
            json_string_value(json_object_get(json_at(object, "metadata.labels"), term));
        matches &= value && (!sign || equal(value, sign + 1 + (sign[1] == '=')));
    }
    free(copy);
    return matches;
}

static json_t *objects_for(const Search *search, const json_t *read)
{
    const char *api_version = text_at(read, "apiVersion"), *kind = text_at(read, "kind");
    const char *namespace = name_of(search->recorded->resource).namespace;
    if (equal(kind, "ConfigMap"))
        live_keep_config_maps(search->live);
    live_read(search->live, api_version, kind, 0);
    json_t *objects = json_array();
    Matches all = {0};
    store_select(search->live->cluster.inventory.store, (ObjectName){api_version, kind}, &all);
    for (size_t i = 0; i < all.count; i++) {
        ObjectName name = stored_name(all.items[i]);
        if ((*name.namespace && !equal(name.namespace, namespace)) ||
            (*text_at(read, "name") && !equal(name.name, text_at(read, "name"))))
            continue;
        json_t *object = live_find(search->live, name);
        if (object && matches_selector(object, text_at(read, "selector")))
            json_array_append(objects, object);
        json_decref(object);
    }
    free(all.items);
    return objects;
}

static void forget_result(RecordedResource *recorded)
{
    json_decref(recorded->recording);
    json_decref(recorded->masked);
    free(recorded->reason);
    free(recorded->log);
    recorded->recording = recorded->masked = NULL;
    recorded->reason = recorded->log = NULL;
    recorded->verdict = VERDICT_NONE;
}

/* Kinds of the resource's own group are left out, since the operator would set to work on them. */
static bool is_foreign_custom_kind(const Search *search, const json_t *read)
{
    return crd_for(search->recorder->crds, read) &&
           !same_group(text_at(read, "apiVersion"),
                       name_of(search->recorded->resource).api_version);
}

static bool share_for(const Search *search, const json_t *read)
{
    const char *kind = text_at(read, "kind"), *name = text_at(read, "name");
    json_t *objects = objects_for(search, read), *object;
    EACH_ITEM (object, objects)
        if (sandbox_share(search->recorder->sandbox, object))
            json_object_set(search->shared, kind, json_true());
    const Cluster *cluster = &search->live->cluster;
    if (*name && !json_array_size(objects) &&
        (!cluster->inventory.complete || cluster_is_unreadable(cluster, kind))) {
        forget_result(search->recorded);
        leave_unrecorded(search->recorded, VERDICT_UNCHECKED,
                         "the operator reads the %s %s, which could not be read for the sandbox",
                         kind, name);
    }
    json_decref(objects);
    return json_object_get(search->shared, kind) != NULL;
}

/* What has an owner, or is made by a fresh run, is the operator's work and not its input. */
static bool add_inputs_for(const Search *search, const json_t *read)
{
    RecordedResource *recorded = search->recorded;
    json_t *objects = objects_for(search, read), *object;
    size_t before = json_array_size(recorded->inputs);
    EACH_ITEM (object, objects) {
        Identity identity = identity_of(object);
        if (!json_array_size(json_at(object, "metadata.ownerReferences")) &&
            !equal(identity.kind, name_of(recorded->resource).kind) &&
            !find_named(recorded->inputs, identity) && !find_named(recorded->made, identity))
            json_array_append_new(recorded->inputs, copy_as_input(object));
    }
    json_decref(objects);
    return json_array_size(recorded->inputs) > before;
}

static bool add_for(const Search *search, const json_t *read)
{
    if (!json_is_true(json_at(read, "namespaced")))
        return is_foreign_custom_kind(search, read) && share_for(search, read);
    const char *namespace = text_at(read, "namespace");
    if (*namespace && !equal(namespace, name_of(search->recorded->resource).namespace))
        return false;
    bool is_input_kind = crd_for(search->recorder->crds, read) ||
                         (equal(text_at(read, "apiVersion"), "v1") &&
                          is_one_of(text_at(read, "kind"), CORE_INPUT_KINDS));
    return is_input_kind && (*text_at(read, "name") || *text_at(read, "selector")) &&
           add_inputs_for(search, read);
}

bool add_sought_inputs(const Recorder *recorder, LiveStore *live, RecordedResources selected)
{
    json_t *shared = json_object(), *read;
    bool has_any = false;
    for (size_t i = 0; i < selected.count; i++) {
        Search search = {recorder, live, &selected.items[i], shared};
        bool has_more = false;
        EACH_ITEM (read, search.recorded->reads)
            has_more |= add_for(&search, read);
        json_array_clear(search.recorded->reads);
        if (has_more)
            forget_result(search.recorded);
        has_any |= has_more;
    }
    json_decref(shared);
    return has_any;
}
