/* Runs the library's check on resources, and turns its reports into entries for the user. */
#include "audit/inspection.h"

#include "audit/resource_health.h"
#include "audit/waivers.h"
#include "inventory/autoscalers.h"
#include "inventory/server_facts.h"
#include "support/terminal.h"
#include "support/threads.h"

#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { MAX_WORKERS = 4, RESOURCES_PER_WORKER = 50 };

/* In files, either side may omit its namespace, and they still match. */
static bool is_same_object(ObjectName a, ObjectName b)
{
    return equal(a.kind, b.kind) && equal(a.name, b.name) && equal(a.api_version, b.api_version) &&
           (!*a.namespace || !*b.namespace || equal(a.namespace, b.namespace));
}

static json_t *entry_among(const json_t *entries, ObjectName object)
{
    size_t i;
    json_t *entry;
    json_array_foreach (entries, i, entry)
        if (is_same_object(name_in(entry), object))
            return entry;
    return NULL;
}

json_t *entry_for_object(const json_t *report, ObjectName object)
{
    return entry_among(json_object_get(report, "objects"), object);
}

/* Gives a new map from each name, found at `path`, to the array of the items that have it. */
static json_t *grouped_by_name(const json_t *items, const char *path)
{
    json_t *groups = json_object();
    size_t i;
    json_t *item;
    json_array_foreach (items, i, item) {
        const char *name = text_at(item, path);
        if (!json_object_get(groups, name))
            json_object_set_new_nocheck(groups, name, json_array());
        json_array_append(json_object_get(groups, name), item);
    }
    return groups;
}

json_t *object_for_entry(const json_t *objects, const json_t *entry)
{
    ObjectName wanted = name_in(entry);
    size_t i;
    json_t *object;
    json_array_foreach (objects, i, object)
        if (equal(text_at(object, "kind"), wanted.kind) &&
            is_same_object(wanted, (ObjectName){text_at(object, "apiVersion"), wanted.kind,
                                                text_at(object, "metadata.namespace"),
                                                text_at(object, "metadata.name")}))
            return object;
    return NULL;
}

/* Half of an object's bytes are its managedFields, so they are parsed only where they matter. */
static bool add_managed_fields(Inspection *inspection, Failure *failure)
{
    json_t *entries =
        grouped_by_name(json_at(specdrift_report_json(inspection->report), "objects"), "name");
    bool ok = true;
    for (size_t i = 0; ok && i < inspection->input.sources.count; i++) {
        const Stored *source = inspection->input.sources.items[i];
        if (source->has_managed_fields &&
            !json_at(json_array_get(inspection->input.objects, i), "metadata.managedFields") &&
            entry_among(json_object_get(entries, source->name), stored_name(source)))
            ok = json_array_set_new(inspection->input.objects, i,
                                    store_parse(source, true, failure)) == 0;
    }
    json_decref(entries);
    return ok;
}

specdrift_options inspection_options(const Inspection *inspection, const Inventory *inventory)
{
    specdrift_options options = inventory_options(inventory, inspection->input.operator_);
    options.unavailable = inspection->unavailable;
    options.server_version = json_string_value(inspection->server_version);
    return options;
}

/* Returns whether the server has told anything that the check must take into account. */
static bool ask_server(Inspection *inspection, Client *client)
{
    const json_t *report = specdrift_report_json(inspection->report);
    inspection->unavailable = find_unavailable(client, report);
    inspection->server_version = find_server_version(client, report);
    return inspection->unavailable || inspection->server_version;
}

static bool check(Inspection *inspection, const Inventory *inventory, const Stored *resource,
                  Failure *failure)
{
    specdrift_options options = inspection_options(inspection, inventory);
    specdrift_error error;
    specdrift_report_free(inspection->report);
    if (check_input_run(&inspection->report, &inspection->input, inspection->input.objects,
                        &options, &error) == SPECDRIFT_OK)
        return true;
    catalog_hide_cause(inventory->catalog, &error);
    return failed_on_input(failure, &inspection->input, resource, &error);
}

static void add_health(json_t *entry, const json_t *subject)
{
    json_t *health;
    if (specdrift_health(&health, subject, time(NULL), NULL) == SPECDRIFT_OK)
        json_object_set_new_nocheck(entry, "health", health);
}

/* Copy a report just deeply enough to add "health" to it and to each of its objects. */
static json_t *with_own_entries(const json_t *report)
{
    json_t *copy = json_copy((json_t *)report);
    json_t *objects = json_array();
    size_t i;
    json_t *object;
    json_array_foreach (json_object_get(report, "objects"), i, object)
        json_array_append_new(objects, json_copy(object));
    json_object_set_new_nocheck(copy, "objects", objects);
    return copy;
}

json_t *entry_of_report(const Catalog *catalog, const specdrift_report *report,
                        const json_t *objects)
{
    json_t *entry = NULL;
    if (catalog->show_secrets)
        entry = with_own_entries(specdrift_report_json(report));
    else
        specdrift_report_masked(&entry, report, NULL);
    json_t *live_objects = json_array();
    json_t *by_name = grouped_by_name(objects, "metadata.name");
    size_t i;
    json_t *object_entry;
    json_array_foreach (json_object_get(must(entry), "objects"), i, object_entry) {
        json_t *object =
            object_for_entry(json_object_get(by_name, text_at(object_entry, "name")), object_entry);
        if (object) {
            add_health(object_entry, object);
            json_array_append(live_objects, object);
        }
    }
    if (json_array_size(live_objects))
        add_health(entry, live_objects);
    json_decref(live_objects);
    json_decref(by_name);
    return entry;
}

json_t *entry_with_verdict(const Stored *resource, const char *verdict, const char *reason)
{
    return json_pack("{sososososssosbs[]s[]}", "apiVersion", json_of_text(resource->api_version),
                     "kind", json_of_text(resource->kind), "namespace",
                     json_of_text(resource->namespace), "name", json_of_text(resource->name),
                     "verdict", verdict, "reason", json_of_text(reason), "needsUpdating", false,
                     "notes", "objects");
}

/* The library cannot tell an object that came without managedFields from one whose were not parsed.
 */
static void count_without_managed_fields(const Inspection *inspection)
{
    json_t *entries = NULL;
    json_int_t count = 0;
    for (size_t i = 0; i < inspection->input.sources.count; i++) {
        const Stored *source = inspection->input.sources.items[i];
        if (source->has_managed_fields)
            continue;
        entries =
            entries ? entries : grouped_by_name(json_at(inspection->entry, "objects"), "name");
        count += entry_among(json_object_get(entries, source->name), stored_name(source)) != NULL;
    }
    if (count)
        json_object_set_new(inspection->entry, "withoutManagedFields", json_integer(count));
    json_decref(entries);
}

/* Each check may show that more has to be read, and is then repeated with that. */
static bool check_fully(Inspection *inspection, const Inventory *inventory, const Stored *resource,
                        Failure *failure)
{
    bool ok = check(inspection, inventory, resource, failure);
    if (ok && specdrift_report_lacks_managed_fields(inspection->report))
        ok = add_managed_fields(inspection, failure) &&
             check(inspection, inventory, resource, failure);
    else if (ok && specdrift_report_needs_updating(inspection->report))
        ok = add_managed_fields(inspection, failure); /* They show who has undone a patch. */
    if (ok && add_autoscalers(inspection->input.objects, inventory,
                              specdrift_report_json(inspection->report)))
        ok = check(inspection, inventory, resource, failure);
    if (ok && inventory->client && ask_server(inspection, inventory->client))
        ok = check(inspection, inventory, resource, failure);
    return ok;
}

static void make_entry(Inspection *inspection, const Catalog *catalog)
{
    inspection->entry = entry_of_report(catalog, inspection->report, inspection->input.objects);
    add_own_health(inspection->entry, catalog, inspection->input.resource);
    if (catalog->audits)
        count_without_managed_fields(inspection);
    review_own_waivers(inspection->entry, catalog, inspection->input.resource);
}

static json_t *entry_without_recording(const Inspection *inspection, const Stored *resource)
{
    const Recorded *recorded = inspection->input.recorded;
    Stored named = *resource;
    named.namespace = text_at(inspection->input.resource, "metadata.namespace");
    json_t *entry = entry_with_verdict(&named, recorded->verdict, recorded->reason);
    if (equal(recorded->verdict, "unchecked"))
        json_array_append_new(json_at(entry, "notes"),
                              json_pack("{ssssso}", "type", "unchecked", "path", "", "message",
                                        json_of_text(recorded->reason)));
    return entry;
}

Inspection inspect(const Inventory *inventory, const Stored *resource)
{
    Inspection inspection = {0};
    const CheckInput *input = &inspection.input;
    Failure failure;
    bool ok = check_input_gather(&inspection.input, inventory, resource, &failure);
    if (ok && input->recorded && !input->recorded->recording) {
        inspection.entry = entry_without_recording(&inspection, resource);
    } else if (ok && check_fully(&inspection, inventory, resource, &failure)) {
        make_entry(&inspection, inventory->catalog);
    } else {
        specdrift_report_free(inspection.report);
        inspection.report = NULL;
        inspection.has_failed = true;
        inspection.entry = entry_with_verdict(resource, "error", failure.message);
    }
    if (!json_at(inspection.entry, "spec"))
        json_object_set_new(inspection.entry, "spec",
                            json_string(input->recorded ? "recording" : input->operator_->name));
    if (*inventory->context)
        json_object_set_new_nocheck(inspection.entry, "context", json_of_text(inventory->context));
    return inspection;
}

void inspection_free(Inspection *inspection)
{
    check_input_free(&inspection->input);
    json_decref(inspection->unavailable);
    json_decref(inspection->server_version);
    json_decref(inspection->entry);
    specdrift_report_free(inspection->report);
}

typedef struct {
    const Inventory *inventory;
    Matches resources;
    Results *results;
    atomic_size_t next;
} Work;

static void *work(void *context)
{
    Work *shared = context;
    for (size_t i; (i = shared->next++) < shared->resources.count;) {
        const Stored *resource = shared->resources.items[i];
        Inspection inspection = inspect(shared->inventory, resource);
        if (inspection.has_failed)
            complain("%s %s%s%s: %s", resource->kind, resource->namespace,
                     *resource->namespace ? "/" : "", resource->name,
                     text_at(inspection.entry, "reason"));
        results_put(shared->results, inspection.entry);
        inspection_free(&inspection);
        if (i % 500 == 499)
            show_progress("Checked %zu of %zu", i + 1, shared->resources.count);
    }
    return NULL;
}

void inspect_all(const Inventory *inventory, Matches resources, Results *results)
{
    Work shared = {inventory, resources, results, 0};
    size_t cores = (size_t)sysconf(_SC_NPROCESSORS_ONLN), workers = 1;
    while (workers < MAX_WORKERS && workers < cores &&
           workers * RESOURCES_PER_WORKER < resources.count)
        workers++;
    run_on_threads(workers, work, &shared);
    show_progress("%s", "");
}

void inspect_crd(const Operator *operator_, const json_t *crd, const char *context,
                 Results *results)
{
    json_t *diagnosis;
    specdrift_crd_diagnose(&diagnosis, crd, NULL, NULL);
    size_t i;
    size_t j;
    const json_t *version;
    const json_t *problem;
    json_array_foreach (json_at(diagnosis, "versions"), i, version)
        json_array_foreach (json_at(version, "problems"), j, problem)
            if (equal(text_at(problem, "severity"), "error") ||
                equal(text_at(problem, "code"), "no-status-subresource"))
                json_array_append_new(
                    results->warnings,
                    json_pack("{sosssOsOsOsOsO}", "context", json_of_text(context), "spec",
                              operator_->name, "crd", json_at(diagnosis, "name"), "version",
                              json_at(version, "name"), "code", json_at(problem, "code"), "message",
                              json_at(problem, "message"), "remedy", json_at(problem, "remedy")));
    json_decref(diagnosis);
}

void require_comparison(Results *results, const char *advice)
{
    Counts counts = results_count(results);
    if (counts.resources && counts.not_compared == counts.resources && !counts.objects)
        results_add_error(results, "there is nothing to compare: %s", advice);
}
