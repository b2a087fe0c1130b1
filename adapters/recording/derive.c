/*
 * Makes the recordings of resources from fresh runs of their operator.
 *
 * The first run is repeated until the operator has all that it looks for. A second run, with other
 * secrets, shows what is random or made from them. The resources of one namespace share a process,
 * as they do in the cluster. If such a batch goes wrong, or its objects cannot be told apart, each
 * resource runs alone.
 */
#include "recording/recorder.h"

#include "kinds/shape.h"
#include "recording/objects.h"
#include "recording/scrambling.h"
#include "sandbox/logs.h"
#include "support/terminal.h"

enum { MOST_ROUNDS = 8, LARGEST_BATCH = 25, LONGEST_OWNER_CHAIN = 8, SHORTEST_HASH = 8 };

/* A word after the flag would be masked as its value. */
#define ADVICE_ON_SECRETS                                                                          \
    "it had only placeholders for the data of Secrets; for the real data, audit with "             \
    "--read-secrets"

typedef struct {
    Runner runner;
    LiveStore *live;
    pthread_mutex_t live_lock;
    size_t resource_count;
    atomic_size_t done;
    atomic_bool makes_unowned_objects;
} Work;

typedef struct {
    FreshRun first;
    FreshRun second;
    FreshRun without_cached; /* A first run that lacked only the cached inputs, if there was one. */
    json_t *scrambled; /* If the operator could not do with scrambled data, what it made of that. */
    json_t *lent;      /* As in Variation. */
} Runs;

/* ---- The runs ---- */

static bool add_inputs(Work *work, Batch batch, Traces traces, Sought how)
{
    const Recorder *recorder = work->runner.recorder;
    bool has_new = false;
    pthread_mutex_lock(&work->live_lock);
    for (size_t i = 0; i < batch.count; i++) {
        has_new |= add_sought_inputs(recorder, work->live, batch.items[i], traces, how);
        if (how == SOUGHT_BY_REQUEST && !recorder->is_for_plan)
            has_new |= add_shared_inputs(work->live, batch.items[i], traces.derived);
        if (recorder->reads_secrets)
            read_secrets_of(work->live, batch.items[i]);
    }
    pthread_mutex_unlock(&work->live_lock);
    return has_new;
}

static json_t *expected_in(Batch batch)
{
    json_t *live = json_array();
    for (size_t i = 0; i < batch.count; i++)
        json_array_extend(live, batch.items[i]->expected);
    return live;
}

/* A live object that the first run lacks will be called left over, so it waits for them all. */
static void run_first(Work *work, Batch batch, Runs *runs)
{
    const Recorder *recorder = work->runner.recorder;
    json_t *live = expected_in(batch);
    /* This saves the run that would tell whether a kept recording depends on these inputs. */
    add_inputs(work, batch, (Traces){recorder->keeps_recordings ? NULL : recorder->first_reads},
               SOUGHT_AT_START);
    bool has_cached = false;
    for (int round = 1;; round++) {
        runs->first = run_afresh(&work->runner, batch, (Variation){0}, live);
        Traces traces = {runs->first.reads, runs->first.outcome.derived};
        bool has_asked = add_inputs(work, batch, traces, SOUGHT_BY_REQUEST);
        bool has_listed = (!has_asked || !recorder->keeps_recordings) &&
                          add_inputs(work, batch, traces, SOUGHT_IN_CACHE);
        if (!has_asked && !has_listed)
            break;
        if (round == MOST_ROUNDS) {
            runs->first.verdict = VERDICT_UNCHECKED;
            failed(&runs->first.failure, "the operator looks for further objects in every run");
            break;
        }
        fresh_run_free(&runs->without_cached);
        if (has_asked || has_cached || runs->first.verdict)
            fresh_run_free(&runs->first);
        else
            runs->without_cached = runs->first;
        has_cached |= !has_asked;
    }
    json_decref(live);
}

static bool got_as_far(const FreshRun *run, const FreshRun *other)
{
    return !run->verdict &&
           json_array_size(run->outcome.derived) >= json_array_size(other->outcome.derived);
}

static json_t *objects_made_in(const FreshRun *run)
{
    return run->outcome.derived ? json_incref(run->outcome.derived) : json_array();
}

/* A Secret may have a hash of its data in its name, which no other run will give it. */
static json_t *objects_to_wait_for(const FreshRun *run)
{
    json_t *objects = json_array(), *object;
    EACH_ITEM (object, run->outcome.derived) {
        const char *end = strrchr(name_of(object).name, '-');
        if (!same_text(name_of(object).kind, "Secret") || !end || strlen(end) <= SHORTEST_HASH ||
            !strpbrk(end, "0123456789"))
            json_array_append(objects, object);
    }
    return objects;
}

static void run_second(Work *work, Batch batch, Runs *runs)
{
    json_t *expected = objects_to_wait_for(&runs->first);
    bool scrambles = has_real_secrets(batch);
    runs->second =
        run_afresh(&work->runner, batch, (Variation){1, scrambles, .lent = runs->lent}, expected);
    if (scrambles && !got_as_far(&runs->second, &runs->first)) {
        runs->scrambled = objects_made_in(&runs->second);
        fresh_run_free(&runs->second);
        runs->second =
            run_afresh(&work->runner, batch, (Variation){1, .lent = runs->lent}, expected);
    }
    json_decref(expected);
    if (runs->second.verdict || got_as_far(&runs->first, &runs->second))
        return;
    /* The first run ended too soon, which would leave the rest unchecked. */
    FreshRun repeated =
        run_afresh(&work->runner, batch, (Variation){0}, runs->second.outcome.derived);
    fresh_run_free(repeated.verdict ? &repeated : &runs->first);
    if (repeated.outcome.derived)
        runs->first = repeated;
}

/* ---- Whose objects they are ---- */

/* Whether a chain of owners leads from the object to one of `owners`. */
static bool descends_from(const FreshRun *run, const json_t *object, const json_t *owners,
                          size_t steps)
{
    const json_t *reference;
    EACH_ITEM (reference, dig(object, "metadata.ownerReferences")) {
        Identity owner = name_in(reference);
        if (find_named(owners, owner) ||
            (steps < LONGEST_OWNER_CHAIN &&
             descends_from(run, find_named(run->outcome.derived, owner), owners, steps + 1)))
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

/* Gives {"resource", "objects"}. An unowned or shared object counts as this resource's. */
static json_t *installation_of(const FreshRun *run, const RecordedResource *recorded)
{
    Identity name = name_of(recorded->resource);
    json_t *owners = json_pack("[O]", recorded->resource), *objects = json_array(), *object;
    EACH_ITEM (object, run->outcome.derived)
        if (descends_from(run, object, owners, 0) ||
            !descends_from(run, object, run->outcome.given, 0))
            json_array_append(objects, object);
    json_array_extend(objects, recorded->shared);
    json_decref(owners);
    return json_pack("{sO*so}", "resource", find_named(run->outcome.given, name), "objects",
                     objects);
}

/* ---- Why there is no recording ---- */

static bool has_read_placeholders(const RecordedResource *recorded, const FreshRun *run)
{
    return run->has_read_secrets && !run->had_real_secrets &&
           (has_secret(recorded->inputs) || has_secret(recorded->outside));
}

/* The log of an operator that had real secrets may repeat them in any form. */
static void give_up(RecordedResource *recorded, const FreshRun *run, Verdict verdict,
                    const char *reason)
{
    bool is_secret = run->had_real_secrets;
    const char *unread = json_string_value(json_array_get(recorded->unread, 0));
    Buffer text = {0};
    buffer_add_text(&text, is_secret && json_array_size(run->outcome.refused)
                               ? "the sandbox's server refused a write of the operator"
                               : reason);
    if (unread)
        buffer_printf(&text, "; it reads %s, which could not be read for the sandbox", unread);
    if (has_read_placeholders(recorded, run))
        buffer_add_text(&text, "; " ADVICE_ON_SECRETS);
    if (is_secret)
        buffer_add_text(&text, "; since it had real secrets, its log is not shown");
    leave_unrecorded(recorded, verdict, "%s", text.bytes);
    buffer_free(&text);
    recorded->has_derived = recorded->recording
                                ? json_array_size(dig(recorded->recording, "objects"))
                                : json_array_size(run->outcome.refused);
    recorded->log = run->outcome.log && !is_secret ? xstrdup(run->outcome.log) : NULL;
    json_decref(recorded->recording);
    json_decref(recorded->masked);
    recorded->recording = recorded->masked = NULL;
}

static bool lacks_workload(const RecordedResource *recorded)
{
    const json_t *object;
    EACH_ITEM (object, dig(recorded->recording, "objects"))
        if (is_workload_kind(name_of(object).kind))
            return false;
    return true;
}

static bool has_input_elsewhere(const RecordedResource *recorded)
{
    const json_t *input;
    EACH_ITEM (input, dig(recorded->recording, "sandbox.inputs"))
        if (*text_at(input, "namespace"))
            return true;
    return false;
}

static void give_up_if_useless(const Work *work, RecordedResource *recorded, const FreshRun *run)
{
    const char *cause = run->outcome.reason, *what = NULL;
    bool may_need_secrets =
        dig(recorded->recording, "sandbox.waitedFor") && has_read_placeholders(recorded, run);
    if (!json_array_size(dig(recorded->recording, "objects")))
        what = "the operator derived nothing for it in the sandbox";
    else if (may_need_secrets && lacks_workload(recorded))
        what = "the operator did not finish in the sandbox";
    else if (work->runner.recorder->is_for_plan && has_input_elsewhere(recorded))
        what = "the operator reads from another namespace, where a plan cannot follow it";
    else if (may_need_secrets && !work->runner.recorder->is_for_plan)
        complain("warning: %s %s: the operator did not finish in the sandbox; " ADVICE_ON_SECRETS,
                 name_of(recorded->resource).kind, name_of(recorded->resource).name);
    if (!what)
        return;
    char *reason = xprintf("%s%s%s", what, cause ? ": " : "", cause ? cause : "");
    give_up(recorded, run, VERDICT_UNCHECKED, reason);
    free(reason);
}

/* ---- Recording ---- */

/* Nodes and the like change all the time, so a recording does not hold on to them. */
static json_t *inputs_to_record(const Recorder *recorder, const RecordedResource *recorded)
{
    json_t *inputs = json_copy(recorded->inputs), *input;
    EACH_ITEM (input, recorded->outside)
        if (*name_of(input).namespace || (!recorder->is_for_plan && crd_for(recorder->crds, input)))
            json_array_append(inputs, input);
    return inputs;
}

/* `scrambled` is as in Runs. On failure the resource gets a verdict. */
static json_t *recording_of(const Work *work, RecordedResource *recorded, const FreshRun *first,
                            const FreshRun *second, const json_t *scrambled, bool masked)
{
    const Recorder *recorder = work->runner.recorder;
    json_t *recording = NULL;
    json_t *trials =
        json_pack("{s[oo]sosOsOsOsO*sbsbsososO*}", "runs", installation_of(first, recorded),
                  installation_of(second, recorded), "inputs", inputs_to_record(recorder, recorded),
                  "lacked", recorded->lacked, "unread", recorded->unread, "secrets",
                  recorded->secrets, "withoutScrambling", scrambled, "hadEnvironment",
                  recorder->has_environment, "readPods", first->outcome.has_read_pods,
                  "environment", variables_as_map(recorder->options.environment), "program",
                  json_of_text(recorder->options.command[0]), "deployment", recorder->deployment);
    if (!recorder->is_for_plan && has_read_placeholders(recorded, first))
        json_object_set_new(trials, "placeholderFor", setting_in_secrets(recorded));
    const json_t *lacked = first->outcome.lacked_kind;
    if (lacked && live_may_have_kind(work->live, lacked))
        json_object_set_new(
            trials, "lackedKind",
            json_sprintf("%s in %s", text_at(lacked, "plural"), text_at(lacked, "apiVersion")));
    /* An operator that has real secrets may take a name from them. */
    if (masked && recorder->keeps_recordings && !first->had_real_secrets)
        json_object_set(trials, "sought", recorded->sought);
    specdrift_error error;
    if (specdrift_recording_make(&recording, recorded->resource, trials, masked, &error))
        leave_unrecorded(recorded, VERDICT_ERROR, "%s", error.message);
    json_decref(trials);
    return recording;
}

static void remove_namespaced(json_t *inputs, const json_t *unwanted, bool is_all_namespaced)
{
    for (size_t i = json_array_size(inputs); i-- > 0;) {
        const json_t *input = json_array_get(inputs, i);
        if (has_item(unwanted, input) && (is_all_namespaced || *name_of(input).namespace))
            json_array_remove(inputs, i);
    }
}

/* Otherwise a change of any ConfigMap in the namespace would outdate the recording. */
static void forget_unused_inputs(const Work *work, RecordedResource *recorded, const Runs *runs)
{
    json_t *with =
        recording_of(work, recorded, &runs->first, &runs->second, runs->scrambled, false);
    json_t *without =
        recording_of(work, recorded, &runs->without_cached, &runs->second, runs->scrambled, false);
    if (json_equal(with, without)) {
        remove_namespaced(recorded->inputs, recorded->cached, true);
        remove_namespaced(recorded->outside, recorded->cached, false);
    }
    json_decref(with);
    json_decref(without);
}

static void record(const Work *work, RecordedResource *recorded, const Runs *runs)
{
    if (runs->without_cached.outcome.derived)
        forget_unused_inputs(work, recorded, runs);
    recorded->recording =
        recording_of(work, recorded, &runs->first, &runs->second, runs->scrambled, false);
    recorded->masked =
        recording_of(work, recorded, &runs->first, &runs->second, runs->scrambled, true);
}

static bool has_secrets_in_specs(const RecordedResource *recorded)
{
    json_t *all = json_pack("[O]", recorded->resource), *object;
    bool has_any = false;
    json_array_extend(all, recorded->inputs);
    json_array_extend(all, recorded->outside);
    EACH_ITEM (object, recorded->masked ? all : NULL) {
        json_t *scrambled = copy_scrambling_secrets(object, dig(recorded->masked, "objects"));
        has_any |= json_object_size(dig(scrambled, "originals")) > 0;
        json_decref(scrambled);
    }
    json_decref(all);
    return has_any;
}

/*
 * A masked recording does not notice when a password in the resource changes, so it must hold
 * nothing that is made from one. One more run, with other passwords, shows what is.
 */
static void mask_what_comes_from_passwords(Work *work, Batch batch, const Runs *runs)
{
    FreshRun third = {0};
    for (size_t i = 0; work->runner.recorder->needs_masked && i < batch.count; i++) {
        RecordedResource *recorded = batch.items[i];
        if (!has_secrets_in_specs(recorded))
            continue;
        if (!third.verdict && !third.outcome.derived)
            third = run_afresh(&work->runner, batch,
                               (Variation){1, has_real_secrets(batch) && !runs->scrambled, true},
                               runs->first.outcome.derived);
        bool is_usable = got_as_far(&third, &runs->first);
        json_t *scrambled = runs->scrambled ? json_incref(runs->scrambled)
                            : is_usable     ? NULL
                                            : objects_made_in(&third);
        json_decref(recorded->masked);
        recorded->masked = recording_of(work, recorded, &runs->first,
                                        is_usable ? &third : &runs->second, scrambled, true);
        json_decref(scrambled);
    }
    fresh_run_free(&third);
}

/* ---- An operator that waits for what the sandbox lacks ---- */

static bool is_unfinished(const Work *work, RecordedResource *recorded, const FreshRun *run)
{
    json_t *recording = recording_of(work, recorded, run, run, NULL, false);
    bool is_waiting = !recording || dig(recording, "sandbox.waitedFor");
    json_decref(recording);
    return is_waiting;
}

/* A message may spell a kind as several words. */
static bool is_complained_of(const json_t *resource, Identity name)
{
    Buffer words = {0};
    for (const char *at = text_at(worst_condition(resource), "message"); *at; at++)
        buffer_add(&words, at, *at != ' ');
    bool is_named =
        words.length && (strcasestr(words.bytes, name.kind) || strstr(words.bytes, name.name));
    buffer_free(&words);
    return is_named;
}

/*
 * An operator may wait for its application to answer at a URL, unless its status has that already.
 * Or it may miss an object that it no longer makes. Gives such objects, or NULL if there is no
 * reason to go on.
 */
static json_t *what_may_let_it_finish(Work *work, Batch batch, const FreshRun *run)
{
    json_t *lent = json_array(), *object;
    bool has_urls = false;
    for (size_t i = 0; i < batch.count; i++) {
        RecordedResource *recorded = batch.items[i];
        if (!(work->runner.recorder->keeps_recordings ||
              lacks_objects_of(run->outcome.derived, recorded->expected)) ||
            !is_unfinished(work, recorded, run))
            continue;
        json_t *addresses = addresses_of(recorded->resource);
        has_urls |= json_object_size(addresses) > 0;
        json_decref(addresses);
        const json_t *fresh = find_named(run->outcome.given, identity_of(recorded->resource));
        pthread_mutex_lock(&work->live_lock);
        EACH_ITEM (object, recorded->expected)
            if (!find_named(run->outcome.derived, identity_of(object)) &&
                is_complained_of(fresh, name_of(object)))
                json_array_append_new(lent, live_find(work->live, name_of(object)));
        pthread_mutex_unlock(&work->live_lock);
    }
    if (has_urls || json_array_size(lent))
        return lent;
    json_decref(lent);
    return NULL;
}

/* If the operator finished once it had what it waited for, and made no more, the runs lack nothing.
 */
static void note_if_finished(const Work *work, RecordedResource *recorded, const Runs *runs)
{
    FreshRun sequel = {runs->second.sequel};
    if (!sequel.outcome.derived || !is_at_rest(sequel.outcome.state) ||
        lacks_objects_of(runs->second.outcome.derived, sequel.outcome.derived) ||
        is_unfinished(work, recorded, &sequel))
        return;
    json_t *lent = json_array(), *object;
    EACH_ITEM (object, runs->lent)
        json_array_append_new(
            lent, json_pack("{ssss}", "kind", name_of(object).kind, "name", name_of(object).name));
    json_t *both[] = {dig(recorded->recording, "sandbox"), dig(recorded->masked, "sandbox")};
    for (size_t i = 0; i < COUNT_OF(both); i++)
        if (json_object_del(both[i], "waitedFor") == 0 && json_array_size(lent))
            json_object_set(both[i], "lent", lent);
    json_decref(lent);
}

/* ---- Batches ---- */

static bool is_usable(Work *work, Batch batch, const FreshRun *run)
{
    if (has_unowned_objects(run))
        work->makes_unowned_objects = true;
    if (run->verdict && batch.count == 1)
        give_up(batch.items[0], run, run->verdict, run->failure.message);
    return !run->verdict && (batch.count == 1 || !work->makes_unowned_objects);
}

/* It has made nothing and says why, so a second run would only cost time. */
static bool is_blocked(const FreshRun *run)
{
    return run->outcome.state == TRIAL_WAITING && !json_array_size(run->outcome.derived);
}

/* False if the resources must be derived one by one. */
static bool derive_together(Work *work, Batch batch)
{
    Runs runs = {0};
    run_first(work, batch, &runs);
    bool ok = is_usable(work, batch, &runs.first);
    if (ok && batch.count == 1 && is_blocked(&runs.first)) {
        give_up_if_useless(work, batch.items[0], &runs.first);
        ok = false;
    }
    if (ok) {
        runs.lent = what_may_let_it_finish(work, batch, &runs.first);
        run_second(work, batch, &runs);
    }
    ok = ok && is_usable(work, batch, &runs.second);
    for (size_t i = 0; ok && i < batch.count; i++)
        record(work, batch.items[i], &runs);
    if (ok)
        mask_what_comes_from_passwords(work, batch, &runs);
    for (size_t i = 0; ok && i < batch.count; i++) {
        note_if_finished(work, batch.items[i], &runs);
        if (!batch.items[i]->verdict)
            give_up_if_useless(work, batch.items[i], &runs.first);
    }
    fresh_run_free(&runs.first);
    fresh_run_free(&runs.second);
    fresh_run_free(&runs.without_cached);
    json_decref(runs.scrambled);
    json_decref(runs.lent);
    return ok || batch.count == 1;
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
    derive_batch(work, namespace);
}

void derive_all(const Recorder *recorder, LiveStore *live, RecordedResources selected)
{
    Work work = {{recorder, json_array(), PTHREAD_RWLOCK_INITIALIZER, PTHREAD_MUTEX_INITIALIZER},
                 live,
                 PTHREAD_MUTEX_INITIALIZER,
                 selected.count};
    for (size_t i = 0; i < selected.count; i++) {
        json_t *namespace = json_string(name_of(selected.items[i].resource).namespace);
        if (!has_item(work.runner.namespaces, namespace))
            json_array_append(work.runner.namespaces, namespace);
        json_decref(namespace);
    }
    for_each_namespace(selected, sandbox_capacity(recorder->sandbox), derive_namespace, &work);
    show_progress("%s", "");
    json_decref(work.runner.namespaces);
    free((void *)work.runner.trials);
}
