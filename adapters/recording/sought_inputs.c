/* Finds the inputs that a resource does not name, from what the operator looked for in a run. */
#include "recording/recorder.h"

#include "base/selector.h"
#include "catalog/recordings.h"
#include "compare/operator.h"
#include "recording/objects.h"

typedef struct {
    const Recorder *recorder;
    LiveStore *live;
    RecordedResource *recorded;
    Traces traces;
    Sought how;
    json_t *descendants; /* The live objects of the resource. */
} Search;

static bool is_mentioned_in(const json_t *part, const char *name)
{
    const char *key;
    json_t *child;
    json_object_foreach ((json_t *)part, key, child)
        if (is_mentioned_in(child, name))
            return true;
    EACH_ITEM (child, part)
        if (is_mentioned_in(child, name))
            return true;
    return same_text(json_string_value(part), name);
}

/* ---- Which objects are inputs ---- */

static bool is_custom(const Search *search, const json_t *object)
{
    return crd_for(search->recorder->crds, object) != NULL;
}

static bool is_of_own_group(const Search *search, const char *api_version)
{
    return same_group(api_version, name_of(search->recorded->resource).api_version);
}

static bool holds_settings_or_facts(const Search *search, const json_t *read)
{
    static const char *const of_cluster[] = {"Namespace",    "Node",          "StorageClass",
                                             "IngressClass", "PriorityClass", NULL};
    const char *kind = text_at(read, "kind");
    if (is_custom(search, read))
        return !same_text(kind, name_of(search->recorded->resource).kind) ||
               !is_of_own_group(search, text_at(read, "apiVersion"));
    if (search->how != SOUGHT_BY_REQUEST && same_text(kind, "PersistentVolumeClaim"))
        return false;
    return is_one_of(kind, of_cluster) || is_one_of(kind, CORE_INPUT_KINDS);
}

/* The others come and go by themselves, or would change how the sandbox's server behaves. */
static bool is_lasting_kind(const char *kind)
{
    static const char *const others[] = {
        "Pod",        "Job",       "ReplicaSet",    "Event",
        "Lease",      "Endpoints", "EndpointSlice", "CustomResourceDefinition",
        "APIService", NULL};
    return !is_one_of(kind, others) && !strstr(kind, "Webhook") && !strstr(kind, "AdmissionPolicy");
}

static bool is_other_namespace(const RecordedResource *recorded, const char *namespace)
{
    const char *own = name_of(recorded->resource).namespace;
    return *own && *namespace && !same_text(namespace, own);
}

/*
 * An operator may also go by whether some other object is there, such as a Deployment. It lists
 * such kinds to watch its own objects too, so only a list that is aimed at something counts.
 */
static bool is_input_kind(const Search *search, const json_t *read)
{
    static const char *const facts[] = {"ClusterRole", "RuntimeClass", "CSIDriver", NULL};
    const char *kind = text_at(read, "kind"), *name = text_at(read, "name");
    bool is_aimed = *name || *text_at(read, "selector") || is_one_of(kind, facts) ||
                    is_other_namespace(search->recorded, text_at(read, "namespace"));
    return holds_settings_or_facts(search, read) ||
           (is_aimed && !is_custom(search, read) && is_lasting_kind(kind) &&
            !(*name && same_text(name, name_of(search->recorder->deployment).name)));
}

/* Before any run, only the field managers tell an object that the operator made without an owner.
 */
static bool may_be_written_by_operator(const Search *search, const json_t *object)
{
    const json_t *entries = dig(object, "metadata.managedFields"), *entry, *owned;
    bool knows_operator = false;
    EACH_ITEM (owned, search->descendants) {
        const json_t *manager = dig(entry_that_set_owner(owned), "manager");
        knows_operator |= manager != NULL;
        EACH_ITEM (entry, entries)
            if (json_equal(manager, dig(entry, "manager")))
                return true;
    }
    return !knows_operator || !json_array_size(entries);
}

/* What another of the operator's resources owns is an input only if it is asked for by its name. */
static bool is_operators_work(const Search *search, const json_t *read, const json_t *object)
{
    const json_t *owner;
    EACH_ITEM (owner, dig(object, "metadata.ownerReferences"))
        if (is_of_own_group(search, text_at(owner, "apiVersion")) &&
            (!*text_at(read, "name") ||
             same_text(text_at(owner, "kind"), name_of(search->recorded->resource).kind) ||
             find_named(search->traces.derived, name_in(owner))))
            return true;
    return (search->how == SOUGHT_AT_START && may_be_written_by_operator(search, object)) ||
           find_matching(search->traces.derived, identity_of(object)) ||
           find_matching(search->descendants, identity_of(object));
}

/* Nearly every namespace has some of these, and each would cost one more run. */
static bool is_clutter(const Search *search, const json_t *object)
{
    Identity name = name_of(object);
    const json_t *made, *annotations = dig(object, "metadata.annotations");
    EACH_ITEM (made, search->traces.derived)
        if (same_text(name.kind, "Secret") &&
            same_text(text_at(made, "spec.secretName"), name.name))
            return true;
    if (same_text(name.kind, "Namespace"))
        return !same_text(name.name, name_of(search->recorded->resource).namespace);
    if (is_custom(search, object)) {
        /* One of the operator's own kinds that owns something is a resource, and not a setting. */
        json_t *owned =
            is_of_own_group(search, name.api_version) ? live_owned_by(search->live, object) : NULL;
        bool is_resource = json_array_size(owned) > 0;
        json_decref(owned);
        return is_resource;
    }
    bool is_elsewhere = is_other_namespace(search->recorded, name.namespace);
    return is_one_of(name.name,
                     (const char *[]){"kube-root-ca.crt", "default", "kubernetes", NULL}) ||
           same_text(text_at(object, "metadata.labels.owner"), "helm") ||
           json_object_get(dig(object, "metadata.labels"), "kubernetes.io/bootstrapping") ||
           json_object_get(annotations, "kubernetes.io/service-account.name") ||
           (is_elsewhere &&
            (starts_with(name.kind, "Service") ||
             is_mentioned_in(dig(search->recorder->deployment, "spec.template.spec.volumes"),
                             name.name)));
}

static bool add_input(const Search *search, const json_t *read, const json_t *object)
{
    RecordedResource *recorded = search->recorded;
    const char *own = name_of(recorded->resource).namespace, *its = name_of(object).namespace;
    bool is_inside = json_is_true(dig(read, "namespaced")) && (!*its || same_text(its, own));
    json_t *inputs = is_inside ? recorded->inputs : recorded->outside;
    if (find_matching(inputs, identity_of(object)) || is_operators_work(search, read, object) ||
        (search->how != SOUGHT_BY_REQUEST && is_clutter(search, object)))
        return false;
    json_t *copy = copy_as_input(object);
    if (search->how != SOUGHT_BY_REQUEST)
        json_array_append(recorded->cached, copy);
    return json_array_append_new(inputs, copy) == 0;
}

/* ---- What cannot be had ---- */

static bool is_commonly_owned(const char *kind)
{
    const Identity *each = COMMONLY_OWNED;
    while (each->kind && !same_text(each->kind, kind))
        each++;
    return each->kind != NULL;
}

static bool is_settings_kind(const char *kind)
{
    return same_text(kind, "ConfigMap") || same_text(kind, "Secret");
}

/* Whether a name, or a selector, has the resource's name as a whole part. */
static bool is_named_after(const char *name, const char *resource)
{
    static const char separators[] = "-.:=,() ";
    for (const char *at = name; *resource && (at = strstr(at, resource)); at++) {
        const char *rest = at + strlen(resource);
        if ((at == name || strchr(separators, at[-1])) && (!*rest || strchr(separators, *rest)))
            return true;
    }
    return false;
}

/*
 * An operator also looks for its own objects, to change or delete them. Those are named after the
 * resource, or have the labels of others that it makes.
 */
static bool may_matter(const Search *search, const json_t *read)
{
    const char *kind = text_at(read, "kind"), *selector = text_at(read, "selector");
    const char *name = text_at(read, "name");
    const json_t *made;
    bool may_be_own = !is_settings_kind(kind) &&
                      (is_commonly_owned(kind) || !holds_settings_or_facts(search, read));
    if (*name)
        return !may_be_own || !is_named_after(name, name_of(search->recorded->resource).name);
    if (may_be_own && !*selector)
        return false;
    EACH_ITEM (made, search->traces.derived)
        if (*selector ? matches_selector(made, selector) : same_text(name_of(made).kind, kind))
            return false;
    if (*selector)
        return !may_be_own || !is_named_after(selector, name_of(search->recorded->resource).name);
    return is_custom(search, read) ? !is_of_own_group(search, text_at(read, "apiVersion"))
                                   : search->live->is_cluster && same_text(kind, "ConfigMap");
}

/* An operator that has real secrets may take a name from them. */
static void note_unread(RecordedResource *recorded, const char *kind, const char *name)
{
    json_t *words = *name && !json_array_size(recorded->secrets)
                        ? json_sprintf("the %s %s", kind, name)
                        : json_sprintf("some %s", kind);
    if (!has_item(recorded->unread, words))
        json_array_append(recorded->unread, words);
    json_decref(words);
}

/* ---- Searching ---- */

/* A kept recording is outdated when this search finds something else. */
static void note_sought(RecordedResource *recorded, Target target, const json_t *objects)
{
    json_t *names = json_array(), *object;
    EACH_ITEM (object, objects)
        json_array_append(names, dig(object, "metadata.name"));
    json_array_append_new(
        recorded->sought,
        json_pack("{ssssssssso}", "apiVersion", target.api_version, "kind", target.kind,
                  "namespace", target.namespace, *target.name ? "name" : "selector",
                  *target.name ? target.name : target.label_selector, "found", names));
}

/*
 * Of all that the operator lists elsewhere, it surely needs what it lists in one namespace alone,
 * and the settings in a namespace that it was told of.
 */
static bool may_matter_elsewhere(const Search *search, const json_t *read, const char *namespace)
{
    if (same_text(namespace, namespace_of_operator(search->recorder)))
        return false;
    json_t *told = namespaces_in_settings(&search->recorder->options, true);
    bool is_told = has_text_item(told, namespace) && is_settings_kind(text_at(read, "kind"));
    json_decref(told);
    return is_told || is_other_namespace(search->recorded, text_at(read, "namespace"));
}

static bool add_for(const Search *search, const json_t *read, const char *namespace)
{
    Target target = {text_at(read, "apiVersion"), text_at(read, "kind"),    NULL, namespace,
                     text_at(read, "name"),       text_at(read, "selector")};
    bool is_whole, has_new = false;
    json_t *objects = live_matching(search->live, target, &is_whole), *object;
    EACH_ITEM (object, objects)
        has_new |= add_input(search, read, object);
    bool is_elsewhere_in_cache =
        search->how != SOUGHT_BY_REQUEST && *namespace &&
        !same_text(namespace, name_of(search->recorded->resource).namespace);
    if (!is_whole && !json_array_size(objects) &&
        (is_elsewhere_in_cache ? may_matter_elsewhere(search, read, namespace)
                               : may_matter(search, read)))
        note_unread(search->recorded, target.kind, target.name);
    if (search->how == SOUGHT_BY_REQUEST && may_matter(search, read))
        note_sought(search->recorded, target, objects);
    json_decref(objects);
    return has_new;
}

bool add_sought_inputs(const Recorder *recorder, LiveStore *live, RecordedResource *recorded,
                       Traces traces, Sought how)
{
    Search search = {recorder, live, recorded,
                     traces,   how,  live_descendants_of(live, recorded->resource)};
    if (how == SOUGHT_AT_START)
        search.traces.derived = search.descendants;
    json_t *namespaces = likely_namespaces(recorder, recorded->resource, search.traces.derived),
           *read, *namespace;
    bool has_new = false;
    /* The first search of a run finds anew what is lacking, since the operator may make it now. */
    if (how == SOUGHT_BY_REQUEST) {
        json_array_clear(recorded->unread);
        json_array_clear(recorded->sought);
    }
    EACH_ITEM (read, traces.reads) {
        bool is_of_whole_kind = !*text_at(read, "name") && !*text_at(read, "selector");
        if (is_of_whole_kind != (how != SOUGHT_BY_REQUEST) || !is_input_kind(&search, read))
            continue;
        if (is_of_whole_kind && json_is_true(dig(read, "namespaced")) &&
            !*text_at(read, "namespace"))
            EACH_ITEM (namespace, namespaces)
                has_new |= add_for(&search, read, json_string_value(namespace));
        else
            has_new |= add_for(&search, read, text_at(read, "namespace"));
    }
    json_decref(namespaces);
    json_decref(search.descendants);
    return has_new;
}

static bool add_shared_input(LiveStore *live, RecordedResource *recorded, Identity made)
{
    Identity resource = name_of(recorded->resource);
    bool is_whole;
    json_t *objects = live_matching(
        live, (Target){made.api_version, made.kind, NULL, made.namespace, made.name, ""},
        &is_whole);
    json_t *copy = json_array_size(objects) ? copy_as_input(json_array_get(objects, 0)) : NULL;
    json_decref(objects);
    if (!copy && !is_whole && !is_named_after(made.name, resource.name) &&
        !is_named_after(made.name, resource.namespace))
        note_unread(recorded, made.kind, made.name);
    json_array_append(recorded->shared, copy);
    return json_array_append_new(recorded->outside, copy) == 0;
}

bool add_shared_inputs(LiveStore *live, RecordedResource *recorded, const json_t *derived)
{
    const char *own = name_of(recorded->resource).namespace;
    const json_t *made;
    bool has_new = false;
    EACH_ITEM (made, *own ? derived : NULL) {
        Identity name = name_of(made);
        if (!same_text(name.namespace, own) && is_lasting_kind(name.kind) &&
            !is_one_of(name.kind, (const char *[]){"Secret", "Namespace", NULL}))
            has_new |= add_shared_input(live, recorded, name);
    }
    return has_new;
}

void read_secrets_of(const LiveStore *live, RecordedResource *recorded)
{
    json_t *all = json_copy(recorded->inputs), *input;
    json_array_extend(all, recorded->outside);
    EACH_ITEM (input, all) {
        if (!same_text(name_of(input).kind, "Secret") ||
            find_matching(recorded->secrets, identity_of(input)))
            continue;
        json_t *secret = live_get(live, name_of(input), &(Failure){0});
        if (secret)
            json_array_append_new(recorded->secrets, secret);
        else
            note_unread(recorded, "data of the Secret", name_of(input).name);
    }
    json_decref(all);
}
