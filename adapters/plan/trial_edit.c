/* Copies an installation into the sandbox, lets the operator adopt it, and makes the edit there. */
#include "plan/trial_edit.h"

#include "plan/overlay.h"
#include "recording/recorder.h"

typedef struct {
    Rehearsal *rehearsal;
    Trial *trial;
    RecordedResource *recorded;
    json_t *uids; /* From each live uid to that of the copy. */
    Failure failure;
} Stage;

/* ---- Copying ---- */

/* A uid stands in owner references, and in the keys of managedFields that name those. */
static json_t *with_new_uids(const Stage *stage, const json_t *value)
{
    char *text = must(json_dumps(value, JSON_COMPACT));
    const char *old;
    const json_t *uid;
    json_object_foreach (stage->uids, old, uid)
        for (char *at = text; strlen(old) == json_string_length(uid) && (at = strstr(at, old));
             at += strlen(old))
            memcpy(at, json_string_value(uid), strlen(old));
    json_t *copy = json_loads(text, JSON_ALLOW_NUL, NULL);
    free(text);
    return copy;
}

static void point_at_resource(json_t *copy, const json_t *resource)
{
    size_t i;
    json_t *owner;
    json_array_foreach (json_at(copy, "metadata.ownerReferences"), i, owner)
        if (equal(text_at(owner, "kind"), name_of(resource).kind) &&
            equal(text_at(owner, "name"), name_of(resource).name))
            json_object_set(owner, "uid", json_at(resource, "metadata.uid"));
}

/*
 * Whoever creates an object owns all its fields, so the live managedFields are put back afterwards.
 * An operator that applies removes only what they say is its own.
 */
static json_t *copy_in(Stage *stage, const json_t *object, const json_t *resource)
{
    json_t *plain = copy_for_sandbox(object, 0), *copy = with_new_uids(stage, plain);
    if (resource)
        point_at_resource(copy, resource);
    json_t *stored = trial_create(stage->trial, copy, &stage->failure);
    json_t *managers = json_at(copy, "metadata.managedFields");
    if (!stored)
        failed(&stage->failure, "the sandbox refused a copy of the %s %s: %s", name_of(copy).kind,
               name_of(copy).name, stage->failure.message);
    if (stored && *text_at(object, "metadata.uid"))
        json_object_set(stage->uids, text_at(object, "metadata.uid"),
                        json_at(stored, "metadata.uid"));
    if (stored && json_array_size(managers)) {
        json_t *patch = json_pack("{s{sO}}", "metadata", "managedFields", managers);
        json_decref(trial_patch(stage->trial, stored, patch, &(Failure){0}));
        json_decref(patch);
    }
    json_decref(copy);
    json_decref(plain);
    return stored;
}

/* The copy starts at generation 1. With no status subresource, a plain patch sets the status. */
static void copy_status(const Stage *stage, const json_t *live)
{
    json_t *status = json_deep_copy(json_at(live, "status"));
    const json_t *observed = json_at(status, "observedGeneration");
    if (observed)
        json_object_set_new(
            status, "observedGeneration",
            json_integer(json_equal(observed, json_at(live, "metadata.generation"))));
    json_t *patch = json_pack("{so}", "status", status);
    json_t *stored = patch ? trial_patch_status(stage->trial, live, patch, &(Failure){0}) : NULL;
    if (patch && !stored)
        stored = trial_patch(stage->trial, live, patch, &(Failure){0});
    json_decref(stored);
    json_decref(patch);
}

static bool copy_inputs(Stage *stage, const json_t *inputs)
{
    json_t *there = trial_objects(stage->trial, OBJECTS_GIVEN), *object;
    bool ok = true;
    size_t i;
    json_array_foreach (inputs, i, object)
        if (!object_among(there, name_of(object).kind, name_of(object).name))
            ok = ok && create_unowned(stage->trial, object, 0, &stage->failure);
    json_decref(there);
    return ok;
}

static bool copy_installation(Stage *stage, const RecordedResource *today, const json_t *objects)
{
    const json_t *live = today->resource;
    json_t *resource = copy_in(stage, live, NULL), *object;
    bool ok = resource != NULL;
    if (ok)
        copy_status(stage, live);
    size_t i;
    json_array_foreach (objects, i, object) {
        bool is_history = equal(name_of(object).kind, "Job") || equal(name_of(object).kind, "Pod");
        if (!ok || is_history || json_at(object, "metadata.deletionTimestamp"))
            continue;
        json_t *stored = copy_in(stage, object, resource);
        ok = stored != NULL;
        json_decref(stored);
    }
    json_decref(resource);
    return ok && copy_inputs(stage, today->inputs) && copy_inputs(stage, stage->recorded->inputs);
}

/* A class that cannot be read is taken to allow expansion, so that the plan shows a claim grow. */
static void copy_storage_class(Trial *trial, const Source *source, const char *name)
{
    Failure ignored;
    json_t *live =
        source_get(source, (ObjectName){"storage.k8s.io/v1", "StorageClass", "", name}, &ignored);
    json_t *copy = json_pack("{sssss{ss}sssb}", "apiVersion", "storage.k8s.io/v1", "kind",
                             "StorageClass", "metadata", "name", name, "provisioner",
                             "example.com/sandbox", "allowVolumeExpansion",
                             !live || json_is_true(json_at(live, "allowVolumeExpansion")));
    json_decref(trial_create(trial, copy, &ignored));
    json_decref(copy);
    json_decref(live);
}

Trial *copy_storage_classes(Sandbox *sandbox, const Source *source)
{
    Failure ignored;
    Trial *trial = trial_open(sandbox, NULL, &ignored);
    json_t *copied = json_object();
    Matches claims = {0};
    store_select(source->cluster.inventory.store, (ObjectName){"v1", "PersistentVolumeClaim"},
                 &claims);
    for (size_t i = 0; trial && i < claims.count; i++) {
        json_t *claim = store_parse(claims.items[i], false, &ignored);
        const char *name = text_at(claim, "spec.storageClassName");
        if (*name && !json_object_get(copied, name))
            copy_storage_class(trial, source, name);
        json_object_set_new(copied, name, json_true());
        json_decref(claim);
    }
    free(claims.items);
    json_decref(copied);
    return trial;
}

/* ---- Running ---- */

/* The kubelet would restart an operator that crashes, and some then do their work. */
static bool settle(Stage *stage, bool may_restart)
{
    TrialOutcome outcome = trial_wait(stage->trial, PATIENCE_USUAL, NULL);
    bool ok = is_at_rest(outcome.state);
    json_decref(stage->rehearsal->refused);
    stage->rehearsal->refused = json_incref(outcome.refused);
    if (outcome.state == TRIAL_CRASHED && may_restart) {
        stage->rehearsal->has_crashed = true;
        ok = trial_start_operator(stage->trial, &stage->failure) && settle(stage, false);
    } else if (!ok) {
        failed(&stage->failure, "with a copy of the live objects, the operator failed: %s",
               outcome.reason);
        stage->recorded->log = xstrdup(outcome.log);
    }
    trial_outcome_free(&outcome);
    return ok;
}

json_t *editable_part(const json_t *resource)
{
    json_t *part =
        json_pack("{s{sO*sO*}}", "metadata", "labels", json_at(resource, "metadata.labels"),
                  "annotations", json_at(resource, "metadata.annotations"));
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)resource, key, value)
        if (is_content_key(key))
            json_object_set(part, key, value);
    return part;
}

static void take_starting_point(const Stage *stage)
{
    json_decref(stage->rehearsal->before);
    stage->rehearsal->before = trial_objects(stage->trial, OBJECTS_DERIVED | OBJECTS_GIVEN);
}

static bool make_edit(Stage *stage, const json_t *live)
{
    json_t *from = editable_part(live), *to = editable_part(stage->recorded->resource);
    json_t *patch = merge_patch_between(from, to), *stored = NULL;
    bool ok = true;
    if (json_object_size(patch)) {
        take_starting_point(stage);
        stage->rehearsal->has_edit = true;
        stored = trial_patch(stage->trial, live, patch, &stage->failure);
        ok = stored ? settle(stage, true)
                    : failed(&stage->failure, "the server refuses the edit: %s",
                             stage->failure.message);
    }
    json_decref(stored);
    json_decref(patch);
    json_decref(to);
    json_decref(from);
    return ok;
}

bool rehearse(Rehearsal *rehearsal, Sandbox *sandbox, RecordedResource *recorded,
              const RecordedResource *today, const json_t *objects)
{
    *rehearsal = (Rehearsal){0};
    ObjectName name = name_of(recorded->resource);
    Stage stage = {rehearsal, NULL, recorded, json_object()};
    bool ok = (stage.trial = trial_open(sandbox, name.namespace, &stage.failure)) &&
              copy_installation(&stage, today, objects);
    if (ok)
        take_starting_point(&stage);
    ok = ok && trial_start_operator(stage.trial, &stage.failure) && settle(&stage, true) &&
         make_edit(&stage, today->resource);
    if (ok) {
        rehearsal->after = trial_objects(stage.trial, OBJECTS_DERIVED | OBJECTS_GIVEN);
        rehearsal->resource = object_among(rehearsal->after, name.kind, name.name);
    } else {
        leave_unrecorded(recorded, "error", "%s", stage.failure.message);
    }
    trial_close(stage.trial);
    json_decref(stage.uids);
    return ok;
}

void rehearsal_free(Rehearsal *rehearsal)
{
    json_decref(rehearsal->before);
    json_decref(rehearsal->after);
    json_decref(rehearsal->refused);
}
