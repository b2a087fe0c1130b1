/* Has the operator make each edit in the sandbox, and checks the live objects with that result. */
#include "plan/internal.h"

#include "report/plan_totals.h"
#include "support/terminal.h"

typedef struct {
    LiveStore *source;
    const Recorder *recorder;
    RecordedResources edited;
    /* These are in the same order. */
    RecordedResources today; /* A new resource stands for itself. */
    Report **reports;
    FoundEffects *effects; /* It starts with those of the CRD, if that is new. */
} Work;

/* ---- Trying ---- */

static Report *check(const Work *work, const RecordedResource *fresh)
{
    Inspection inspection = inspect_resource(work->source, fresh->resource, fresh);
    Report *report = report_hold(inspection.report);
    if (inspection.has_failed)
        complain("%s %s: %s", report->identity.kind, report->identity.name, report->reason);
    inspection_free(&inspection);
    return report;
}

/* What an audit of the resource reads, but for the operator's Deployment and what is elsewhere. */
static json_t *live_installation(const Work *work, const RecordedResource *fresh)
{
    Inspection inspection = inspect_resource(work->source, fresh->resource, fresh);
    json_t *objects = json_array(), *object;
    EACH_ITEM (object, inspection.input.objects) {
        Identity name = name_of(object);
        if ((!*name.namespace || same_text(name.namespace, name_of(fresh->resource).namespace)) &&
            !is_same_object(name, name_of(work->recorder->deployment)))
            json_array_append(objects, object);
    }
    inspection_free(&inspection);
    return objects;
}

static Report *try_and_check(const Work *work, RecordedResource *recorded)
{
    json_t *objects = live_installation(work, recorded);
    size_t index = (size_t)(recorded - work->edited.items);
    json_t *edit = try_edit(work->recorder->sandbox, recorded, &work->today.items[index], objects);
    if (edit) {
        add_effects_of_trial(&work->effects[index], objects, dig(edit, "after"));
        json_object_set_new(dig(recorded->recording, "sandbox"), "edit", edit);
    } else {
        complain_of_unrecorded(recorded, !work->source->cluster.inventory.catalog->hide_values);
    }
    Report *report = check(work, recorded);
    json_object_del(dig(recorded->recording, "sandbox"), "edit");
    show_created(report, dig(recorded->masked, "objects"));
    json_decref(objects);
    return report;
}

static void try_namespace(Batch namespace, void *context)
{
    const Work *work = context;
    for (size_t i = 0; i < namespace.count; i++) {
        show_progress("Trying the edit of %s", name_of(namespace.items[i]->resource).name);
        work->reports[namespace.items[i] - work->edited.items] =
            try_and_check(work, namespace.items[i]);
    }
}

static void try_all(Work *work)
{
    Sandbox *sandbox = work->recorder->sandbox;
    work->reports = xcalloc(work->edited.count, sizeof *work->reports);
    for (size_t i = 0; i < work->edited.count; i++)
        if (work->edited.items[i].verdict)
            work->reports[i] = check(work, &work->edited.items[i]);
    Trial *classes = copy_storage_classes(sandbox, work->source);
    for_each_namespace(work->edited, sandbox_capacity(sandbox), try_namespace, work);
    show_progress("%s", "");
    trial_close(classes);
    for (size_t i = 0; i < work->edited.count; i++) {
        if (work->reports[i])
            give_effects(work->reports[i], &work->effects[i]);
        pool_release(&work->effects[i].pool);
    }
    free(work->effects);
}

/* After an interruption, some resources have no report. */
static void put_reports(const Work *work)
{
    for (size_t i = 0; i < work->edited.count; i++) {
        if (work->reports[i])
            results_put(work->source->cluster.results, work->reports[i]);
        specdrift_report_free(work->reports[i]);
    }
    free((void *)work->reports);
}

static void read_for(LiveStore *source, RecordedResources selected)
{
    json_t *needs = json_array();
    for (size_t i = 0; i < selected.count; i++) {
        json_t *own = needs_of_recording(selected.items[i].recording,
                                         name_of(selected.items[i].resource).namespace);
        json_array_extend(needs, own);
        json_decref(own);
    }
    read_needs(source, needs);
    json_decref(needs);
}

/* ---- Edits ---- */

static RecordedResources record(const Work *work, const json_t *resources)
{
    RecordedResources selected = recorded_resources_of(work->source, resources);
    recorder_record(work->recorder, work->source, selected);
    return selected;
}

static void stage_all(LiveStore *source, ResourceEdits edits, const char *side)
{
    for (size_t i = 0; i < edits.count; i++)
        stage_inputs(source, edits.items[i].inputs, side);
}

/* The operator first meets the live resource, which may name other objects than the edited one. */
static void record_edits(Work *work, ResourceEdits edits)
{
    LiveStore *source = work->source;
    json_t *edited = json_array(), *today = json_array();
    for (size_t i = 0; i < edits.count; i++) {
        const ResourceEdit *edit = &edits.items[i];
        json_array_append(edited, edit->resource);
        json_array_append(today, edit->live ? edit->live : edit->resource);
    }
    json_t *both = json_pack("[OO]", edited, today);
    char *names = must(json_dumps(both, JSON_COMPACT));
    source->wanted_names = names;
    work->today = recorded_resources_of(source, today);
    gather_inputs(source, work->today, work->recorder->kinds);
    stage_all(source, edits, "after");
    work->edited = record(work, edited);
    source->wanted_names = NULL;
    for (size_t i = 0; i < edits.count && !*sandbox_stop_flag(); i++)
        if (work->edited.items[i].verdict && work->edited.items[i].verdict != VERDICT_SKIPPED)
            complain_of_unrecorded(&work->edited.items[i],
                                   !source->cluster.inventory.catalog->hide_values);
    free(names);
    json_decref(both);
    json_decref(today);
    json_decref(edited);
}

/* Only a fresh run of the live resource tells which of the findings that stay were there before. */
static bool needs_earlier_run(const ResourceEdit *edit, const Report *report)
{
    return report && edit->live && is_edited(edit) && plan_totals_of(report).never_made;
}

static void mark_existing_drift(const Work *work, ResourceEdits edits)
{
    json_t *resources = json_array();
    for (size_t i = 0; i < edits.count; i++)
        if (needs_earlier_run(&edits.items[i], work->reports[i]))
            json_array_append(resources, edits.items[i].live);
    char *names = must(json_dumps(resources, JSON_COMPACT));
    work->source->wanted_names = names;
    RecordedResources earlier =
        json_array_size(resources) ? record(work, resources) : (RecordedResources){0};
    work->source->wanted_names = NULL;
    if (earlier.count)
        read_for(work->source, earlier);
    for (size_t i = 0, next = 0; i < edits.count; i++) {
        Report *report = work->reports[i];
        if (next < earlier.count && needs_earlier_run(&edits.items[i], report)) {
            Report *before = check(work, &earlier.items[next++]);
            mark_existing(report, before);
            specdrift_report_free(before);
        } else if (report && !is_edited(&edits.items[i])) {
            mark_existing(report, report);
        }
    }
    recorded_resources_free(&earlier);
    free(names);
    json_decref(resources);
}

/* The sandbox has placeholders for a Secret's data, and nothing is deleted there. */
static void add_untried_inputs(Report *report, const ResourceEdit *edit)
{
    const json_t *input;
    EACH_ITEM (input, edit->inputs)
        if (!dig(input, "after") || same_text(text_at(input, "after.kind"), "Secret"))
            add_changed_input(report, input);
}

void predict_with_operator(LiveStore *source, const Recorder *recorder, ResourceEdits all)
{
    ResourceEdits edits = {0};
    for (size_t i = 0; i < all.count; i++)
        if (!all.items[i].is_removed)
            *APPEND(edits.items, edits.count) = all.items[i];
    if (!edits.count)
        return;
    Work work = {source, recorder, .effects = xcalloc(edits.count, sizeof(FoundEffects))};
    record_edits(&work, edits);
    read_for(source, work.edited);
    stage_all(source, edits, "after");
    try_all(&work);
    stage_all(source, edits, "before");
    mark_existing_drift(&work, edits);
    for (size_t i = 0; i < edits.count; i++) {
        if (!work.reports[i])
            continue;
        describe_edit(work.reports[i], &edits.items[i]);
        add_untried_inputs(work.reports[i], &edits.items[i]);
    }
    put_reports(&work);
    recorded_resources_free(&work.edited);
    recorded_resources_free(&work.today);
    free(edits.items);
}

/* ---- Upgrades ---- */

void predict_upgrade(LiveStore *source, const Recorder *recorder, RecordedResources selected)
{
    Work work = {source, recorder, selected, selected,
                 .effects = xcalloc(selected.count, sizeof(FoundEffects))};
    for (size_t i = 0; i < selected.count; i++) {
        RecordedResource *recorded = &selected.items[i];
        add_effects_of_crd(&work.effects[i], crd_for(recorder->crds, recorded->resource),
                           recorded->resource);
        const Effect *first = work.effects[i].list.items;
        /* The sandbox's server refuses such a resource, so it cannot be tried. */
        if (first && first->type == EFFECT_INVALID)
            leave_unrecorded(recorded, VERDICT_BLOCKED, "%s", first->message);
    }
    read_for(source, selected);
    try_all(&work);
    for (size_t i = 0; i < selected.count; i++)
        if (work.reports[i])
            work.reports[i]->upgrade = upgrade_verdict(work.reports[i]);
    put_reports(&work);
}
