/*
 * Runs the operator once on copies of some resources and their inputs.
 *
 * Runs in different namespaces go side by side, unless they could meet in an object outside them.
 * Then each waits for its turn, and leaves nothing behind.
 */
#include "recording/recorder.h"

#include "recording/objects.h"
#include "recording/texts.h"
#include "sandbox/reads.h"

typedef struct {
    Runner *runner;
    Batch batch;
    Variation variation;
    json_t *originals; /* From each text that was scrambled in a spec to what it was. */
    json_t *outside;   /* The copies that were shared. */
} Copying;

/* ---- Copying ---- */

/* It takes over the copy. */
static bool create_copy(Trial *trial, json_t *copy, Failure *failure)
{
    json_object_del(dig(copy, "metadata"), "ownerReferences");
    json_t *stored = trial_create(trial, copy, failure);
    bool ok = stored || failed(failure, "the sandbox refused the %s %s: %s", name_of(copy).kind,
                               name_of(copy).name, failure->message);
    json_decref(stored);
    json_decref(copy);
    return ok;
}

bool create_unowned(Trial *trial, const json_t *object, unsigned run, Failure *failure)
{
    return create_copy(trial, copy_for_sandbox(object, run), failure);
}

static void put_real_data(json_t *copy, const RecordedResource *recorded)
{
    const json_t *secret;
    EACH_ITEM (secret, recorded->secrets) {
        if (!identity_matches(identity_of(copy), secret))
            continue;
        json_object_del(copy, "data");
        json_object_set(copy, "data", dig(secret, "data"));
        json_object_set(copy, "stringData", dig(secret, "stringData"));
        if (!strstr(text_at(secret, "type"), "token"))
            json_object_set(copy, "type", dig(secret, "type"));
    }
}

static json_t *copy_of(const Copying *copying, const RecordedResource *recorded,
                       const json_t *object)
{
    json_t *copy = copy_for_sandbox(object, copying->variation.number);
    bool is_secret = same_text(name_of(copy).kind, "Secret");
    put_real_data(copy, recorded);
    if (is_secret)
        return copying->variation.scrambles_data ? scrambled_secret(copy) : copy;
    return copying->variation.scrambles_specs
               ? scrambled_copy(copy, dig(recorded->masked, "objects"), copying->originals)
               : copy;
}

static void copy_status(Trial *trial, const json_t *object)
{
    json_t *patch = json_pack("{sO}", "status", dig(object, "status"));
    json_t *stored = patch ? trial_patch_status(trial, object, patch, &(Failure){0}) : NULL;
    if (patch && !stored)
        stored = trial_patch(trial, object, patch, &(Failure){0});
    json_decref(stored);
    json_decref(patch);
}

json_t *addresses_of(const json_t *resource)
{
    json_t *addresses = json_object(), *value;
    const char *key;
    json_object_foreach (dig(resource, "status"), key, value)
        if (json_is_string(value) && (starts_with(json_string_value(value), "http://") ||
                                      starts_with(json_string_value(value), "https://")))
            json_object_set(addresses, key, value);
    return addresses;
}

static void share_namespace(Sandbox *sandbox, const char *name)
{
    json_t *namespace =
        json_pack("{sssss{ss}}", "apiVersion", "v1", "kind", "Namespace", "metadata", "name", name);
    if (*name)
        sandbox_share(sandbox, namespace);
    json_decref(namespace);
}

/* The operator must find the namespaces that it reads from, and those that it writes into. */
static void share_outside_inputs(const Copying *copying, const RecordedResource *recorded)
{
    Sandbox *sandbox = copying->runner->recorder->sandbox;
    json_t *named = namespaces_named_by(recorded->resource), *each;
    EACH_ITEM (each, named)
        share_namespace(sandbox, json_string_value(each));
    EACH_ITEM (each, *name_of(recorded->resource).namespace ? NULL : recorded->expected)
        share_namespace(sandbox, name_of(each).namespace);
    EACH_ITEM (each, recorded->outside) {
        json_t *copy = copy_of(copying, recorded, each);
        json_object_set(copy, "status", dig(each, "status"));
        share_namespace(sandbox, name_of(copy).namespace);
        sandbox_share(sandbox, copy);
        json_array_append_new(copying->outside, copy);
    }
    json_decref(named);
}

/* A webhook may look for an input, so the resources come last. They start with no status. */
static bool create_batch(const Copying *copying, Trial *trial, Failure *failure)
{
    Batch batch = copying->batch;
    json_t *seen = json_array(), *input;
    bool ok = true;
    for (size_t i = 0; i < batch.count; i++)
        json_array_append(seen, batch.items[i]->resource);
    for (size_t i = 0; i < batch.count; i++) {
        const RecordedResource *recorded = batch.items[i];
        share_outside_inputs(copying, recorded);
        EACH_ITEM (input, recorded->inputs) {
            if (!ok || find_named(seen, identity_of(input)))
                continue;
            json_array_append(seen, input);
            ok = create_copy(trial, copy_of(copying, recorded, input), failure) ||
                 has_item(recorded->cached, input);
            copy_status(trial, input);
        }
    }
    for (size_t i = 0; ok && i < batch.count; i++)
        ok =
            create_copy(trial, copy_of(copying, batch.items[i], batch.items[i]->resource), failure);
    json_decref(seen);
    return ok;
}

/* ---- Taking turns ---- */

/* Other runs must not see a Secret's placeholders change, nor find an input in their namespace. */
static bool is_private(const Runner *runner, const json_t *input)
{
    return same_text(name_of(input).kind, "Secret") ||
           has_item(runner->namespaces, dig(input, "metadata.namespace"));
}

static bool must_be_alone(const Runner *runner, Batch batch)
{
    const json_t *input;
    for (size_t i = 0; i < batch.count; i++)
        EACH_ITEM (input, batch.items[i]->outside)
            if (is_private(runner, input))
                return true;
    return runner->must_take_turns || json_array_size(runner->namespaces) <= 1 ||
           !*name_of(batch.items[0]->resource).namespace;
}

/* The sandbox has no controller that could finish deleting a namespace. */
static void clear_outside(const Copying *copying, const json_t *derived)
{
    Runner *runner = copying->runner;
    const json_t *object;
    EACH_ITEM (object, copying->outside)
        if (is_private(runner, object))
            sandbox_remove(runner->recorder->sandbox, object);
    for (size_t i = 0; i < copying->batch.count; i++)
        EACH_ITEM (object, copying->batch.items[i]->shared)
            sandbox_remove(runner->recorder->sandbox, object);
    EACH_ITEM (object, derived)
        if (!*name_of(object).namespace &&
            !is_one_of(name_of(object).kind,
                       (const char *[]){"Namespace", "CustomResourceDefinition", NULL}))
            sandbox_remove(runner->recorder->sandbox, object);
}

/* Another run may see such an object whatever its name, and use it or delete it. */
static bool has_written_outside(Trial *trial)
{
    json_t *objects = trial_objects(trial, OBJECTS_DERIVED), *object;
    bool has_any = false;
    EACH_ITEM (object, objects)
        has_any |= !same_text(name_of(object).namespace, trial_namespace(trial));
    json_decref(objects);
    return has_any;
}

static void enter(Runner *runner, Trial *trial)
{
    pthread_mutex_lock(&runner->lock);
    *APPEND(runner->trials, runner->trial_count) = trial;
    pthread_mutex_unlock(&runner->lock);
}

/* This run may have used an object of one that is still going on, so all are looked at. */
static void leave(Runner *runner, const Trial *trial)
{
    size_t kept = 0;
    pthread_mutex_lock(&runner->lock);
    for (size_t i = 0; i < runner->trial_count; i++) {
        if (!runner->must_take_turns && has_written_outside(runner->trials[i]))
            runner->must_take_turns = true;
        if (runner->trials[i] != trial)
            runner->trials[kept++] = runner->trials[i];
    }
    runner->trial_count = kept;
    pthread_mutex_unlock(&runner->lock);
}

/* The operator is stopped first, or it could make an object again that is being cleared away. */
static void end_trial(const Copying *copying, Trial *trial)
{
    trial_stop_operator(trial);
    json_t *written = trial_objects(trial, OBJECTS_DERIVED);
    leave(copying->runner, trial);
    trial_close(trial);
    clear_outside(copying, written);
    json_decref(written);
}

/* ---- Running ---- */

static void wait_for_operator(Trial *trial, double patience, const json_t *expected, FreshRun *run)
{
    TrialOutcome *outcome = &run->outcome;
    *outcome = trial_wait(trial, patience, expected);
    run->reads = trial_reads(trial);
    run->has_read_secrets = trial_was_asked_for(trial, "secrets.");
    const json_t *refused = json_array_get(outcome->refused, 0);
    if (!is_at_rest(outcome->state)) {
        failed(&run->failure, "the operator failed in the sandbox: %s", outcome->reason);
    } else if (refused) {
        run->verdict = VERDICT_UNCHECKED;
        const char *verb = json_object_iter_key(json_object_iter(outcome->denied));
        failed(&run->failure, "the sandbox's server refused the operator's %s %s%s%s",
               text_at(refused, "kind"), text_at(refused, "name"),
               verb ? "; add this to its roles: " : "", verb ? verb : "");
        char *log = xprintf("%s%s\n", outcome->log, text_at(refused, "message"));
        free(outcome->log);
        outcome->log = log;
    } else {
        run->verdict = VERDICT_NONE;
    }
}

/* An operator may be busy dialling for a long time, so a new process meets the change. */
static void go_on(const Copying *copying, Trial *trial, FreshRun *run)
{
    json_t *object, *owner;
    for (size_t i = 0; i < copying->batch.count; i++) {
        object = json_copy(copying->batch.items[i]->resource);
        json_object_set_new(object, "status", addresses_of(object));
        copy_status(trial, object);
        json_decref(object);
    }
    EACH_ITEM (object, copying->variation.lent) {
        json_t *copy = copy_for_sandbox(object, 0);
        EACH_ITEM (owner, dig(copy, "metadata.ownerReferences"))
            json_object_set(owner, "uid",
                            dig(find_named(run->outcome.given, name_in(owner)), "metadata.uid"));
        json_decref(trial_create(trial, copy, &(Failure){0}));
        json_decref(copy);
    }
    /* An operator that loses a write of its status to a conflict may not try again for minutes. */
    for (int i = 0; (!i || (i < 2 && run->sequel.state == TRIAL_WAITING)) &&
                    trial_start_operator(trial, &(Failure){0});
         i++) {
        trial_outcome_free(&run->sequel);
        run->sequel = trial_wait(trial, PATIENCE_TO_BLAME, NULL);
    }
}

/* An input that the operator has changed is still not its own. */
static void count_outside_as_given(const Copying *copying, TrialOutcome *outcome)
{
    json_t *input;
    EACH_ITEM (input, copying->outside)
        for (size_t i = json_array_size(outcome->derived); i-- > 0;)
            if (identity_matches(identity_of(input), json_array_get(outcome->derived, i)))
                json_array_remove(outcome->derived, i);
    json_array_extend(outcome->given, copying->outside);
}

/* What merely repeats a scrambled text then agrees with the other runs. */
static void unscramble(json_t **objects, const json_t *originals)
{
    const char *altered;
    const json_t *original;
    json_object_foreach ((json_t *)originals, altered, original) {
        json_t *restored =
            *objects ? must(copy_replacing_text(*objects, altered, json_string_value(original)))
                     : NULL;
        json_decref(*objects);
        *objects = restored;
    }
}

/* A cluster-scoped resource is tried where its operator is at home. */
static const char *namespace_of_trial(const Recorder *recorder, const RecordedResource *recorded)
{
    const char *choices[] = {name_of(recorded->resource).namespace, namespace_of_operator(recorder),
                             name_of(json_array_get(recorded->expected, 0)).namespace, "default"};
    const char **choice = choices;
    while (!**choice)
        choice++;
    return *choice;
}

static bool reads_other_namespaces(const Copying *copying)
{
    const json_t *input;
    EACH_ITEM (input, copying->outside)
        if (*name_of(input).namespace)
            return true;
    return !*name_of(copying->batch.items[0]->resource).namespace;
}

/* A later run can be brief, since it is given the first one's objects to wait for. */
static FreshRun run_trial(const Copying *copying, bool is_alone, const json_t *expected)
{
    Runner *runner = copying->runner;
    const char *namespace = namespace_of_trial(runner->recorder, copying->batch.items[0]);
    FreshRun run = {.verdict = VERDICT_ERROR, .had_real_secrets = has_real_secrets(copying->batch)};
    Trial *trial = trial_open(runner->recorder->sandbox, namespace, &run.failure);
    if (!trial)
        return run;
    enter(runner, trial);
    bool is_copied = create_batch(copying, trial, &run.failure);
    if (!is_copied) {
        /* The server's words may quote a value, so they stay out of the report. */
        run.outcome.log = xstrdup(run.failure.message);
        failed(&run.failure, "it, or an object that it names, could not be copied to the sandbox");
    }
    if (is_copied && reads_other_namespaces(copying))
        trial_hide_only(trial, is_alone ? NULL : runner->namespaces);
    if (is_copied && trial_start_operator(trial, &run.failure))
        wait_for_operator(trial, copying->variation.number ? PATIENCE_BRIEF : PATIENCE_USUAL,
                          expected, &run);
    if (copying->variation.lent && !run.verdict && !lacks_objects_of(run.outcome.derived, expected))
        go_on(copying, trial, &run);
    end_trial(copying, trial);
    /* It may also write into a namespace that it reads from. */
    const json_t *read;
    EACH_ITEM (read, run.reads)
        if (!same_text(text_at(read, "namespace"), namespace))
            share_namespace(runner->recorder->sandbox, text_at(read, "namespace"));
    count_outside_as_given(copying, &run.outcome);
    count_outside_as_given(copying, &run.sequel);
    unscramble(&run.outcome.derived, copying->originals);
    unscramble(&run.outcome.given, copying->originals);
    return run;
}

FreshRun run_afresh(Runner *runner, Batch batch, Variation variation, const json_t *expected)
{
    Copying copying = {runner, batch, variation, json_object(), json_array()};
    bool is_alone = must_be_alone(runner, batch);
    (is_alone ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&runner->turns);
    FreshRun run = run_trial(&copying, is_alone, expected);
    pthread_rwlock_unlock(&runner->turns);
    json_decref(copying.originals);
    json_decref(copying.outside);
    if (is_alone || !runner->must_take_turns)
        return run;
    fresh_run_free(&run);
    return run_afresh(runner, batch, variation, expected);
}

void fresh_run_free(FreshRun *run)
{
    trial_outcome_free(&run->outcome);
    trial_outcome_free(&run->sequel);
    json_decref(run->reads);
    *run = (FreshRun){0};
}
