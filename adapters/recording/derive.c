/*
 * Runs the operator on copies of the resources, twice, and makes their recordings.
 *
 * A resource keeps its own namespace, and a sandbox has only one of each name. So namespaces run
 * side by side, and the resources of one share a process, as they do in the cluster. If such a
 * batch goes wrong, or its objects cannot be told apart, each resource runs alone.
 */
#include "recording/recorder.h"

#include "recording/objects.h"
#include "sandbox/logs.h"
#include "sandbox/reads.h"
#include "support/terminal.h"

enum { RUNS = 2, LARGEST_BATCH = 25, LONGEST_OWNER_CHAIN = 8 };

typedef struct {
    Sandbox *sandbox;
    const Recorder *recorder;
    size_t resource_count;
    atomic_size_t done;
    atomic_bool makes_unowned_objects;
} Work;

/* What one operator process did. */
typedef struct {
    TrialOutcome outcome;
    Verdict verdict; /* None if it went well. */
    Failure failure;
} FreshRun;

/* ---- One run ---- */

bool create_unowned(Trial *trial, const json_t *object, unsigned run, Failure *failure)
{
    json_t *copy = copy_for_sandbox(object, run);
    json_object_del(json_at(copy, "metadata"), "ownerReferences");
    json_t *stored = trial_create(trial, copy, failure);
    bool ok = stored || failed(failure, "the sandbox refused the %s %s: %s", name_of(copy).kind,
                               name_of(copy).name, failure->message);
    json_decref(stored);
    json_decref(copy);
    return ok;
}

static void add_unless_there(json_t *objects, json_t *object)
{
    if (!object_among(objects, name_of(object).kind, name_of(object).name))
        json_array_append(objects, object);
}

/* The resources of the batch come first, and start with no status. */
static void copy_statuses(Trial *trial, const json_t *objects, size_t resource_count)
{
    for (size_t i = resource_count; i < json_array_size(objects); i++) {
        const json_t *object = json_array_get(objects, i);
        json_t *patch = json_pack("{sO}", "status", json_at(object, "status"));
        json_t *stored = patch ? trial_patch_status(trial, object, patch, &(Failure){0}) : NULL;
        if (patch && !stored)
            stored = trial_patch(trial, object, patch, &(Failure){0});
        json_decref(stored);
        json_decref(patch);
    }
}

static bool create_batch(Trial *trial, Batch batch, unsigned run, Failure *failure)
{
    json_t *objects = json_array(), *object;
    for (size_t i = 0; i < batch.count; i++)
        add_unless_there(objects, batch.items[i]->resource);
    for (size_t i = 0; i < batch.count; i++)
        EACH_ITEM (object, batch.items[i]->inputs)
            add_unless_there(objects, object);
    bool ok = true;
    EACH_ITEM (object, objects)
        ok = ok && create_unowned(trial, object, run, failure);
    copy_statuses(trial, objects, batch.count);
    json_decref(objects);
    return ok;
}

static void wait_for_operator(Trial *trial, double patience, const json_t *expected, FreshRun *run)
{
    TrialOutcome *outcome = &run->outcome;
    *outcome = trial_wait(trial, patience, expected);
    const json_t *refused = json_array_get(outcome->refused, 0);
    if (!is_at_rest(outcome->state)) {
        failed(&run->failure, "the operator failed in the sandbox: %s", outcome->reason);
    } else if (refused) {
        run->verdict = VERDICT_UNCHECKED;
        failed(&run->failure, "the sandbox's server refused the operator's %s %s",
               text_at(refused, "kind"), text_at(refused, "name"));
        char *log = xprintf("%s%s\n", outcome->log, text_at(refused, "message"));
        free(outcome->log);
        outcome->log = log;
    } else {
        run->verdict = VERDICT_NONE;
    }
}

static void note_reads(Trial *trial, Batch batch, const json_t *derived)
{
    json_t *reads = trial_reads(trial), *made = json_array(), *object;
    EACH_ITEM (object, derived)
        json_array_append_new(
            made, json_pack("{ssss}", "kind", name_of(object).kind, "name", name_of(object).name));
    for (size_t i = 0; i < batch.count; i++) {
        json_decref(batch.items[i]->reads);
        json_decref(batch.items[i]->made);
        batch.items[i]->reads = json_copy(reads);
        batch.items[i]->made = json_incref(made);
    }
    json_decref(made);
    json_decref(reads);
}

/* The second run can be brief, since it is given the first one's objects to wait for. */
static FreshRun run_once(Sandbox *sandbox, Batch batch, unsigned number, const json_t *expected)
{
    FreshRun run = {.verdict = VERDICT_ERROR};
    Trial *trial = trial_open(sandbox, name_of(batch.items[0]->resource).namespace, &run.failure);
    if (trial && !create_batch(trial, batch, number, &run.failure)) {
        /* The server's words may quote a value, so they stay out of the report. */
        run.outcome.log = xstrdup(run.failure.message);
        failed(&run.failure, "it, or an object that it names, could not be copied to the sandbox");
    } else if (trial && trial_start_operator(trial, &run.failure)) {
        wait_for_operator(trial, number ? PATIENCE_BRIEF : PATIENCE_USUAL, expected, &run);
        note_reads(trial, batch, run.outcome.derived);
    }
    trial_close(trial);
    return run;
}

/* A live object that the first run lacks will be called left over, so that run waits for them all.
 */
static FreshRun run_first(Sandbox *sandbox, Batch batch)
{
    json_t *live = json_array();
    for (size_t i = 0; i < batch.count; i++)
        json_array_extend(live, batch.items[i]->expected);
    FreshRun run = run_once(sandbox, batch, 0, live);
    json_decref(live);
    return run;
}

/* If the second run made more, the first ended too soon, which would leave the rest unchecked. */
static void repeat_first_if_shorter(Sandbox *sandbox, Batch batch, FreshRun *runs)
{
    if (json_array_size(runs[0].outcome.derived) >= json_array_size(runs[1].outcome.derived))
        return;
    FreshRun repeated = run_once(sandbox, batch, 0, runs[1].outcome.derived);
    trial_outcome_free(repeated.verdict ? &repeated.outcome : &runs[0].outcome);
    if (!repeated.verdict)
        runs[0] = repeated;
}

/* ---- Whose objects they are ---- */

/* Whether a chain of owners leads from the object to one of `owners`. */
static bool descends_from(const FreshRun *run, const json_t *object, const json_t *owners,
                          size_t steps)
{
    const json_t *reference;
    EACH_ITEM (reference, json_at(object, "metadata.ownerReferences")) {
        const char *kind = text_at(reference, "kind"), *name = text_at(reference, "name");
        if (object_among(owners, kind, name) ||
            (steps < LONGEST_OWNER_CHAIN &&
             descends_from(run, object_among(run->outcome.derived, kind, name), owners, steps + 1)))
            return true;
    }
    return false;
}

static bool has_unowned_objects(const FreshRun *run)
{
    const json_t *object;
    EACH_ITEM (object, run->outcome.derived)
        if (!descends_from(run, object, run->outcome.given, 0))
            return true;
    return false;
}

/* Gives {"resource", "objects"}. An object that nothing owns counts as this resource's. */
static json_t *installation_of(const FreshRun *run, const RecordedResource *recorded)
{
    ObjectName name = name_of(recorded->resource);
    json_t *owners = json_pack("[O]", recorded->resource), *objects = json_array(), *object;
    EACH_ITEM (object, run->outcome.derived)
        if (descends_from(run, object, owners, 0) ||
            !descends_from(run, object, run->outcome.given, 0))
            json_array_append(objects, object);
    json_decref(owners);
    return json_pack("{sO*so}", "resource", object_among(run->outcome.given, name.kind, name.name),
                     "objects", objects);
}

/* ---- Recording ---- */

static void record(const Work *work, RecordedResource *recorded, const FreshRun *runs)
{
    json_t *trials =
        json_pack("{s[oo]sOsOsbsb}", "runs", installation_of(&runs[0], recorded),
                  installation_of(&runs[1], recorded), "inputs", recorded->inputs, "lacked",
                  recorded->lacked, "hadEnvironment", work->recorder->has_environment, "readPods",
                  runs[0].outcome.has_read_pods);
    json_object_set_new(trials, "environment",
                        variables_as_map(work->recorder->options.environment));
    json_object_set_new(trials, "program", json_of_text(work->recorder->options.command[0]));
    if (work->recorder->deployment)
        json_object_set(trials, "deployment", work->recorder->deployment);
    const char *cause = runs[0].outcome.reason;
    specdrift_error error;
    if (specdrift_recording_make(&recorded->recording, recorded->resource, trials, false, &error) ||
        specdrift_recording_make(&recorded->masked, recorded->resource, trials, true, &error))
        leave_unrecorded(recorded, VERDICT_ERROR, "%s", error.message);
    else if (!json_array_size(json_at(recorded->recording, "objects")))
        leave_unrecorded(recorded, VERDICT_UNCHECKED,
                         "the operator derived nothing for it in the sandbox%s%s",
                         cause ? ": " : "", cause ? cause : "");
    recorded->log = recorded->verdict ? xstrdup(runs[0].outcome.log) : NULL;
    json_decref(trials);
}

/* False if the resources must be derived one by one. */
static bool derive_together(Work *work, Batch batch)
{
    FreshRun runs[RUNS] = {0};
    const FreshRun *bad = NULL;
    for (unsigned i = 0; i < RUNS && !bad; i++) {
        runs[i] = i ? run_once(work->sandbox, batch, i, runs[0].outcome.derived)
                    : run_first(work->sandbox, batch);
        if (has_unowned_objects(&runs[i]))
            work->makes_unowned_objects = true;
        if (runs[i].verdict || (batch.count > 1 && work->makes_unowned_objects))
            bad = &runs[i];
    }
    if (!bad)
        repeat_first_if_shorter(work->sandbox, batch, runs);
    for (size_t i = 0; !bad && i < batch.count; i++)
        record(work, batch.items[i], runs);
    if (bad && batch.count == 1) {
        leave_unrecorded(batch.items[0], bad->verdict, "%s", bad->failure.message);
        batch.items[0]->log = bad->outcome.log ? xstrdup(bad->outcome.log) : NULL;
    }
    bool is_done = !bad || batch.count == 1;
    for (unsigned i = 0; i < RUNS; i++)
        trial_outcome_free(&runs[i].outcome);
    return is_done;
}

/* Halving finds the one resource that crashes the operator in a few runs. */
static void derive_batch(Work *work, Batch batch)
{
    bool may_share = batch.count <= LARGEST_BATCH && !work->makes_unowned_objects;
    if ((batch.count == 1 || may_share) && derive_together(work, batch)) {
        size_t done = atomic_fetch_add(&work->done, batch.count) + batch.count;
        show_progress("Derived %zu of %zu", done, work->resource_count);
        return;
    }
    size_t half = batch.count / 2;
    derive_batch(work, (Batch){batch.items, half});
    derive_batch(work, (Batch){batch.items + half, batch.count - half});
}

static void derive_namespace(Batch namespace, void *work)
{
    size_t count = 0;
    for (size_t i = 0; i < namespace.count; i++)
        if (!namespace.items[i]->recording)
    namespace.items[count++] = namespace.items[i];
    if (count)
        derive_batch(work, (Batch){namespace.items, count});
}

void derive_all(const Recorder *recorder, RecordedResources selected)
{
    for_each_namespace(selected, sandbox_capacity(recorder->sandbox), derive_namespace,
                       &(Work){recorder->sandbox, recorder, selected.count});
    show_progress("%s", "");
}
