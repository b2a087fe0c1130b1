/* Loads manifest files into a store, and finds the selected resources among them. */
#include "inventory/files.h"

#include "inventory/crds.h"
#include "inventory/operators.h"
#include "manifest/manifest.h"
#include "support/spelling.h"

#include <strings.h>

typedef struct {
    Store *store;
    Results *results;
} Loading;

static bool is_same_content(const Stored *earlier, const RawObject *object)
{
    Failure ignored;
    json_t *a = store_parse(earlier, false, &ignored);
    json_t *b = raw_object_parse(object, false, &ignored);
    bool same = json_equal(a, b);
    json_decref(a);
    json_decref(b);
    return same;
}

static bool keep_object(const RawObject *object, void *context, Failure *failure)
{
    (void)failure;
    const Loading *loading = context;
    const Stored *earlier =
        store_find(loading->store, (ObjectName){object->api_version, object->kind,
                                                object->namespace, object->name});
    if (earlier && !is_same_content(earlier, object))
        results_add_error(loading->results,
                          "%s:%d: %s %s is also at %s:%d with other content; that one is used",
                          object->file, object->position.line, object->kind, object->name,
                          earlier->file, earlier->position.line);
    else if (!earlier || object->managed_fields_length)
        store_put(loading->store, object);
    return true;
}

static void record_error(const char *message, void *context)
{
    results_add_error(((const Loading *)context)->results, "%s", message);
}

Store *load_files(Words paths, Results *results)
{
    Loading loading = {store_new(), results};
    for (size_t i = 0; i < paths.count; i++)
        manifest_read(paths.items[i], &(ManifestReader){keep_object, record_error, &loading});
    return loading.store;
}

Inventory inventory_of_files(const Catalog *catalog, Words paths, const char *namespace,
                             bool complete, Results *results)
{
    Inventory inventory = {catalog,     load_files(paths, results), "", namespace, complete,
                           json_array()};
    inventory_add_crds(&inventory, inventory.store);
    inventory_find_operators(&inventory);
    return inventory;
}

static void check_resource_kind(const Operator *known, const Stored *object, Results *results)
{
    if (is_in_group(object->api_version, known->group)
            ? is_typo_of(object->kind, known->kind)
            : strcasecmp(object->kind, known->kind) == 0 && !*known->objects_in)
        results_add_error(results, "%s:%d: no spec is for %s of %s; did you mean %s of %s?",
                          object->file, object->position.line, object->kind, object->api_version,
                          known->kind, known->api_version);
}

static void check_derived_kind(const Operator *known, const Stored *object, Results *results)
{
    const char *meant = NULL;
    size_t i;
    const json_t *derived;
    json_array_foreach (json_object_get(known->document, "objects"), i, derived) {
        const char *kind = text_at(derived, "kind");
        if (equal(object->kind, kind))
            return;
        if (is_typo_of(object->kind, kind) &&
            equal(object->api_version, text_at(derived, "apiVersion")))
            meant = kind;
    }
    if (meant)
        results_add_error(results, "%s:%d: %s has no kind %s; did you mean %s?", object->file,
                          object->position.line, object->api_version, object->kind, meant);
}

/*
 * Report a kind or group that looks like a typo, since the object would otherwise be ignored
 * silently. An object with a uid came from a server, so its kind is real.
 */
static void check_for_typo(const Catalog *catalog, const Stored *object, Results *results)
{
    for (size_t i = 0; !*object->uid && i < catalog->count; i++) {
        check_resource_kind(&catalog->operators[i], object, results);
        check_derived_kind(&catalog->operators[i], object, results);
    }
}

/* A resource without a namespace may be a second copy of one that has a namespace. */
static bool has_duplicate(const Store *store, const Stored *object, const char *namespace,
                          Results *results)
{
    Matches same_name = {0};
    const Stored *duplicate = NULL;
    if (!*object->namespace)
        store_select(store,
                     (ObjectName){object->api_version, object->kind, namespace, object->name},
                     &same_name);
    for (size_t i = 0; i < same_name.count; i++)
        duplicate = same_name.items[i] == object ? duplicate : same_name.items[i];
    if (duplicate)
        results_add_error(results,
                          "%s:%d: %s %s is also at %s:%d with a namespace; that one is used",
                          object->file, object->position.line, object->kind, object->name,
                          duplicate->file, duplicate->position.line);
    free(same_name.items);
    return duplicate;
}

Matches resources_in_files(const Inventory *inventory, const Selection *selection, Results *results)
{
    Matches all = {0};
    Matches resources = {0};
    size_t known = 0;
    store_select(inventory->store, (ObjectName){0}, &all);
    for (size_t i = 0; i < all.count; i++) {
        const Stored *object = all.items[i];
        const Operator *operator_ =
            catalog_find(inventory->catalog, object->api_version, object->kind);
        if (!operator_) {
            check_for_typo(inventory->catalog, object, results);
            continue;
        }
        known++;
        if (is_selected(selection, operator_, stored_name(object)) &&
            !has_duplicate(inventory->store, object, inventory->namespace, results))
            *APPEND(resources.items, resources.count) = object;
    }
    require_names(selection, resources, "", " in the files", results);
    if (!resources.count && !json_array_size(results->errors))
        results_add_error(results, "%s",
                          known ? "no resource in the files is in a selected namespace"
                                : "the files hold no resource that a spec is for; `specdrift "
                                  "specs` lists the kinds, and --spec adds one");
    free(all.items);
    return resources;
}
