/* Checks live objects against recordings. */
#include "recording/judge.h"

#include "audit/inspection.h"
#include "check/for_program.h"

/* Few auditors may list Secrets, and their data is unchecked anyway. */
static void read_kinds_of(LiveStore *source, const json_t *objects, unsigned flags)
{
    size_t i;
    const json_t *object;
    json_array_foreach (objects, i, object) {
        const char *kind = text_at(object, "kind");
        live_read(source, text_at(object, "apiVersion"), kind, equal(kind, "Secret") ? 0 : flags);
    }
}

void read_recorded_kinds(LiveStore *source, RecordedResources selected)
{
    for (size_t i = 0; i < selected.count; i++) {
        read_kinds_of(source, json_at(selected.items[i].recording, "objects"), READ_REQUIRED);
        read_kinds_of(source, json_at(selected.items[i].recording, "sandbox.inputs"), 0);
    }
    live_read_common_kinds(source);
}

static void add_live(const LiveStore *source, json_t *objects, ObjectName name)
{
    if (name.name && !object_among(objects, name.kind, name.name))
        json_array_append_new(objects, live_find(source, name));
}

json_t *live_objects_of(const LiveStore *source, const RecordedResource *recorded)
{
    json_t *objects = live_owned_by(source, recorded->resource), *object;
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

static Report *compared(const Inventory *inventory, const RecordedResource *recorded,
                        const json_t *objects)
{
    specdrift_options options = inventory_options(inventory, NULL);
    Report *report;
    specdrift_error error;
    if (check_with_recording(&report, recorded->recording, recorded->resource, objects, &options,
                             &error) == SPECDRIFT_OK)
        return report;
    catalog_hide_cause(inventory->catalog, &error);
    complain_of_unrecorded(&(RecordedResource){recorded->resource, .reason = error.message}, false);
    return report_with_verdict(name_of(recorded->resource), VERDICT_ERROR, error.message);
}

Report *check_recorded(const LiveStore *source, const RecordedResource *recorded,
                       const json_t *objects)
{
    const Inventory *inventory = &source->cluster.inventory;
    Report *report = recorded->verdict
                         ? report_without_recording(name_of(recorded->resource), recorded->verdict,
                                                    recorded->reason)
                         : compared(inventory, recorded, objects);
    complete_report(report, inventory, objects);
    report->spec = "recording";
    return report;
}
