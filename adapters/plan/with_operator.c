/* Tells which of the changes that an edit asks for the operator really makes. */
#include "audit/inspection.h"
#include "plan/predict.h"
#include "plan/trial_edit.h"
#include "recording/judge.h"
#include "recording/recorder.h"
#include "support/terminal.h"

/* ---- Comparing the findings before and after ---- */

static bool is_within(const char *path, const char *outer)
{
    return has_prefix(path, outer) && (!*outer || strchr(".[", path[strlen(outer)]));
}

static bool has_finding_around(const json_t *object, const json_t *finding)
{
    size_t i;
    const json_t *other;
    json_array_foreach (json_at(object, "findings"), i, other)
        if (is_within(text_at(finding, "path"), text_at(other, "path")))
            return true;
    return false;
}

static bool has_finding_at(const json_t *object, const json_t *finding)
{
    size_t i;
    const json_t *other;
    json_array_foreach (json_at(object, "findings"), i, other)
        if (json_equal(json_at(finding, "path"), json_at(other, "path")))
            return true;
    return false;
}

static void add_note_of_type(json_t *holder, const char *type, const char *path,
                             const char *message)
{
    json_array_append_new(json_at(holder, "notes"),
                          json_pack("{ssssss}", "type", type, "path", path, "message", message));
}

static void add_note(json_t *holder, const char *path, const char *message)
{
    add_note_of_type(holder, "operator", path, message);
}

static void note_side_effects(json_t *object, const json_t *afterwards)
{
    size_t i;
    const json_t *finding;
    json_array_foreach (json_at(afterwards, "findings"), i, finding)
        if (!has_finding_at(object, finding))
            add_note(object, text_at(finding, "path"),
                     "after the operator's update this differs from a fresh installation");
}

/* A hash of a ConfigMap restarts the pods too, though it is never a finding. */
static bool has_new_template(const Rehearsal *rehearsal, ObjectName name)
{
    const json_t *before = object_among(rehearsal->before, name.kind, name.name);
    const json_t *after = object_among(rehearsal->after, name.kind, name.name);
    return json_at(before, "spec.template") && json_at(after, "spec.template") &&
           !equal(text_at(after, "spec.updateStrategy.type"), "OnDelete") &&
           !json_equal(json_at(before, "spec.template"), json_at(after, "spec.template"));
}

static bool has_new_content(const Rehearsal *rehearsal, ObjectName name)
{
    const json_t *before = object_among(rehearsal->before, name.kind, name.name);
    const json_t *after = object_among(rehearsal->after, name.kind, name.name);
    json_t *was = editable_part(before), *is = editable_part(after);
    bool differs = before && after && !json_equal(was, is);
    json_decref(was);
    json_decref(is);
    return differs;
}

/* When the operator first meets the copies, it rewrites whatever it makes from a Secret's data. */
static bool may_be_due_to_placeholders(const Rehearsal *rehearsal)
{
    size_t i;
    const json_t *object;
    json_array_foreach (rehearsal->before, i, object)
        if (equal(text_at(object, "kind"), "Secret"))
            return !rehearsal->has_edit;
    return false;
}

/* These changes are in places that are unchecked, so no finding shows them. */
static void note_unseen_changes(json_t *object, const Rehearsal *rehearsal)
{
    ObjectName name = name_in(object);
    bool has_findings = json_array_size(json_at(object, "findings"));
    bool restarts = has_new_template(rehearsal, name);
    bool is_unseen = restarts ? !json_is_true(json_at(object, "restartsPods"))
                              : !has_findings && has_new_content(rehearsal, name);
    if (is_unseen && may_be_due_to_placeholders(rehearsal))
        add_note_of_type(object, "unchecked", restarts ? "spec.template" : "",
                         "the operator changed it, perhaps only for the placeholders in Secrets");
    else if (is_unseen && restarts)
        json_object_set_new(object, "restartsPods", json_true());
    else if (is_unseen)
        add_note(object, equal(name.kind, "ConfigMap") || equal(name.kind, "Secret") ? "data" : "",
                 "the operator changes it, in a place that is unchecked");
}

/* A Job is history, so it gives no finding. Yet one that migrates or restores is worth knowing. */
static void add_new_objects(json_t *entry, const Rehearsal *rehearsal)
{
    size_t i;
    const json_t *made;
    json_array_foreach (rehearsal->after, i, made) {
        ObjectName name = name_of(made);
        if (object_among(rehearsal->before, name.kind, name.name) || entry_for_object(entry, name))
            continue;
        json_t *object =
            json_pack("{ss ss ss ss ss sb s[] s[]}", "apiVersion", name.api_version, "kind",
                      name.kind, "namespace", name.namespace, "name", name.name, "action", "none",
                      "restartsPods", false, "findings", "notes");
        if (rehearsal->has_edit)
            add_note(object, "", "the operator creates it");
        else
            add_note_of_type(object, "unchecked", "",
                             "the operator created it, perhaps only because Jobs are not copied");
        json_array_append_new(json_at(entry, "objects"), object);
    }
}

static void mark_object(json_t *object, const json_t *afterwards, const Rehearsal *rehearsal)
{
    bool changes_template = false;
    size_t i;
    json_t *finding, *refusal;
    json_array_foreach (json_at(object, "findings"), i, finding) {
        bool applies = !has_finding_around(afterwards, finding);
        json_object_set_new(finding, "operatorApplies", json_boolean(applies));
        changes_template |= applies && is_within(text_at(finding, "path"), "spec.template");
    }
    ObjectName name = name_in(object);
    bool restarts = changes_template && json_is_true(json_at(object, "restartsPods"));
    json_object_set_new(object, "restartsPods", json_boolean(restarts));
    note_side_effects(object, afterwards);
    note_unseen_changes(object, rehearsal);
    json_array_foreach (rehearsal->refused, i, refusal)
        if (equal(text_at(refusal, "kind"), name.kind) &&
            equal(text_at(refusal, "name"), name.name))
            add_note(object, "", "the sandbox's server refused the operator's write");
}

static void mark_entry(json_t *entry, const json_t *afterwards, const Rehearsal *rehearsal)
{
    size_t i;
    json_t *object;
    json_array_foreach (json_at(entry, "objects"), i, object)
        mark_object(object, entry_for_object(afterwards, name_in(object)), rehearsal);
    add_new_objects(entry, rehearsal);
    if (rehearsal->has_crashed)
        add_note(entry, "", "the operator crashed once, and went on after a restart");
}

/* ---- One resource ---- */

/* An object that the operator was seen to delete is a finding, even one that holds data. */
static void note_deletions(json_t *recording, const json_t *objects, const Rehearsal *rehearsal)
{
    json_t *deleted = json_array(), *object;
    size_t i;
    json_array_foreach (objects, i, object)
        if (!object_among(rehearsal->after, name_of(object).kind, name_of(object).name))
            json_array_append_new(deleted, json_pack("{ssss}", "kind", name_of(object).kind, "name",
                                                     name_of(object).name));
    json_object_set_new(json_at(recording, "sandbox"), "deleted", deleted);
}

/* The edited resource with the uid that it has in the sandbox, so that it owns the copies. */
static json_t *entry_after(const Source *source, const RecordedResource *recorded,
                           const Rehearsal *rehearsal)
{
    RecordedResource copy = {json_deep_copy(recorded->resource), .recording = recorded->recording};
    json_object_set(json_at(copy.resource, "metadata"), "uid",
                    json_at(rehearsal->resource, "metadata.uid"));
    json_t *entry = check_recorded(source, &copy, rehearsal->after);
    json_decref(copy.resource);
    return entry;
}

static json_t *rehearsed_entry(const Source *source, RecordedResource *recorded,
                               const json_t *objects, const Rehearsal *rehearsal)
{
    note_deletions(recorded->recording, objects, rehearsal);
    json_t *afterwards = entry_after(source, recorded, rehearsal);
    if (!json_array_size(json_at(afterwards, "objects")))
        return afterwards;
    json_t *shared = check_recorded(source, recorded, objects), *entry = json_deep_copy(shared);
    mark_entry(entry, afterwards, rehearsal);
    json_decref(shared);
    json_decref(afterwards);
    return entry;
}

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
    Rehearsal rehearsal;
    json_t *entry = rehearse(&rehearsal, work->sandbox, recorded, today, objects)
                        ? rehearsed_entry(work->source, recorded, objects, &rehearsal)
                        : check_recorded(work->source, recorded, NULL);
    if (recorded->verdict)
        complain_of_unrecorded(recorded, true);
    rehearsal_free(&rehearsal);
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
