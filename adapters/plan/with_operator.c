/* Has the operator make each edit in the sandbox, and checks the live objects with that result. */
#include "plan/internal.h"

#include "recording/judge.h"
#include "support/terminal.h"

typedef struct {
    const Source *source;
    Sandbox *sandbox;
    RecordedResources edited;
    RecordedResources today; /* In the same order. A new resource stands for itself. */
} Work;

static json_t *entry_for(const Work *work, RecordedResource *recorded)
{
    json_t *objects = live_objects_of(work->source, recorded);
    const RecordedResource *today = &work->today.items[recorded - work->edited.items];
    json_t *edit = try_edit(work->sandbox, recorded, today, objects);
    if (edit)
        json_object_set_new(json_at(recorded->recording, "sandbox"), "edit", edit);
    else
        complain_of_unrecorded(recorded, true);
    json_t *entry = check_recorded(work->source, recorded, objects);
    json_object_del(json_at(recorded->recording, "sandbox"), "edit");
    json_decref(objects);
    return entry;
}

static void put_entry(const Source *source, json_t *entry)
{
    results_put(source->cluster.results, entry);
    json_decref(entry);
}

static void predict_namespace(Batch namespace, void *context)
{
    const Work *work = context;
    for (size_t i = 0; i < namespace.count; i++) {
        show_progress("Trying the edit of %s", name_of(namespace.items[i]->resource).name);
        put_entry(work->source, entry_for(work, namespace.items[i]));
    }
}

/* The operator first meets the live resource, which may name other objects than the edited one. */
static RecordedResources as_of_today(Source *source, const Recorder *recorder,
                                     RecordedResources edited)
{
    json_t *resources = json_array();
    for (size_t i = 0; i < edited.count; i++) {
        json_t *live = source_find(source, name_of(edited.items[i].resource));
        json_array_append(resources, live ? live : edited.items[i].resource);
        json_decref(live);
    }
    RecordedResources today = recorded_resources_of(source, resources);
    gather_inputs(source, today, recorder->kinds);
    json_decref(resources);
    return today;
}

void predict_with_operator(Source *source, const Recorder *recorder, RecordedResources selected)
{
    read_recorded_kinds(source, selected);
    for (size_t i = 0; i < selected.count; i++)
        if (selected.items[i].verdict)
            put_entry(source, check_recorded(source, &selected.items[i], NULL));
    Work work = {source, recorder->sandbox, selected, as_of_today(source, recorder, selected)};
    Trial *classes = copy_storage_classes(recorder->sandbox, source);
    for_each_namespace(selected, sandbox_capacity(recorder->sandbox), predict_namespace, &work);
    show_progress("%s", "");
    trial_close(classes);
    recorded_resources_free(&work.today);
}
