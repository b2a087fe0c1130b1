/* Reads the files of an edit, and pairs each resource that it touches with the live one. */
#include "plan/internal.h"

#include "inventory/files.h"
#include "recording/objects.h"
#include "support/spelling.h"
#include "support/terminal.h"

/* The parsed objects of some files. */
typedef struct {
    json_t *resources;
    Matches origins; /* Of the resources, in the same order. */
    json_t *others;
} Contents;

typedef struct {
    LiveStore *source;
    const Recorder *recorder; /* These two may be NULL. */
    const char *field_manager;
    json_t *kinds; /* Those of the resources, as {"apiVersion", "kind"}. */
    json_t *crds;
    Contents files, base;
    json_t *seen; /* The resources that have been dealt with, as the keys of a map. */
    ResourceEdits edits;
} Reading;

/* ---- Sorting the files' objects ---- */

/* Another group's kind of the same name is someone else's. */
static bool is_resource(const Reading *reading, const Stored *object)
{
    const json_t *kind;
    EACH_ITEM (kind, reading->kinds)
        if (same_text(text_at(kind, "kind"), object->kind) &&
            same_group(text_at(kind, "apiVersion"), object->api_version))
            return true;
    return false;
}

static void check_kind(const Reading *reading, const Stored *object)
{
    const Catalog *catalog = reading->source->cluster.inventory.catalog;
    Results *results = reading->source->cluster.results;
    size_t errors = json_array_size(results->errors);
    check_for_typo(catalog, object, results);
    const json_t *kind;
    EACH_ITEM (kind, json_array_size(results->errors) == errors ? reading->kinds : NULL)
        if (same_group(text_at(kind, "apiVersion"), object->api_version) &&
            is_typo_of(object->kind, text_at(kind, "kind")))
            results_add_error(results, "%s:%d: %s has no kind %s; did you mean %s?", object->file,
                              object->position.line, object->api_version, object->kind,
                              text_at(kind, "kind"));
}

static void add_crds_in(json_t *crds, const Store *store)
{
    Matches found = {0};
    store_select(store, (Identity){"apiextensions.k8s.io/v1", "CustomResourceDefinition"}, &found);
    for (size_t i = 0; i < found.count; i++)
        json_array_append_new(crds, store_parse(found.items[i], false, &(Failure){0}));
    free(found.items);
}

static const json_t *find_crd(const Reading *reading, const json_t *resource)
{
    const LiveStore *source = reading->source;
    Target kind = {name_of(resource).api_version, name_of(resource).kind};
    Failure ignored;
    if (!crd_for(reading->crds, resource) && source->is_cluster &&
        cluster_resolve(&source->cluster, &kind, &ignored) == KIND_SERVED) {
        char *name =
            xprintf("%s.%.*s", kind.plural, (int)strcspn(kind.api_version, "/"), kind.api_version);
        Identity crd = {"apiextensions.k8s.io/v1", "CustomResourceDefinition", "", name};
        json_array_append_new(reading->crds, live_get(source, crd, &ignored));
        free(name);
    }
    return crd_for(reading->crds, resource);
}

/* A file from git often names no namespace. Among files, that of the live resource will do. */
static void set_namespace(const LiveStore *source, json_t *resource)
{
    Identity name = name_of(resource);
    const Operator *operator_ =
        catalog_find(source->cluster.inventory.catalog, name.api_version, name.kind);
    const char *namespace = source->cluster.selection.namespace;
    if (*name.namespace || (operator_ && *operator_->objects_in))
        return;
    Matches found = {0};
    name.namespace = NULL;
    store_select(source->cluster.inventory.store, name, &found);
    const char *usual =
        found.count == 1 && *found.items[0]->namespace ? found.items[0]->namespace : "default";
    json_object_set_new(dig(resource, "metadata"), "namespace",
                        json_of_text(namespace ? namespace : usual));
    free(found.items);
}

static Contents contents_of(const Reading *reading, const Store *store, bool checks_kinds)
{
    Contents contents = {json_array(), {0}, json_array()};
    Matches all = {0};
    store_select(store, (Identity){0}, &all);
    for (size_t i = 0; i < all.count; i++) {
        Failure failure;
        json_t *object = store_parse(all.items[i], false, &failure);
        if (!object) {
            results_add_error(reading->source->cluster.results, "%s", failure.message);
        } else if (is_resource(reading, all.items[i])) {
            set_namespace(reading->source, object);
            live_add_namespace(reading->source, name_of(object).namespace);
            json_array_append_new(contents.resources, object);
            *APPEND(contents.origins.items, contents.origins.count) = all.items[i];
        } else {
            if (checks_kinds)
                check_kind(reading, all.items[i]);
            if (same_text(all.items[i]->kind, "Deployment"))
                set_namespace(reading->source, object);
            json_array_append_new(contents.others, object);
        }
    }
    free(all.items);
    return contents;
}

static void contents_free(Contents *contents)
{
    json_decref(contents->resources);
    json_decref(contents->others);
    free(contents->origins.items);
}

/* Tells whether any of the objects may bear on a resource that is not in the files. */
static bool add_namespaces_of_inputs(LiveStore *source, const json_t *objects)
{
    const char *usual = source->cluster.selection.namespace;
    bool any = false;
    const json_t *object;
    EACH_ITEM (object, objects) {
        bool is_namespace = same_text(name_of(object).kind, "Namespace");
        if (is_namespace)
            live_add_namespace(source, name_of(object).name);
        any |= is_namespace || same_text(name_of(object).kind, "CustomResourceDefinition");
        if (!is_input_kind(name_of(object).kind))
            continue;
        any = true;
        if (!*name_of(object).namespace && usual)
            json_object_set_new(dig(object, "metadata"), "namespace", json_of_text(usual));
        live_add_namespace(source, name_of(object).namespace);
    }
    return any;
}

/* ---- The edits ---- */

/* Tells whether the resource is met for the first time. */
static bool mark_seen(const Reading *reading, const json_t *resource)
{
    Identity name = name_of(resource);
    char *key = result_key("", name.kind, name.namespace, name.name);
    bool is_first = !json_object_get(reading->seen, key);
    json_object_set_new(reading->seen, key, json_true());
    free(key);
    return is_first;
}

static const json_t *find_in(const json_t *objects, Identity name)
{
    const json_t *each;
    EACH_ITEM (each, objects)
        if (same_text(name_of(each).name, name.name) && same_text(name_of(each).kind, name.kind) &&
            same_text(name_of(each).namespace, name.namespace))
            return each;
    return NULL;
}

static json_t *find_live(LiveStore *source, const json_t *resource)
{
    Identity name = name_of(resource);
    live_read(source, name.api_version, name.kind, READ_REQUIRED);
    json_t *live = live_find(source, name);
    if (live && *name.namespace)
        json_object_set(dig(live, "metadata"), "namespace", dig(resource, "metadata.namespace"));
    return live;
}

static json_t *stored_after_edit(const Reading *reading, const json_t *edited, const Stored *origin,
                                 const json_t *live, FoundEffects *effects)
{
    LiveStore *source = reading->source;
    Identity name = name_of(edited);
    live_read(source, "apps/v1", "Deployment", 0);
    const json_t *crd = find_crd(reading, edited);
    json_t *owned = live_owned_by(source, edited);
    json_t *overlaid =
        overlay_edit(&(Overlay){edited, live, find_in(reading->base.resources, name), owned,
                                schema_for(crd, edited), reading->field_manager, effects});
    const Operator *operator_ =
        catalog_find(source->cluster.inventory.catalog, name.api_version, name.kind);
    json_t *stored = resource_as_stored(
        &(EditCheck){edited, origin, overlaid, live, crd, operator_, source->cluster.results});
    json_decref(overlaid);
    json_decref(owned);
    return stored;
}

static json_t *inputs_of(const Reading *reading, const json_t *resource)
{
    return changed_inputs(reading->source, resource, reading->files.others, reading->base.others);
}

static void add_edit(Reading *reading, ResourceEdit edit)
{
    add_deleted_claims(&edit.effects, edit.live, reading->files.others, reading->base.others);
    *APPEND(reading->edits.items, reading->edits.count) = edit;
}

static void add_edited(Reading *reading, const json_t *edited, const Stored *origin)
{
    LiveStore *source = reading->source;
    if (!mark_seen(reading, edited)) {
        results_add_error(source->cluster.results, "%s %s is edited twice", origin->kind,
                          origin->name);
        return;
    }
    json_t *live = find_live(source, edited);
    FoundEffects effects = {0};
    json_t *stored = cluster_is_unreadable(&source->cluster, origin->kind)
                         ? NULL
                         : stored_after_edit(reading, edited, origin, live, &effects);
    if (stored)
        add_edit(reading, (ResourceEdit){stored, json_incref(live), changed_fields(live, stored),
                                         inputs_of(reading, stored), effects});
    else
        pool_release(&effects.pool);
    json_decref(live);
}

/* The cluster deletes a resource with its Namespace, and with its CRD. */
static bool goes_with_another(const Reading *reading, const json_t *resource)
{
    const char *namespace = name_of(resource).namespace;
    const json_t *before = reading->base.others, *after = reading->files.others;
    return (find_named(before, (Identity){.kind = "Namespace", .name = namespace}) &&
            !find_named(after, (Identity){.kind = "Namespace", .name = namespace})) ||
           (crd_for(before, resource) && !crd_for(after, resource));
}

static void add_removed(Reading *reading, const json_t *resource)
{
    json_t *live = mark_seen(reading, resource) ? find_live(reading->source, resource) : NULL;
    if (live)
        add_edit(reading, (ResourceEdit){json_incref(live), live, json_array(), json_array(),
                                         .is_removed = true});
}

/* A resource that is not in the files is part of the edit if it names an object that is. */
static void add_users_of_inputs(Reading *reading, const json_t *kind)
{
    LiveStore *source = reading->source;
    Identity pattern = {text_at(kind, "apiVersion"), text_at(kind, "kind")};
    live_read(source, pattern.api_version, pattern.kind, 0);
    if (cluster_is_unreadable(&source->cluster, pattern.kind))
        complain("no %s could be read, so any that names an object of the files is not planned",
                 pattern.kind);
    Matches found = {0};
    store_select(source->cluster.inventory.store, pattern, &found);
    for (size_t i = 0; i < found.count; i++) {
        json_t *live = store_parse(found.items[i], true, &(Failure){0});
        if (live)
            set_namespace(source, live);
        if (live && goes_with_another(reading, live))
            add_removed(reading, live);
        json_t *inputs = live && mark_seen(reading, live) ? inputs_of(reading, live) : NULL;
        if (json_array_size(inputs))
            add_edit(reading, (ResourceEdit){json_incref(live), json_incref(live), json_array(),
                                             json_incref(inputs)});
        json_decref(inputs);
        json_decref(live);
    }
    free(found.items);
}

static void add_operator_edits(const Reading *reading, const json_t *objects)
{
    const json_t *object;
    EACH_ITEM (object, objects) {
        json_t *kind = kind_served_by(reading->source, reading->recorder, object);
        if (kind && mark_seen(reading, object))
            predict_operator_edit(reading->source, kind,
                                  find_in(reading->files.others, name_of(object)),
                                  find_in(reading->base.others, name_of(object)));
        json_decref(kind);
    }
}

static bool is_removed(const Reading *reading, const json_t *object, const char *kind)
{
    return same_text(name_of(object).kind, kind) &&
           !find_named(reading->files.others, name_of(object));
}

/* The resources of a CRD may be in any namespace. */
static bool add_reach_of_removals(const Reading *reading)
{
    bool has_any = false;
    const json_t *object;
    EACH_ITEM (object, reading->base.others)
        if (is_removed(reading, object, "CustomResourceDefinition")) {
            live_add_all_namespaces(reading->source);
            has_any = true;
        }
    return has_any;
}

/* These take more with them than the resources that we know. One that cannot be read may exist. */
static void add_removed_holders(Reading *reading)
{
    json_t *object;
    EACH_ITEM (object, reading->base.others) {
        if (!is_removed(reading, object, "Namespace") &&
            !is_removed(reading, object, "CustomResourceDefinition"))
            continue;
        json_t *live = live_get(reading->source, name_of(object), &(Failure){0});
        live = live ? live : json_incref(object);
        add_edit(reading, (ResourceEdit){json_incref(live), live, json_array(), json_array(),
                                         .is_removed = true});
    }
}

static void add_edits(Reading *reading)
{
    Results *results = reading->source->cluster.results;
    bool has_inputs = add_namespaces_of_inputs(reading->source, reading->files.others);
    has_inputs |= add_namespaces_of_inputs(reading->source, reading->base.others);
    has_inputs |= add_reach_of_removals(reading);
    /* What is missing from files that could not be read was not removed. */
    bool is_whole = !json_array_size(results->errors);
    const json_t *each;
    for (size_t i = 0; i < reading->files.origins.count; i++) {
        each = json_array_get(reading->files.resources, i);
        if (is_whole && goes_with_another(reading, each))
            add_removed(reading, each);
        else
            add_edited(reading, each, reading->files.origins.items[i]);
    }
    EACH_ITEM (each, is_whole ? reading->base.resources : NULL)
        add_removed(reading, each);
    EACH_ITEM (each, is_whole && has_inputs ? reading->kinds : NULL)
        add_users_of_inputs(reading, each);
    if (is_whole)
        add_removed_holders(reading);
    add_operator_edits(reading, reading->files.others);
    add_operator_edits(reading, is_whole ? reading->base.others : NULL);
}

ResourceEdits read_edits(const EditFiles *files, LiveStore *source, const Recorder *recorder)
{
    Results *results = source->cluster.results;
    const Catalog *catalog = source->cluster.inventory.catalog;
    Store *edited = load_edited_files(files, results);
    Store *base = load_base_files(files->base, results);
    Reading reading = {source,
                       recorder,
                       files->field_manager,
                       recorder ? json_incref(recorder->kinds) : catalog_kinds(catalog),
                       json_array(),
                       .seen = json_object()};
    json_array_extend(reading.crds, recorder ? recorder->crds : catalog->crds);
    add_crds_in(reading.crds, edited);
    add_crds_in(reading.crds, source->cluster.inventory.store);
    reading.files = contents_of(&reading, edited, true);
    reading.base = contents_of(&reading, base, false);
    add_edits(&reading);
    if (!reading.edits.count && !results_count(results).resources &&
        !json_array_size(results->errors))
        results->empty_reason =
            xprintf("the files touch no resource %s",
                    recorder ? "of the operator's kinds"
                             : "that a spec is for; add one with --spec, or the operator with -- "
                               "COMMAND");
    contents_free(&reading.files);
    contents_free(&reading.base);
    json_decref(reading.seen);
    json_decref(reading.crds);
    json_decref(reading.kinds);
    store_free(base);
    store_free(edited);
    return reading.edits;
}

void edits_free(ResourceEdits *edits)
{
    for (size_t i = 0; i < edits->count; i++) {
        json_decref(edits->items[i].resource);
        json_decref(edits->items[i].live);
        json_decref(edits->items[i].fields);
        json_decref(edits->items[i].inputs);
        pool_release(&edits->items[i].effects.pool);
    }
    free(edits->items);
}
