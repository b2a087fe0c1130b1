#include "audit/files.h"

#include "manifest/manifest.h"
#include "support/spelling.h"
#include "support/terminal.h"

#include <strings.h>

bool has_word(Words words, const char *word)
{
    for (size_t i = 0; i < words.count; i++)
        if (equal(words.items[i], word))
            return true;
    return false;
}

typedef struct {
    Store *store;
    Results *results;
} Loading;

static bool is_same_content(const Stored *earlier, const RawObject *object)
{
    Failure ignored;
    json_t *a = store_parse(earlier, NULL, false, &ignored);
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

static void keep_complaint(const char *message, void *context)
{
    results_add_error(((const Loading *)context)->results, "%s", message);
}

Store *load_files(Words paths, Results *results)
{
    Loading loading = {store_new(), results};
    for (size_t i = 0; i < paths.count; i++)
        manifest_read(paths.items[i], &(ManifestReader){keep_object, keep_complaint, &loading});
    return loading.store;
}

static void check_resource_kind(const Operator *known, const Stored *object, Results *results)
{
    if (is_in_group(object->api_version, known->group)
            ? is_slip_for(object->kind, known->kind)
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
        if (is_slip_for(object->kind, kind) &&
            equal(object->api_version, text_at(derived, "apiVersion")))
            meant = kind;
    }
    if (meant)
        results_add_error(results, "%s:%d: %s has no kind %s; did you mean %s?", object->file,
                          object->position.line, object->api_version, object->kind, meant);
}

/*
 * Else an object with a slip in its kind or group would be passed over in silence. One that has a
 * uid came from a server, so its kind is real.
 */
static void check_near_miss(const Catalog *catalog, const Stored *object, Results *results)
{
    for (size_t i = 0; !*object->uid && i < catalog->count; i++) {
        check_resource_kind(&catalog->operators[i], object, results);
        check_derived_kind(&catalog->operators[i], object, results);
    }
}

/* One that leaves its namespace out may stand for the same object as one that names it. */
static bool has_twin(const Store *store, const Stored *object, const char *namespace,
                     Results *results)
{
    Matches namesakes = {0};
    const Stored *twin = NULL;
    if (!*object->namespace)
        store_select(store,
                     (ObjectName){object->api_version, object->kind, namespace, object->name},
                     &namesakes);
    for (size_t i = 0; i < namesakes.count; i++)
        twin = namesakes.items[i] == object ? twin : namesakes.items[i];
    if (twin)
        results_add_error(results,
                          "%s:%d: %s %s is also at %s:%d with a namespace; that one is used",
                          object->file, object->position.line, object->kind, object->name,
                          twin->file, twin->position.line);
    free(namesakes.items);
    return twin;
}

void require_names(Words names, Matches resources, const char *prefix, const char *where,
                   Results *results)
{
    for (size_t i = 0; i < names.count; i++) {
        size_t at = 0;
        while (at < resources.count && !equal(resources.items[at]->name, names.items[i]))
            at++;
        if (at == resources.count)
            results_add_error(results, "%sno selected resource%s is named \"%s\"", prefix, where,
                              names.items[i]);
    }
}

static bool is_selected(const Selection *selection, const Stored *resource)
{
    return (!selection->namespace || !*resource->namespace ||
            equal(selection->namespace, resource->namespace)) &&
           (!selection->names.count || has_word(selection->names, resource->name));
}

Matches resources_in_files(const Inventory *inventory, const Selection *selection, Results *results)
{
    Matches all = {0};
    Matches resources = {0};
    size_t known = 0;
    store_select(inventory->store, (ObjectName){0}, &all);
    for (size_t i = 0; i < all.count; i++) {
        const Stored *object = all.items[i];
        if (!catalog_find(inventory->catalog, object->api_version, object->kind)) {
            check_near_miss(inventory->catalog, object, results);
            continue;
        }
        known++;
        if (is_selected(selection, object) &&
            !has_twin(inventory->store, object, inventory->namespace, results))
            *APPEND(resources.items, resources.count) = object;
    }
    require_names(selection->names, resources, "", " in the files", results);
    if (!resources.count && !json_array_size(results->errors))
        results_add_error(results, "%s",
                          known ? "no resource in the files is in that namespace"
                                : "the files hold no resource that a spec is for; `specdrift "
                                  "specs` lists the kinds, and --spec adds one");
    free(all.items);
    return resources;
}

static void inspect_crds_in_files(const Inventory *inventory, Results *results)
{
    Matches crds = {0};
    store_select(inventory->store,
                 (ObjectName){"apiextensions.k8s.io/v1", "CustomResourceDefinition"}, &crds);
    for (size_t i = 0; i < crds.count; i++) {
        Failure ignored;
        json_t *crd = store_parse(crds.items[i], NULL, false, &ignored);
        char *api_version = xprintf("%s/", text_at(crd, "spec.group"));
        const Operator *operator_ =
            catalog_find(inventory->catalog, api_version, text_at(crd, "spec.names.kind"));
        if (operator_)
            inspect_crd(operator_, crd, "", results);
        free(api_version);
        json_decref(crd);
    }
    free(crds.items);
}

static void require_comparison(Results *results, const char *advice)
{
    Counts counts = results_count(results);
    if (counts.resources && counts.unjudged == counts.resources)
        results_add_error(results, "there is nothing to compare: %s", advice);
}

void audit_files(const Inventory *inventory, const Selection *selection, Results *results)
{
    Matches resources = resources_in_files(inventory, selection, results);
    inspect_all(inventory, resources, results);
    inspect_crds_in_files(inventory, results);
    require_comparison(results, "the files hold none of the derived objects; add them with -f");
    free(resources.items);
}

/* Either side may leave its namespace out. NULL with an empty message if there is none. */
static const Stored *find_namesake(const Inventory *live, const Stored *desired, Failure *failure)
{
    const char *namespace =
        *desired->namespace || !live->namespace ? desired->namespace : live->namespace;
    ObjectName name = {desired->api_version, desired->kind, namespace, desired->name};
    const Stored *found = store_find(live->store, name);
    Matches candidates = {0};
    name.namespace = *namespace ? "" : NULL;
    if (!found)
        store_select(live->store, name, &candidates);
    if (candidates.count > 1)
        failed(failure, "%s:%d: it names no namespace, and is live in several; choose one with -n",
               desired->file, desired->position.line);
    found = candidates.count == 1 ? candidates.items[0] : found;
    free(candidates.items);
    return found;
}

static json_t *unchecked_entry(const Stored *desired)
{
    const char *reason = "it is not among the live objects; if they are all that there is, "
                         "use --complete";
    json_t *entry = entry_with_verdict(desired, "unchecked", reason);
    json_array_append_new(
        json_at(entry, "objects"),
        json_pack("{sOsOsOsOsssbs[]s[{ssssss}]}", "apiVersion", json_at(entry, "apiVersion"),
                  "kind", json_at(entry, "kind"), "namespace", json_at(entry, "namespace"), "name",
                  json_at(entry, "name"), "action", "none", "restartsPods", false, "findings",
                  "notes", "type", "unchecked", "path", "", "message", reason));
    return entry;
}

static json_t *compare_pair(const Inventory *live, const json_t *desired, const json_t *objects,
                            specdrift_error *error)
{
    specdrift_options options = catalog_options(live->catalog, NULL);
    specdrift_report *report;
    if (specdrift_compare(&report, desired, json_array_get(objects, 0), &options, error))
        return NULL;
    json_t *entry = entry_of_report(live->catalog, report, objects);
    specdrift_report_free(report);
    return entry;
}

/* NULL on failure. */
static json_t *diff_one(const Inventory *live, const Stored *wanted, Failure *failure)
{
    const Stored *found = find_namesake(live, wanted, failure);
    if (!found && (*failure->message || !live->complete))
        return *failure->message ? NULL : unchecked_entry(wanted);
    json_t *desired = store_parse(wanted, NULL, false, failure);
    json_t *objects = json_array();
    json_t *entry = NULL;
    specdrift_error error;
    if (found)
        json_array_append_new(objects, store_parse(found, NULL, true, failure));
    if (!*failure->message && !(entry = compare_pair(live, desired, objects, &error))) {
        const Stored *culprit = found && has_prefix(error.message, found->kind) ? found : wanted;
        failed_in_file(failure, culprit->file, culprit->position, &error);
    }
    json_decref(objects);
    json_decref(desired);
    return entry;
}

/* Two groups may have a kind of one name, as Kubernetes and Knative have Service. */
static void put_compared(Results *results, const json_t *entry, const Stored *desired)
{
    char *shared = entry_key(entry);
    char *key = xprintf("%s\t%s\t%s", shared, desired->api_version, desired->namespace);
    results_put_as(results, key, entry);
    free(key);
    free(shared);
}

void diff_files(const Inventory *live, const Store *desired, Results *results)
{
    Matches all = {0};
    store_select(desired, (ObjectName){0}, &all);
    for (size_t i = 0; i < all.count; i++) {
        Failure failure = {""};
        json_t *entry = diff_one(live, all.items[i], &failure);
        if (!entry) {
            entry = entry_with_verdict(all.items[i], "error", failure.message);
            complain("%s", failure.message);
        }
        put_compared(results, entry, all.items[i]);
        json_decref(entry);
    }
    require_comparison(results, "no desired object is among the live ones");
    free(all.items);
}
