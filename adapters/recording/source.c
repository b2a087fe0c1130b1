/* Reads live objects by kind from a cluster, or finds them in files. */
#include "recording/source.h"

#include "catalog/recordings.h"
#include "inventory/crds.h"
#include "inventory/files.h"
#include "support/terminal.h"

/* With more namespaces than this, one list of the whole cluster is cheaper than one of each. */
enum { MOST_LISTED_APART = 8 };

#define CRD_VERSION "apiextensions.k8s.io/v1"
#define CRD_KIND "CustomResourceDefinition"

json_t *object_among(const json_t *objects, const char *kind, const char *name)
{
    size_t i;
    json_t *object;
    json_array_foreach (objects, i, object)
        if (equal(text_at(object, "kind"), kind) && equal(text_at(object, "metadata.name"), name))
            return object;
    return NULL;
}

/* ---- Opening ---- */

void source_open_files(Source *source, const Catalog *catalog, Words paths, bool complete,
                       const Selection *selection, Results *results)
{
    Inventory inventory =
        inventory_of_files(catalog, paths, selection->namespace, complete, results);
    *source = (Source){{.selection = *selection,
                        .inventory = inventory,
                        .results = results,
                        .prefix = xstrdup("")},
                       .namespaces = json_object(),
                       .listed = json_object()};
}

bool source_open_cluster(Source *source, const Catalog *catalog, const ClientOptions *options,
                         const Selection *selection, Results *results)
{
    *source = (Source){.is_cluster = true, .namespaces = json_object(), .listed = json_object()};
    return cluster_open(&source->cluster, catalog, options, selection, results);
}

void source_close(Source *source)
{
    cluster_close(&source->cluster);
    json_decref(source->namespaces);
    json_decref(source->listed);
}

void source_add_namespace(Source *source, const char *namespace)
{
    if (*namespace)
        json_object_set_new(source->namespaces, namespace, json_true());
}

void source_keep_config_maps(Source *source)
{
    if (source->wanted_names)
        json_object_del(source->listed, "v1/ConfigMap");
    source->wanted_names = NULL;
}

void source_forget(Source *source)
{
    if (!source->is_cluster)
        return;
    store_free(source->cluster.inventory.store);
    source->cluster.inventory.store = store_new();
    json_object_clear(source->listed);
}

/* ---- Listing ---- */

static bool keep_any(const RawObject *object, void *store, Failure *failure)
{
    (void)failure;
    store_put(store, object);
    return true;
}

/* ConfigMaps can be large, and most of those in a namespace are other people's. */
static bool is_unrelated(const Source *source, const RawObject *object)
{
    return source->wanted_names && equal(object->kind, "ConfigMap") && !object->owner_count &&
           !strstr(source->wanted_names, object->name);
}

static bool keep_if_in_reach(const RawObject *object, void *context, Failure *failure)
{
    const Source *source = context;
    return (*object->namespace && !json_object_get(source->namespaces, object->namespace)) ||
           is_unrelated(source, object) ||
           keep_any(object, source->cluster.inventory.store, failure);
}

static bool list_in(Source *source, Target target, const char *namespace, Failure *failure)
{
    target.namespace = namespace;
    Availability availability = cluster_resolve(&source->cluster, &target, failure);
    if (availability != KIND_SERVED)
        return availability == KIND_ABSENT;
    return client_list(source->cluster.client, &target,
                       &(ListHandler){keep_if_in_reach, NULL, source}, NULL, failure) == REPLY_OK;
}

static bool list_in_reach(Source *source, Target target, Failure *failure)
{
    if (json_object_size(source->namespaces) > MOST_LISTED_APART)
        return list_in(source, target, NULL, failure);
    const char *namespace;
    const json_t *flag;
    json_object_foreach (source->namespaces, namespace, flag)
        if (!list_in(source, target, namespace, failure))
            return false;
    return true;
}

void source_read(Source *source, const char *api_version, const char *kind, unsigned flags)
{
    if (!source->is_cluster)
        return;
    bool metadata_only = equal(kind, "Secret") && !(flags & READ_SECRET_DATA);
    char *key = xprintf("%.*s/%s", (int)strcspn(api_version, "/"), api_version, kind);
    if (!json_object_get(source->listed, key)) {
        Failure failure;
        show_progress("%sReading each %s", source->cluster.prefix, kind);
        bool ok = list_in_reach(source, (Target){api_version, kind, .metadata_only = metadata_only},
                                &failure);
        show_progress("%s", "");
        json_object_set_new(source->listed, key, ok ? json_true() : json_of_text(failure.message));
        cluster_mark_unreadable(&source->cluster, kind, !ok);
    }
    const char *problem = json_string_value(json_object_get(source->listed, key));
    if (problem && (flags & READ_REQUIRED))
        results_add_error(source->cluster.results, "%s%s", source->cluster.prefix, problem);
    free(key);
}

void source_read_common_kinds(Source *source)
{
    json_t *none = json_object(), *needs = needs_of_recording(none, ""), *need;
    size_t i;
    json_array_foreach (needs, i, need)
        source_read(source, text_at(need, "apiVersion"), text_at(need, "kind"), 0);
    json_decref(needs);
    json_decref(none);
}

/* ---- Parsing what is stored ---- */

static json_t *parsed(const Source *source, const Stored *stored)
{
    Failure failure;
    json_t *object = stored ? store_parse(stored, true, &failure) : NULL;
    if (stored && !object)
        results_add_error(source->cluster.results, "%s", failure.message);
    return object;
}

static json_t *parsed_all(const Source *source, Matches matches)
{
    json_t *objects = json_array();
    for (size_t i = 0; i < matches.count; i++)
        json_array_append_new(objects, parsed(source, matches.items[i]));
    free(matches.items);
    return objects;
}

json_t *source_find(const Source *source, ObjectName name)
{
    const Stored *stored = store_find(source->cluster.inventory.store, name);
    name.namespace = "";
    return parsed(source, stored ? stored : store_find(source->cluster.inventory.store, name));
}

json_t *source_owned_by(const Source *source, const json_t *resource)
{
    ObjectName owner = name_of(resource);
    Matches owned = {0};
    store_owned_by(source->cluster.inventory.store, owner.kind, owner.namespace, owner.name,
                   &owned);
    if (*owner.namespace)
        store_owned_by(source->cluster.inventory.store, owner.kind, "", owner.name, &owned);
    return parsed_all(source, owned);
}

bool source_select(Source *source, const char *api_version, const char *kind, json_t *resources,
                   Failure *failure)
{
    const Cluster *cluster = &source->cluster;
    Store *store = source->is_cluster ? store_new() : cluster->inventory.store;
    Target target = {api_version, kind, .namespace = cluster->selection.namespace,
                     .label_selector = cluster->selection.selector};
    Availability availability =
        source->is_cluster ? cluster_resolve(cluster, &target, failure) : KIND_ABSENT;
    bool ok = availability == KIND_ABSENT ||
              (availability == KIND_SERVED &&
               client_list(cluster->client, &target, &(ListHandler){keep_any, NULL, store}, NULL,
                           failure) == REPLY_OK);
    Matches all = {0};
    store_select(store, (ObjectName){api_version, kind}, &all);
    for (size_t i = 0; i < all.count; i++)
        if (selection_includes(&cluster->selection, stored_name(all.items[i])))
            json_array_append_new(resources, parsed(source, all.items[i]));
    free(all.items);
    if (source->is_cluster)
        store_free(store);
    return ok;
}

json_t *source_get(const Source *source, ObjectName name, Failure *failure)
{
    json_t *object = source->is_cluster ? NULL : source_find(source, name);
    Target target = {name.api_version, name.kind, NULL, name.namespace, name.name};
    failed(failure, "there is no %s %s", name.kind, name.name);
    if (source->is_cluster && cluster_resolve(&source->cluster, &target, failure) == KIND_SERVED)
        client_get(source->cluster.client, &target, &object, failure);
    return object;
}

json_t *source_crds(const Source *source, Failure *failure)
{
    Store *store = source->is_cluster ? store_new() : source->cluster.inventory.store;
    Target target = {CRD_VERSION, CRD_KIND, "customresourcedefinitions"};
    json_t *crds = NULL;
    if (!source->is_cluster ||
        client_list(source->cluster.client, &target, &(ListHandler){keep_any, NULL, store}, NULL,
                    failure) == REPLY_OK) {
        Matches stored = {0};
        store_select(store, (ObjectName){CRD_VERSION, CRD_KIND}, &stored);
        crds = parsed_all(source, stored);
    }
    if (source->is_cluster)
        store_free(store);
    return crds;
}
