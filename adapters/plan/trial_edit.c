/* Copies an installation into the sandbox, lets the operator adopt it, and makes the edit there. */
#include "plan/internal.h"

#include "recording/objects.h"

typedef struct {
    Trial *trial;
    RecordedResource *edited;
    json_t *result; /* What try_edit() gives. */
    json_t *uids;   /* From each live uid to that of the copy. */
    Failure failure;
} EditTrial;

/* ---- Copying ---- */

/* A uid stands in owner references, and in the keys of managedFields that name those. */
static json_t *with_new_uids(const EditTrial *edit, const json_t *value)
{
    char *text = must(json_dumps(value, JSON_COMPACT));
    const char *old;
    const json_t *uid;
    json_object_foreach (edit->uids, old, uid)
        for (char *at = text; strlen(old) == json_string_length(uid) && (at = strstr(at, old));
             at += strlen(old))
            memcpy(at, json_string_value(uid), strlen(old));
    json_t *copy = json_loads(text, JSON_ALLOW_NUL, NULL);
    free(text);
    return copy;
}

static void point_at_resource(json_t *copy, const json_t *resource)
{
    json_t *owner;
    EACH_ITEM (owner, dig(copy, "metadata.ownerReferences"))
        if (same_text(text_at(owner, "kind"), name_of(resource).kind) &&
            same_text(text_at(owner, "name"), name_of(resource).name))
            json_object_set(owner, "uid", dig(resource, "metadata.uid"));
}

/*
 * Whoever creates an object owns all its fields, so the live managedFields are put back afterwards.
 * An operator that applies removes only what they say is its own.
 */
static json_t *copy_in(EditTrial *edit, const json_t *object, const json_t *resource)
{
    json_t *plain = copy_for_sandbox(object, 0), *copy = with_new_uids(edit, plain);
    if (resource)
        point_at_resource(copy, resource);
    json_t *stored = trial_create(edit->trial, copy, &edit->failure);
    json_t *managers = dig(copy, "metadata.managedFields");
    if (!stored)
        failed(&edit->failure, "the sandbox refused a copy of the %s %s: %s", name_of(copy).kind,
               name_of(copy).name, edit->failure.message);
    if (stored && *text_at(object, "metadata.uid"))
        json_object_set(edit->uids, text_at(object, "metadata.uid"), dig(stored, "metadata.uid"));
    if (stored && json_array_size(managers)) {
        json_t *patch = json_pack("{s{sO}}", "metadata", "managedFields", managers);
        json_decref(trial_patch(edit->trial, stored, patch, &(Failure){0}));
        json_decref(patch);
    }
    json_decref(copy);
    json_decref(plain);
    return stored;
}

/* The copy starts at generation 1. With no status subresource, a plain patch sets the status. */
static void copy_status(const EditTrial *edit, const json_t *live)
{
    json_t *status = json_deep_copy(dig(live, "status"));
    const json_t *observed = dig(status, "observedGeneration");
    if (observed)
        json_object_set_new(status, "observedGeneration",
                            json_integer(json_equal(observed, dig(live, "metadata.generation"))));
    json_t *patch = json_pack("{so}", "status", status);
    json_t *stored = patch ? trial_patch_status(edit->trial, live, patch, &(Failure){0}) : NULL;
    if (patch && !stored)
        stored = trial_patch(edit->trial, live, patch, &(Failure){0});
    json_decref(stored);
    json_decref(patch);
}

static bool copy_inputs(EditTrial *edit, const json_t *inputs)
{
    json_t *there = trial_objects(edit->trial, OBJECTS_GIVEN), *object;
    bool ok = true;
    EACH_ITEM (object, inputs)
        if (!find_named(there, name_of(object)))
            ok = ok && create_unowned(edit->trial, object, 0, &edit->failure);
    json_decref(there);
    return ok;
}

/* The source holds such an object as it is after the edit, and the trial starts before that. */
static bool is_edited_input(const EditTrial *edit, const RecordedResource *today, Identity name)
{
    const json_t *before = find_named(today->inputs, name);
    const json_t *after = find_named(edit->edited->inputs, name);
    return before && after && !json_equal(before, after);
}

static bool copy_installation(EditTrial *edit, const RecordedResource *today, const json_t *objects)
{
    const json_t *live = today->resource;
    json_t *resource = copy_in(edit, live, NULL), *object;
    bool ok = resource != NULL;
    if (ok)
        copy_status(edit, live);
    EACH_ITEM (object, objects) {
        if (!ok || is_history_kind(name_of(object).kind) ||
            is_edited_input(edit, today, name_of(object)) ||
            dig(object, "metadata.deletionTimestamp"))
            continue;
        json_t *stored = copy_in(edit, object, resource);
        ok = stored != NULL;
        json_decref(stored);
    }
    json_decref(resource);
    return ok && copy_inputs(edit, today->inputs) && copy_inputs(edit, edit->edited->inputs);
}

/* A class that cannot be read is taken to allow expansion, so that the plan shows a claim grow. */
static void copy_storage_class(Trial *trial, const LiveStore *source, const char *name)
{
    Failure ignored;
    json_t *live =
        live_get(source, (Identity){"storage.k8s.io/v1", "StorageClass", "", name}, &ignored);
    json_t *copy =
        json_pack("{sssss{ss}sssb}", "apiVersion", "storage.k8s.io/v1", "kind", "StorageClass",
                  "metadata", "name", name, "provisioner", "example.com/sandbox",
                  "allowVolumeExpansion", !live || json_is_true(dig(live, "allowVolumeExpansion")));
    json_decref(trial_create(trial, copy, &ignored));
    json_decref(copy);
    json_decref(live);
}

Trial *copy_storage_classes(Sandbox *sandbox, const LiveStore *source)
{
    Failure ignored;
    Trial *trial = trial_open(sandbox, NULL, &ignored);
    json_t *copied = json_object();
    Matches claims = {0};
    store_select(source->cluster.inventory.store, (Identity){"v1", "PersistentVolumeClaim"},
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
static bool settle(EditTrial *edit, bool may_restart)
{
    TrialOutcome outcome = trial_wait(edit->trial, PATIENCE_USUAL, NULL);
    bool ok = is_at_rest(outcome.state);
    json_object_set(edit->result, "refused", outcome.refused);
    if (outcome.state == TRIAL_CRASHED && may_restart) {
        json_object_set(edit->result, "hasCrashed", json_true());
        ok = trial_start_operator(edit->trial, &edit->failure) && settle(edit, false);
    } else if (!ok) {
        failed(&edit->failure, "with a copy of the live objects, the operator failed: %s",
               outcome.reason);
        edit->edited->log = xstrdup(outcome.log);
    }
    trial_outcome_free(&outcome);
    return ok;
}

/* A new object with the labels, the annotations and the content of this one. */
static json_t *editable_part(const json_t *resource)
{
    json_t *part = json_pack("{s{sO*sO*}}", "metadata", "labels", dig(resource, "metadata.labels"),
                             "annotations", dig(resource, "metadata.annotations"));
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)resource, key, value)
        if (is_content_key(key))
            json_object_set(part, key, value);
    return part;
}

static void note_objects(const EditTrial *edit, const char *moment)
{
    json_object_set_new(edit->result, moment,
                        trial_objects(edit->trial, OBJECTS_DERIVED | OBJECTS_GIVEN));
}

/* Patches the copy of an object, unless nothing differs. */
static bool edit_object(EditTrial *edit, const json_t *live, const json_t *edited)
{
    json_t *from = editable_part(live), *to = editable_part(edited);
    json_t *patch = merge_patch_between(from, to, NULL), *stored = NULL;
    bool ok = true;
    if (json_object_size(patch)) {
        if (!dig(edit->result, "hasEdit"))
            note_objects(edit, "before");
        json_object_set(edit->result, "hasEdit", json_true());
        stored = trial_patch(edit->trial, live, patch, &edit->failure);
        ok = stored ||
             failed(&edit->failure, "the server refuses the edit: %s", edit->failure.message);
    }
    json_decref(stored);
    json_decref(patch);
    json_decref(to);
    json_decref(from);
    return ok;
}

static bool make_edit(EditTrial *edit, const RecordedResource *today)
{
    const json_t *input;
    EACH_ITEM (input, edit->edited->inputs) {
        const json_t *live = find_named(today->inputs, name_of(input));
        if (live && !edit_object(edit, live, input))
            return false;
    }
    return edit_object(edit, today->resource, edit->edited->resource) &&
           (!dig(edit->result, "hasEdit") || settle(edit, true));
}

json_t *try_edit(Sandbox *sandbox, RecordedResource *edited, const RecordedResource *today,
                 const json_t *objects)
{
    EditTrial edit = {NULL, edited, json_object(), json_object()};
    bool ok =
        (edit.trial = trial_open(sandbox, name_of(edited->resource).namespace, &edit.failure)) &&
        copy_installation(&edit, today, objects);
    if (ok)
        note_objects(&edit, "before");
    ok = ok && trial_start_operator(edit.trial, &edit.failure) && settle(&edit, true) &&
         make_edit(&edit, today);
    if (ok) {
        note_objects(&edit, "after");
    } else {
        leave_unrecorded(edited, VERDICT_ERROR, "%s", edit.failure.message);
        json_decref(edit.result);
    }
    trial_close(edit.trial);
    json_decref(edit.uids);
    return ok ? edit.result : NULL;
}
