/* Checks live objects against recordings. */
#include "recording/judge.h"

#include "audit/clusters.h"

/* Few auditors may list Secrets, and their data is unchecked anyway. */
static void read_kinds_of(Source *source, const json_t *objects, unsigned flags)
{
    size_t i;
    const json_t *object;
    json_array_foreach (objects, i, object) {
        const char *kind = text_at(object, "kind");
        source_read(source, text_at(object, "apiVersion"), kind, equal(kind, "Secret") ? 0 : flags);
    }
}

void read_recorded_kinds(Source *source, RecordedResources selected)
{
    for (size_t i = 0; i < selected.count; i++) {
        read_kinds_of(source, json_at(selected.items[i].recording, "objects"), READ_REQUIRED);
        read_kinds_of(source, json_at(selected.items[i].recording, "sandbox.inputs"), 0);
    }
    source_read_common_kinds(source);
}

static void add_live(const Source *source, json_t *objects, ObjectName name)
{
    if (name.name && !object_among(objects, name.kind, name.name))
        json_array_append_new(objects, source_find(source, name));
}

json_t *live_objects_of(const Source *source, const RecordedResource *recorded)
{
    json_t *objects = source_owned_by(source, recorded->resource), *object;
    size_t i;
    json_array_foreach (json_at(recorded->recording, "objects"), i, object)
        add_live(source, objects, name_of(object));
    json_array_foreach (json_at(recorded->recording, "sandbox.inputs"), i, object) {
        ObjectName name = name_in(object);
        name.namespace = name_of(recorded->resource).namespace;
        add_live(source, objects, name);
    }
    return objects;
}

static json_t *compared_entry(const Inventory *inventory, const RecordedResource *recorded,
                              const json_t *objects)
{
    specdrift_options options = inventory_options(inventory, NULL);
    specdrift_report *report;
    specdrift_error error;
    if (specdrift_recording_check(&report, recorded->recording, recorded->resource, objects,
                                  &options, &error) != SPECDRIFT_OK) {
        catalog_hide_cause(inventory->catalog, &error);
        RecordedResource broken = {recorded->resource, .verdict = "error", .reason = error.message};
        complain_of_unrecorded(&broken, false);
        return unrecorded_entry(&broken);
    }
    json_t *entry = entry_of_report(inventory->catalog, report, objects);
    specdrift_report_free(report);
    return entry;
}

json_t *check_recorded(const Source *source, const RecordedResource *recorded,
                       const json_t *objects)
{
    const Inventory *inventory = &source->cluster.inventory;
    json_t *entry = recorded->verdict ? unrecorded_entry(recorded)
                                      : compared_entry(inventory, recorded, objects);
    json_object_set_new(entry, "spec", json_string("recording"));
    if (*inventory->context)
        json_object_set_new(entry, "context", json_of_text(inventory->context));
    return entry;
}

/* A resource may have been edited or deleted while the operator ran. Tells whether it exists. */
static bool reread_resource(Source *source, RecordedResource *recorded)
{
    ObjectName name = name_of(recorded->resource);
    source_read(source, name.api_version, name.kind, READ_REQUIRED);
    if (!source->is_cluster || cluster_is_unreadable(&source->cluster, name.kind))
        return true;
    json_t *resource = source_find(source, name);
    if (!resource)
        return false;
    json_decref(recorded->resource);
    recorded->resource = resource;
    return true;
}

/* Tells whether it has drifted. */
static bool audit_recorded(Source *source, RecordedResource *recorded)
{
    Results *results = source->cluster.results;
    bool exists = reread_resource(source, recorded);
    json_t *objects = live_objects_of(source, recorded);
    json_t *entry = check_recorded(source, recorded, objects);
    char *key = entry_key(entry);
    if (exists)
        results_put(results, entry);
    else
        results_remove(results, key);
    bool has_drifted = exists && json_is_true(json_at(entry, "needsUpdating"));
    free(key);
    json_decref(entry);
    json_decref(objects);
    return has_drifted;
}

void audit_recorded_resources(Source *source, RecordedResources selected, double settle)
{
    bool *has_drifted = xcalloc(selected.count, sizeof *has_drifted), any = false;
    source_forget(source);
    read_recorded_kinds(source, selected);
    for (size_t i = 0; i < selected.count; i++)
        any |= has_drifted[i] = audit_recorded(source, &selected.items[i]);
    if (any && source->is_cluster && settle > 0) {
        size_t list_failures = source->cluster.list_failures;
        wait_to_settle(settle);
        source_forget(source);
        read_recorded_kinds(source, selected);
        /* Objects that can no longer be seen are no proof that the drift is gone. */
        for (size_t i = 0; source->cluster.list_failures == list_failures && i < selected.count;
             i++)
            if (has_drifted[i])
                audit_recorded(source, &selected.items[i]);
    }
    free(has_drifted);
}
