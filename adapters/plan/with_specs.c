/* Checks resources against today's objects before and after their edit, going by their specs. */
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

static void show_created_objects(const Inventory *inventory, const Inspection *after)
{
    json_t *rendered = NULL;
    specdrift_options options = inspection_options(after, inventory);
    if (after->report->needs_updating)
        specdrift_render(&rendered, after->input.operator_->spec, after->input.resource,
                         after->input.objects, !inventory->catalog->show_secrets, &options, NULL);
    show_created(after->report, dig(rendered, "objects"));
    json_decref(rendered);
}

static void predict(LiveStore *source, const ResourceEdit *edit)
{
    const Inventory *inventory = &source->cluster.inventory;
    bool has_two_sides = edit->live && is_edited(edit);
    Inspection before =
        has_two_sides ? inspect_resource(source, edit->live, NULL) : (Inspection){0};
    stage_inputs(source, edit->inputs, "after");
    Inspection after = inspect_resource(source, edit->resource, NULL);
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
    const json_t *need;
    EACH_ITEM (need, needs)
        live_add_namespace(source, name_in(need).namespace);
    read_needs(source, needs);
    for (size_t i = 0; i < edits.count; i++)
        if (!edits.items[i].is_removed)
            predict(source, &edits.items[i]);
    json_decref(needs);
}
