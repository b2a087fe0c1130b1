/* Compares desired objects with live ones of the same name, without a spec. */
#include "audit/diff.h"

#include "support/terminal.h"

/*
 * Either object may omit its namespace. Returns NULL if there is no match, and also fills in
 * `failure` if there are several.
 */
static const Stored *find_live_object(const Inventory *live, const Stored *desired,
                                      Failure *failure)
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
    specdrift_options options = inventory_options(live, NULL);
    specdrift_report *report;
    if (specdrift_compare(&report, desired, json_array_get(objects, 0), &options, error))
        return NULL;
    json_t *entry = entry_of_report(live->catalog, report, objects);
    specdrift_report_free(report);
    return entry;
}

/* Returns the report entry for one desired object, or NULL on failure. */
static json_t *diff_one(const Inventory *live, const Stored *wanted, Failure *failure)
{
    const Stored *found = find_live_object(live, wanted, failure);
    if (!found && (*failure->message || !live->complete))
        return *failure->message ? NULL : unchecked_entry(wanted);
    json_t *desired = store_parse(wanted, false, failure);
    json_t *objects = json_array();
    json_t *entry = NULL;
    specdrift_error error;
    if (found)
        json_array_append_new(objects, store_parse(found, true, failure));
    if (!*failure->message && !(entry = compare_pair(live, desired, objects, &error))) {
        const Stored *at_fault = found && is_live_object_error(&error, NULL) ? found : wanted;
        catalog_hide_cause(live->catalog, &error);
        failed_in_file(failure, at_fault->file, at_fault->position, &error);
    }
    json_decref(objects);
    json_decref(desired);
    return entry;
}

/*
 * The key includes the apiVersion because two groups may share a kind's name, as Kubernetes and
 * Knative do with Service.
 */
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
