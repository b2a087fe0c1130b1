/* Runs the library's check on resources, and adds to its reports what only the program knows. */
#include "audit/inspection.h"

#include "audit/resource_health.h"
#include "audit/waivers.h"
#include "inventory/autoscalers.h"
#include "inventory/server_facts.h"
#include "support/terminal.h"
#include "support/threads.h"

#include <stdatomic.h>
#include <unistd.h>

enum { MAX_WORKERS = 4, RESOURCES_PER_WORKER = 50 };

json_t *find_object(const json_t *objects, Identity name)
{
    json_t *object;
    EACH_ITEM (object, objects)
        if (same_text(text_at(object, "kind"), name.kind) && is_same_object(name, name_of(object)))
            return object;
    return NULL;
}

/*
 * For each of `objects`, its part of the report, or NULL. A resource may have thousands, so they
 * are paired through their names. The caller frees the array.
 */
static ReportObject **pair_with_report(const json_t *objects, const Report *report)
{
    json_t *by_name = json_object(), *object, *position;
    for (size_t i = 0; i < report->objects.count; i++) {
        const char *name = report->objects.items[i].identity.name;
        if (!json_object_get(by_name, name))
            json_object_set_new_nocheck(by_name, name, json_array());
        json_array_append_new(json_object_get(by_name, name), json_integer((json_int_t)i));
    }
    ReportObject **pairs = xcalloc(json_array_size(objects), sizeof *pairs);
    EACH_ITEM (object, objects) {
        const json_t *positions = json_object_get(by_name, text_at(object, "metadata.name"));
        EACH_ITEM (position, positions) {
            ReportObject *candidate = &report->objects.items[json_integer_value(position)];
            if (!pairs[object_index] && is_same_object(candidate->identity, name_of(object)))
                pairs[object_index] = candidate;
        }
    }
    json_decref(by_name);
    return pairs;
}

/* ---- Checking ---- */

/* Half of an object's bytes are its managedFields, so they are parsed only where they matter. */
static bool add_managed_fields(Inspection *inspection, Failure *failure)
{
    const CheckInput *input = &inspection->input;
    ReportObject **pairs = pair_with_report(input->objects, inspection->report);
    bool ok = true;
    for (size_t i = 0; ok && i < input->sources.count; i++)
        if (pairs[i] && input->sources.items[i]->has_managed_fields &&
            !dig(json_array_get(input->objects, i), "metadata.managedFields"))
            ok = json_array_set_new(input->objects, i,
                                    store_parse(input->sources.items[i], true, failure)) == 0;
    free((void *)pairs);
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
static bool ask_server(Inspection *inspection, const Inventory *inventory)
{
    inspection->unavailable = find_unavailable(inventory->client, inspection->report);
    note_unlisted_autoscalers(&inspection->unavailable, inventory);
    inspection->server_version = find_server_version(inventory->client, inspection->report);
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

/* Each check may show that more has to be read, and is then repeated with that. */
static bool check_fully(Inspection *inspection, const Inventory *inventory, const Stored *resource,
                        Failure *failure)
{
    bool ok = check(inspection, inventory, resource, failure);
    if (ok && inspection->report->lacks_managed_fields)
        ok = add_managed_fields(inspection, failure) &&
             check(inspection, inventory, resource, failure);
    else if (ok && inspection->report->needs_updating && inventory->client)
        ok = add_managed_fields(inspection, failure); /* They show who has undone a patch. */
    if (ok && add_autoscalers(inspection->input.objects, inventory, inspection->report))
        ok = check(inspection, inventory, resource, failure);
    if (ok && inventory->client && ask_server(inspection, inventory))
        ok = check(inspection, inventory, resource, failure);
    return ok;
}

/* ---- Completing a report ---- */

void complete_report(Report *report, const Inventory *inventory, const json_t *objects)
{
    ReportObject **pairs = pair_with_report(objects, report);
    const json_t *object;
    EACH_ITEM (object, objects)
        if (pairs[object_index] && !pairs[object_index]->health.level)
            pairs[object_index]->health = plain_health_of(&report->pool, object);
    EACH_IN (each, report->objects)
        if (each->health.level > report->health.level)
            report->health = health_in_short(&report->pool, each->health, &each->identity);
    free((void *)pairs);
    report->context = text_in(report, inventory->context);
    report->showing = inventory->catalog->show_secrets ? SHOW_ALL : report->showing;
}

/* A resource that is not ready speaks for its objects, unless one of those is worse. */
static void add_own_health(Report *report, const Catalog *catalog, const json_t *resource)
{
    Health own = has_own_health(catalog, resource)
                     ? health_of_object(&report->pool, catalog, resource, NULL)
                     : (Health){HEALTH_NONE};
    if (own.level > HEALTH_CURRENT && own.level >= report->health.level)
        report->health = health_in_short(&report->pool, own, &report->identity);
}

static void complete_for_resource(Report *report, const CheckInput *input,
                                  const Inventory *inventory)
{
    complete_report(report, inventory, input->objects);
    add_own_health(report, inventory->catalog, input->resource);
    review_own_waivers(report, inventory->catalog, input->resource);
}

/* The library cannot tell an object that came without managedFields from one whose were not parsed.
 */
static size_t count_without_managed_fields(const Inspection *inspection)
{
    const CheckInput *input = &inspection->input;
    ReportObject **pairs = NULL;
    size_t count = 0;
    for (size_t i = 0; i < input->sources.count; i++) {
        if (input->sources.items[i]->has_managed_fields)
            continue;
        pairs = pairs ? pairs : pair_with_report(input->objects, inspection->report);
        count += pairs[i] != NULL;
    }
    free((void *)pairs);
    return count;
}

static Report *report_without_recording(Identity resource, Verdict verdict, const char *reason)
{
    Report *report = report_with_verdict(resource, verdict, reason);
    if (verdict == VERDICT_UNCHECKED)
        add_note_to(&report->pool, &report->notes, NOTE_UNCHECKED, "", report->reason);
    return report;
}

/* ---- Inspecting ---- */

Inspection inspect(const Inventory *inventory, const Stored *resource)
{
    Inspection inspection = {0};
    const CheckInput *input = &inspection.input;
    Failure failure;
    bool ok = check_input_gather(&inspection.input, inventory, resource, &failure);
    if (ok && input->recorded && !input->recorded->recording) {
        inspection.report = report_without_recording(
            name_of(input->resource), input->recorded->verdict, input->recorded->reason);
    } else if (ok && check_fully(&inspection, inventory, resource, &failure)) {
        inspection.is_checked = true;
        complete_for_resource(inspection.report, input, inventory);
        if (inventory->catalog->audits)
            inspection.report->without_managed_fields = count_without_managed_fields(&inspection);
    } else {
        specdrift_report_free(inspection.report);
        inspection.has_failed = true;
        inspection.report =
            report_with_verdict(stored_name(resource), VERDICT_ERROR, failure.message);
    }
    inspection.report->spec = input->recorded ? "recording" : input->operator_->name;
    inspection.report->context = text_in(inspection.report, inventory->context);
    inspection.shown = report_hold(inspection.report);
    return inspection;
}

Inspection inspection_of(Report *report)
{
    return (Inspection){.report = report, .shown = report_hold(report)};
}

void inspect_with_admitted(Inspection *inspection, const Inventory *inventory)
{
    specdrift_options options = inspection_options(inspection, inventory);
    options.admitted = inspection->admitted;
    Report *shown;
    if (check_input_run(&shown, &inspection->input, inspection->input.objects, &options, NULL) !=
        SPECDRIFT_OK)
        return;
    complete_for_resource(shown, &inspection->input, inventory);
    shown->spec = inspection->report->spec;
    shown->without_managed_fields = inspection->report->without_managed_fields;
    specdrift_report_free(inspection->shown);
    inspection->shown = shown;
}

void inspection_free(Inspection *inspection)
{
    check_input_free(&inspection->input);
    json_decref(inspection->unavailable);
    json_decref(inspection->server_version);
    json_decref(inspection->admitted);
    specdrift_report_free(inspection->shown);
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
                     *resource->namespace ? "/" : "", resource->name, inspection.report->reason);
        results_put(shared->results, inspection.report);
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
    const json_t *version;
    const json_t *problem;
    EACH_ITEM (version, dig(diagnosis, "versions"))
        EACH_ITEM (problem, dig(version, "problems"))
            if (same_text(text_at(problem, "severity"), "error") ||
                same_text(text_at(problem, "code"), "no-status-subresource"))
                json_array_append_new(
                    results->warnings,
                    json_pack("{sosssOsOsOsOsO}", "context", json_of_text(context), "spec",
                              operator_->name, "crd", dig(diagnosis, "name"), "version",
                              dig(version, "name"), "code", dig(problem, "code"), "message",
                              dig(problem, "message"), "remedy", dig(problem, "remedy")));
    json_decref(diagnosis);
}

void require_comparison(Results *results, const char *advice)
{
    Counts counts = results_count(results);
    if (counts.resources && counts.not_compared == counts.resources && !counts.objects)
        results_add_error(results, "there is nothing to compare: %s", advice);
}
