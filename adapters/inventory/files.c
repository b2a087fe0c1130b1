/* Loads manifest files into a store, and finds the selected resources among them. */
#include "inventory/files.h"

#include "inventory/crds.h"
#include "inventory/operators.h"
#include "manifest/manifest.h"
#include "store/read_hook.h"
#include "support/spelling.h"
#include "support/terminal.h"

#include <strings.h>

typedef struct {
    Store *store;
    Results *results;
    const Catalog *catalog; /* May be NULL. */
    json_t *conflicts;      /* The later copies whose content differs from the stored one. */
} Loading;

/* An error that is reported only if the object that it is about is read. */
typedef struct {
    ReadHook hook;
    Results *results;
    char message[];
} PendingError;

void name_passed_over(const Results *results, const char *message)
{
    if (results->verbose)
        complain("passed over %s", message);
}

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

static json_t *conflict_of(const Stored *earlier, const RawObject *object)
{
    json_t *owners = json_array();
    for (size_t i = 0; i < object->owner_count; i++)
        json_array_append_new(owners,
                              json_pack("{ss ss ss}", "kind", object->owners[i].kind, "name",
                                        object->owners[i].name, "uid", object->owners[i].uid));
    char *message = xprintf("%s:%d: %s %s is also at %s:%d with other content", object->file,
                            object->position.line, object->kind, object->name, earlier->file,
                            earlier->position.line);
    json_t *conflict =
        must(json_pack("{ss ss ss ss so so}", "apiVersion", object->api_version, "kind",
                       object->kind, "namespace", object->namespace, "name", object->name, "owners",
                       owners, "message", json_of_text(message)));
    free(message);
    return conflict;
}

static bool keep_object(const RawObject *object, void *context, Failure *failure)
{
    (void)failure;
    const Loading *loading = context;
    const Stored *earlier = store_find(loading->store, (Identity){object->api_version, object->kind,
                                                                  object->namespace, object->name});
    if (earlier && !is_same_content(earlier, object))
        json_array_append_new(loading->conflicts, conflict_of(earlier, object));
    else if (!earlier || object->managed_fields_length)
        store_put(loading->store, object);
    return true;
}

static void record_error(const char *message, void *context)
{
    results_add_error(((const Loading *)context)->results, "%s", message);
}

/* A resource that a spec is for is what the user asks about, so it is never left out quietly. */
static void pass_over(const char *message, const RawObject *object, void *context)
{
    const Loading *loading = context;
    if (object && loading->catalog &&
        catalog_find(loading->catalog, object->api_version, object->kind))
        record_error(message, context);
    else
        name_passed_over(loading->results, message);
}

static Loading load(const Catalog *catalog, Words paths, bool may_be_empty, Results *results)
{
    Loading loading = {store_new(), results, catalog, json_array()};
    ManifestReader reader = {keep_object, record_error, &loading, pass_over, may_be_empty};
    for (size_t i = 0; i < paths.count; i++)
        manifest_read(paths.items[i], &reader);
    return loading;
}

static void report_conflict(Results *results, const char *message)
{
    results_add_error(results, "%s; that one is used", message);
}

Store *load_files(Words paths, bool may_be_empty, Results *results)
{
    Loading loading = load(NULL, paths, may_be_empty, results);
    const json_t *conflict;
    EACH_ITEM (conflict, loading.conflicts)
        report_conflict(results, text_at(conflict, "message"));
    json_decref(loading.conflicts);
    return loading.store;
}

static bool has_owner(const Stored *stored, const json_t *owner)
{
    for (size_t i = 0; i < stored->owner_count; i++)
        if (same_text(stored->owners[i].kind, text_at(owner, "kind")) &&
            same_text(stored->owners[i].name, text_at(owner, "name")))
            return true;
    return false;
}

static bool replace_stored(const RawObject *object, void *store, Failure *failure)
{
    (void)failure;
    RawObject placed = *object;
    const Stored *stored = store_find(
        store, (Identity){object->api_version, object->kind, object->namespace, object->name});
    if (!stored)
        return false;
    placed.file = stored->file;
    placed.position = stored->position;
    store_put(store, &placed);
    return true;
}

/*
 * A check finds some objects only by their owners. So the stored copy gets the owners of the other
 * one too, or else the order of the files would decide whether the conflict is noticed.
 */
static void add_owners(Store *store, const json_t *conflict)
{
    json_t *owner;
    EACH_ITEM (owner, dig(conflict, "owners")) {
        const Stored *stored = store_find(store, name_in(conflict));
        Failure ignored;
        json_t *object = has_owner(stored, owner) ? NULL : store_parse(stored, true, &ignored);
        if (!object)
            continue;
        json_t *owners = json_pack("[O]", owner);
        json_array_extend(owners, dig(object, "metadata.ownerReferences"));
        json_object_set_new(dig(object, "metadata"), "ownerReferences", owners);
        raw_object_of(object, replace_stored, store, &ignored);
        json_decref(object);
    }
}

static void report_pending(const ReadHook *hook)
{
    const PendingError *error = (const PendingError *)hook;
    report_conflict(error->results, error->message);
}

static void report_if_read(const Stored *stored, const char *message, Results *results)
{
    PendingError *error = xcalloc(1, sizeof *error + strlen(message) + 1);
    error->hook.call = report_pending;
    error->results = results;
    memcpy(error->message, message, strlen(message));
    store_add_read_hook(stored, &error->hook);
    if (results->verbose)
        complain("%s; that matters only if a check reads it", message);
}

/* A dump is taken over minutes, and may hold an object as it was at two moments. */
static Store *load_live_files(const Catalog *catalog, Words paths, Results *results)
{
    Loading loading = load(catalog, paths, false, results);
    const json_t *conflict;
    /* This replaces stored objects, so it must be done before any has a hook. */
    EACH_ITEM (conflict, loading.conflicts)
        add_owners(loading.store, conflict);
    EACH_ITEM (conflict, loading.conflicts)
        report_if_read(store_find(loading.store, name_in(conflict)), text_at(conflict, "message"),
                       results);
    json_decref(loading.conflicts);
    return loading.store;
}

Inventory inventory_of_files(const Catalog *catalog, Words paths, const char *namespace,
                             bool complete, Results *results)
{
    Store *store = load_live_files(catalog, paths, results);
    Inventory inventory = {catalog, store, "", namespace, complete, json_array()};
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
    const json_t *derived;
    EACH_ITEM (derived, json_object_get(known->document, "objects")) {
        const char *kind = text_at(derived, "kind");
        if (same_text(object->kind, kind))
            return;
        if (is_typo_of(object->kind, kind) &&
            same_text(object->api_version, text_at(derived, "apiVersion")))
            meant = kind;
    }
    if (meant)
        results_add_error(results, "%s:%d: %s has no kind %s; did you mean %s?", object->file,
                          object->position.line, object->api_version, object->kind, meant);
}

/* An object with a uid came from a server, so its kind is real. */
void check_for_typo(const Catalog *catalog, const Stored *object, Results *results)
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
        store_select(store, (Identity){object->api_version, object->kind, namespace, object->name},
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
    store_select(inventory->store, (Identity){0}, &all);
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
            !is_nested(inventory->catalog, operator_, object->owners, object->owner_count) &&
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
