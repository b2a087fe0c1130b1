/* Checks resources against today's objects before and after their edit, going by their specs. */
#include "audit/cluster_inspection.h"
#include "plan/internal.h"
#include "support/terminal.h"

/* A malformed resource needs nothing, and is reported when it is checked. */
static void add_needs(json_t *all, const Inventory *inventory, const json_t *resource)
{
    const Operator *operator_ =
        catalog_find(inventory->catalog, name_of(resource).api_version, name_of(resource).kind);
    json_t *needs = operator_ ? needs_of_resource(inventory, operator_, resource, NULL) : NULL;
    json_array_extend(all, needs);
    json_decref(needs);
}

/* A need with no name takes any object of its kind, unless it is only for those that are owned. */
static bool needs_every_config_map(const json_t *needs)
{
    const json_t *need;
    EACH_ITEM (need, needs)
        if (equal(name_in(need).kind, "ConfigMap") && !name_in(need).name &&
            !equal(text_at(need, "role"), "owned"))
            return true;
    return false;
}

/* A kind is listed once, so a Secret that is needed whole comes before one that is not. */
static void read_needs(LiveStore *source, const json_t *needs)
{
    const json_t *need;
    char *names = must(json_dumps(needs, JSON_COMPACT));
    EACH_ITEM (need, needs)
        live_add_namespace(source, name_in(need).namespace);
    live_forget(source);
    source->wanted_names = needs_every_config_map(needs) ? NULL : names;
    EACH_ITEM (need, needs)
        if (!json_at(need, "metadataOnly"))
            live_read(source, name_in(need).api_version, name_in(need).kind,
                      READ_REQUIRED | READ_SECRET_DATA);
    EACH_ITEM (need, needs)
        live_read(source, name_in(need).api_version, name_in(need).kind, READ_REQUIRED);
    source->wanted_names = NULL;
    free(names);
}

static Inspection inspect_resource(const LiveStore *source, const json_t *resource)
{
    Store *store = store_new();
    const Stored *stored = must((void *)store_json(store, resource));
    Inspection inspection = source->is_cluster ? cluster_inspect(&source->cluster, stored)
                                               : inspect(&source->cluster.inventory, stored);
    store_free(store);
    return inspection;
}

static void show_created_objects(const Inventory *inventory, const Inspection *after)
{
    json_t *rendered = NULL;
    specdrift_options options = inspection_options(after, inventory);
    if (after->report->needs_updating)
        specdrift_render(&rendered, after->input.operator_->spec, after->input.resource,
                         after->input.objects, !inventory->catalog->show_secrets, &options, NULL);
    show_created(after->report, json_at(rendered, "objects"));
    json_decref(rendered);
}

static void predict(LiveStore *source, const ResourceEdit *edit)
{
    const Inventory *inventory = &source->cluster.inventory;
    bool has_two_sides = edit->live && is_edited(edit);
    Inspection before = has_two_sides ? inspect_resource(source, edit->live) : (Inspection){0};
    stage_inputs(source, edit->inputs, "after");
    Inspection after = inspect_resource(source, edit->resource);
    stage_inputs(source, edit->inputs, "before");
    describe_edit(after.report, edit);
    mark_existing(after.report, is_edited(edit) ? before.report : after.report);
    if (has_two_sides)
        add_reach(inventory, edit, &before, &after);
    after.report->pauses_operator = before.is_checked &&
                                    before.report->verdict != VERDICT_SKIPPED &&
                                    after.report->verdict == VERDICT_SKIPPED;
    show_created_objects(inventory, &after);
    if (after.has_failed)
        complain("%s %s: %s", name_of(edit->resource).kind, name_of(edit->resource).name,
                 after.report->reason);
    results_put(source->cluster.results, after.report);
    inspection_free(&after);
    inspection_free(&before);
}

void predict_with_specs(LiveStore *source, ResourceEdits edits)
{
    json_t *needs = json_array();
    for (size_t i = 0; i < edits.count; i++) {
        add_needs(needs, &source->cluster.inventory, edits.items[i].resource);
        if (edits.items[i].live && json_array_size(edits.items[i].fields))
            add_needs(needs, &source->cluster.inventory, edits.items[i].live);
    }
    read_needs(source, needs);
    for (size_t i = 0; i < edits.count; i++)
        if (!edits.items[i].is_removed)
            predict(source, &edits.items[i]);
    json_decref(needs);
}
