/* Reads live objects by kind from a cluster, or finds them in files. */
#include "recording/live_store.h"

#include "base/json.h"
#include "base/selector.h"
#include "catalog/recordings.h"
#include "inventory/crds.h"
#include "inventory/files.h"
#include "support/terminal.h"

/* With more namespaces than this, one list of the whole cluster is cheaper than one of each. */
enum { MOST_LISTED_APART = 8 };

#define CRD_VERSION "apiextensions.k8s.io/v1"
#define CRD_KIND "CustomResourceDefinition"

/* ---- Opening ---- */

void live_open_files(LiveStore *live, const Catalog *catalog, Words paths, bool complete,
                     const Selection *selection, Results *results)
{
    Inventory inventory =
        inventory_of_files(catalog, paths, selection->namespace, complete, results);
    *live = (LiveStore){{.selection = *selection,
                         .inventory = inventory,
                         .results = results,
                         .prefix = xstrdup("")},
                        .namespaces = json_object(),
                        .listed = json_object()};
}

bool live_open_cluster(LiveStore *live, const Catalog *catalog, const ClientOptions *options,
                       const Selection *selection, Results *results)
{
    *live = (LiveStore){.is_cluster = true, .namespaces = json_object(), .listed = json_object()};
    return cluster_open(&live->cluster, catalog, options, selection, results);
}

void live_close(LiveStore *live)
{
    cluster_close(&live->cluster);
    json_decref(live->namespaces);
    json_decref(live->listed);
}

void live_add_namespace(LiveStore *live, const char *namespace)
{
    if (*namespace)
        json_object_set_new(live->namespaces, namespace, json_true());
}

void live_add_all_namespaces(LiveStore *live)
{
    json_object_set_new(live->namespaces, "", json_true());
}

static bool is_in_reach(const LiveStore *live, const char *namespace)
{
    return json_object_get(live->namespaces, namespace) || json_object_get(live->namespaces, "");
}

void live_forget(LiveStore *live)
{
    if (!live->is_cluster)
        return;
    store_free(live->cluster.inventory.store);
    live->cluster.inventory.store = store_new();
    json_object_clear(live->listed);
}

/* ---- Listing ---- */

/* ConfigMaps can be large, and most of those in a namespace are other people's. */
static bool is_unrelated(const LiveStore *live, const RawObject *object)
{
    return live->wanted_names && same_text(object->kind, "ConfigMap") && !object->owner_count &&
           !strstr(live->wanted_names, object->name);
}

/* An object that is stored already may be one that a plan has put there. */
static bool keep_if_new(const RawObject *object, void *context, Failure *failure)
{
    Store *store = ((const LiveStore *)context)->cluster.inventory.store;
    return store_find(store, (Identity){object->api_version, object->kind, object->namespace,
                                        object->name}) ||
           keep_in_store(object, store, failure);
}

static bool keep_if_in_reach(const RawObject *object, void *context, Failure *failure)
{
    const LiveStore *live = context;
    return (*object->namespace && !is_in_reach(live, object->namespace)) ||
           is_unrelated(live, object) || keep_if_new(object, context, failure);
}

static bool list_in_reach(LiveStore *live, Target target, Failure *failure)
{
    ListHandler handler = {keep_if_in_reach, NULL, live};
    if (json_object_size(live->namespaces) > MOST_LISTED_APART || is_in_reach(live, ""))
        return cluster_list_target(&live->cluster, target, &handler, failure);
    const json_t *flag;
    json_object_foreach (live->namespaces, target.namespace, flag)
        if (!cluster_list_target(&live->cluster, target, &handler, failure))
            return false;
    return true;
}

void live_read(LiveStore *live, const char *api_version, const char *kind, unsigned flags)
{
    if (!live->is_cluster)
        return;
    bool metadata_only = same_text(kind, "Secret") && !(flags & READ_SECRET_DATA);
    char *key = xprintf("%.*s/%s", (int)strcspn(api_version, "/"), api_version, kind);
    if (!json_object_get(live->listed, key)) {
        Failure failure;
        show_progress("%sReading each %s", live->cluster.prefix, kind);
        bool ok = list_in_reach(live, (Target){api_version, kind, .metadata_only = metadata_only},
                                &failure);
        show_progress("%s", "");
        json_object_set_new(live->listed, key, ok ? json_true() : json_of_text(failure.message));
        cluster_mark_unreadable(&live->cluster, kind, !ok);
    }
    const char *problem = json_string_value(json_object_get(live->listed, key));
    if (problem && (flags & READ_REQUIRED))
        results_add_error(live->cluster.results, "%s%s", live->cluster.prefix, problem);
    free(key);
}

void live_read_common_kinds(LiveStore *live)
{
    for (const Identity *kind = COMMONLY_OWNED; kind->kind; kind++)
        live_read(live, kind->api_version, kind->kind, 0);
}

/* ---- Parsing what is stored ---- */

static json_t *parsed(const LiveStore *live, const Stored *stored)
{
    Failure failure;
    json_t *object = stored ? store_parse(stored, true, &failure) : NULL;
    if (stored && !object)
        results_add_error(live->cluster.results, "%s", failure.message);
    return object;
}

static json_t *parsed_all(const LiveStore *live, Matches matches)
{
    json_t *objects = json_array();
    for (size_t i = 0; i < matches.count; i++)
        json_array_append_new(objects, parsed(live, matches.items[i]));
    free(matches.items);
    return objects;
}

json_t *live_find(const LiveStore *live, Identity name)
{
    const Stored *stored = store_find(live->cluster.inventory.store, name);
    name.namespace = "";
    return parsed(live, stored ? stored : store_find(live->cluster.inventory.store, name));
}

json_t *live_owned_by(const LiveStore *live, const json_t *resource)
{
    Identity owner = name_of(resource);
    Matches owned = {0};
    store_owned_by(live->cluster.inventory.store, owner.kind,
                   *owner.namespace ? owner.namespace : NULL, owner.name, &owned);
    if (*owner.namespace)
        store_owned_by(live->cluster.inventory.store, owner.kind, "", owner.name, &owned);
    return parsed_all(live, owned);
}

json_t *live_descendants_of(const LiveStore *live, const json_t *resource)
{
    json_t *all = live_owned_by(live, resource), *object, *child;
    EACH_ITEM (object, all) {
        json_t *children = same_group(name_of(object).api_version, name_of(resource).api_version)
                               ? live_owned_by(live, object)
                               : NULL;
        EACH_ITEM (child, children)
            if (!has_item(all, child))
                json_array_append(all, child);
        json_decref(children);
    }
    return all;
}

bool live_select(LiveStore *live, const char *api_version, const char *kind, json_t *resources,
                 Failure *failure)
{
    const Cluster *cluster = &live->cluster;
    Store *store = live->is_cluster ? store_new() : cluster->inventory.store;
    Target target = {api_version, kind, .namespace = cluster->selection.namespace,
                     .label_selector = cluster->selection.selector};
    bool ok = !live->is_cluster ||
              cluster_list_target(&live->cluster, target,
                                  &(ListHandler){keep_in_store, NULL, store}, failure);
    Matches all = {0};
    store_select(store, (Identity){api_version, kind}, &all);
    for (size_t i = 0; i < all.count; i++)
        if (selection_includes(&cluster->selection, stored_name(all.items[i])))
            json_array_append_new(resources, parsed(live, all.items[i]));
    free(all.items);
    if (live->is_cluster)
        store_free(store);
    return ok;
}

json_t *live_get(const LiveStore *live, Identity name, Failure *failure)
{
    json_t *object = live->is_cluster ? NULL : live_find(live, name);
    Target target = {name.api_version, name.kind, NULL, name.namespace, name.name};
    failed(failure, "there is no %s %s", name.kind, name.name);
    if (live->is_cluster && cluster_resolve(&live->cluster, &target, failure) == KIND_SERVED)
        client_get(live->cluster.client, &target, &object, failure);
    return object;
}

bool live_may_have_kind(const LiveStore *live, const json_t *kind)
{
    const json_t *served;
    EACH_ITEM (served, live->cluster.discovery)
        if (json_equal(dig(served, "apiVersion"), dig(kind, "apiVersion")) &&
            (dig(served, "unavailable") || json_equal(dig(served, "plural"), dig(kind, "plural"))))
            return true;
    return !live->is_cluster;
}

json_t *live_crds(const LiveStore *live, Failure *failure)
{
    Store *store = live->is_cluster ? store_new() : live->cluster.inventory.store;
    Target target = {CRD_VERSION, CRD_KIND, "customresourcedefinitions"};
    json_t *crds = NULL;
    if (!live->is_cluster ||
        client_list(live->cluster.client, &target, &(ListHandler){keep_in_store, NULL, store}, NULL,
                    failure) == REPLY_OK) {
        Matches stored = {0};
        store_select(store, (Identity){CRD_VERSION, CRD_KIND}, &stored);
        crds = parsed_all(live, stored);
    }
    if (live->is_cluster)
        store_free(store);
    return crds;
}

/* ---- What an operator asks for ---- */

static bool read_target(LiveStore *live, Target target)
{
    if (*target.namespace && is_in_reach(live, target.namespace)) {
        if (same_text(target.kind, "ConfigMap") && live->wanted_names) {
            json_object_del(live->listed, "v1/ConfigMap");
            live->wanted_names = NULL;
        }
        live_read(live, target.api_version, target.kind, 0);
        return !cluster_is_unreadable(&live->cluster, target.kind);
    }
    char *key = xprintf("%s %s %s %s %s", target.api_version, target.kind, target.namespace,
                        target.name, target.label_selector);
    target.metadata_only = same_text(target.kind, "Secret");
    if (!json_object_get(live->listed, key))
        json_object_set_new(
            live->listed, key,
            json_boolean(cluster_list_target(
                &live->cluster, target, &(ListHandler){keep_if_new, NULL, live}, &(Failure){0})));
    bool ok = json_is_true(json_object_get(live->listed, key));
    free(key);
    return ok;
}

json_t *live_matching(LiveStore *live, Target target, bool *is_whole)
{
    *is_whole = live->is_cluster ? read_target(live, target) : live->cluster.inventory.complete;
    json_t *objects = json_array();
    Matches all = {0};
    store_select(
        live->cluster.inventory.store,
        (Identity){target.api_version, target.kind, NULL, *target.name ? target.name : NULL}, &all);
    for (size_t i = 0; i < all.count; i++) {
        const char *namespace = all.items[i]->namespace;
        json_t *object = *namespace && *target.namespace && !same_text(namespace, target.namespace)
                             ? NULL
                             : parsed(live, all.items[i]);
        if (object && matches_selector(object, target.label_selector))
            json_array_append(objects, object);
        json_decref(object);
    }
    free(all.items);
    return objects;
}
