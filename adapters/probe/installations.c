/* Installs a spec in a trial and edits it. */
#include "probe/internal.h"

bool is_in_state(const json_t *installation, TrialState state)
{
    return dig(installation, "state") && json_integer_value(dig(installation, "state")) == state;
}

bool has_come_to_rest(const json_t *installation)
{
    return is_in_state(installation, TRIAL_FINISHED) || is_in_state(installation, TRIAL_WAITING);
}

/* It takes over `installation`. */
static const json_t *end_step(ProbeTrial *current, json_t *installation, const json_t *spec)
{
    json_object_set(installation, "spec", (json_t *)spec);
    json_t *earlier = current->last ? json_copy(dig(current->last, "earlierSpecs")) : json_array();
    json_array_append(earlier, dig(current->last, "spec"));
    json_object_set_new(installation, "earlierSpecs", earlier);
    json_decref(current->last);
    return current->last = installation;
}

static const json_t *end_as_invalid(ProbeTrial *current, const json_t *spec, const Failure *failure)
{
    if (must_stop(current->worker->probe))
        return NULL;
    return end_step(current,
                    json_pack("{sbso}", "invalid", true, "reason", json_of_text(failure->message)),
                    spec);
}

/* A probe keeps hundreds of installations, and only an audit with a spec file reads managedFields.
 */
static json_t *without_managers(const json_t *object)
{
    json_t *copy = json_copy((json_t *)object), *metadata = json_copy(dig(object, "metadata"));
    json_object_del(metadata, "managedFields");
    json_object_set_new(copy, "metadata", metadata);
    return copy;
}

static json_t *claims_of_stateful_sets(Trial *trial)
{
    json_t *claims = json_array(), *objects = trial_objects(trial, OBJECTS_OF_STAND_INS), *object;
    EACH_ITEM (object, objects)
        if (same_text(text_at(object, "kind"), "PersistentVolumeClaim"))
            json_array_append_new(claims, without_managers(object));
    json_decref(objects);
    return claims;
}

static json_t *installation_of(const ProbeTrial *current, const TrialOutcome *outcome,
                               const json_t *resource)
{
    json_t *objects = json_array(), *given = json_array(), *object;
    EACH_ITEM (object, outcome->derived)
        json_array_append_new(objects, without_managers(object));
    EACH_ITEM (object, outcome->given)
        json_array_append(given, object == resource ? NULL : object);
    json_t *installation =
        json_pack("{so so si ss* so sO sO sO sb so}", "resource", without_managers(resource),
                  "objects", objects, "state", outcome->state, "reason", outcome->reason, "log",
                  json_of_text(outcome->log), "refused", outcome->refused, "looping",
                  outcome->looping, "rewritten", outcome->rewritten, "readPods",
                  outcome->has_read_pods, "claims", claims_of_stateful_sets(current->trial));
    if (current->worker->probe->verification) {
        json_object_set(installation, "given", given);
        json_object_set(installation, "managed", outcome->derived);
    }
    json_decref(given);
    json_object_set(installation, "writes", outcome->writes);
    json_object_set(installation, "denied", outcome->denied);
    return installation;
}

static const json_t *observe(ProbeTrial *current, const json_t *spec, double patience)
{
    Probe *probe = current->worker->probe;
    TrialOutcome outcome = trial_wait(current->trial, patience, current->expected);
    const json_t *resource = find_named(outcome.given, identity_of(probe->resource)),
                 *installation = NULL;
    current->expected = NULL;
    if (outcome.state == TRIAL_STOPPED)
        give_up(probe, outcome.reason);
    else if (!resource)
        installation =
            end_as_invalid(current, spec, &(Failure){"the operator deleted the resource"});
    else
        installation = end_step(current, installation_of(current, &outcome, resource), spec);
    trial_outcome_free(&outcome);
    return installation;
}

static bool create(Trial *trial, const json_t *object, Failure *failure)
{
    json_t *stored = trial_create(trial, object, failure);
    bool ok = stored != NULL;
    json_decref(stored);
    return ok;
}

/* The objects that come with the sample, and those that a value in any of the steps names. */
static bool create_inputs(const ProbeTrial *current, const json_t *steps, Failure *failure)
{
    const Probe *probe = current->worker->probe;
    char *steps_text = must(json_dumps(steps, JSON_COMPACT));
    bool ok = true;
    const char *name;
    json_t *object;
    EACH_ITEM (object, probe->options->samples)
        if (object != probe->resource && !trial_is_cluster_scoped(current->trial, object))
            ok = ok && create(current->trial, object, failure);
    json_object_foreach (dig(probe->guesses, "inputs"), name, object)
        if (strstr(steps_text, name))
            ok = ok && create(current->trial, object, failure);
    free(steps_text);
    return ok;
}

const json_t *install_spec(ProbeTrial *current, const json_t *steps)
{
    Worker *worker = current->worker;
    Probe *probe = worker->probe;
    Failure failure;
    if (must_stop(probe))
        return NULL;
    bool is_running = worker->idle_trial && !current->needs_new_process;
    current->trial = is_running ? worker->idle_trial : trial_open(probe->sandbox, NULL, &failure);
    /* Without isolation, two processes would want the same ports. */
    if (!is_running && probe->runs_one_at_a_time)
        trial_close(worker->idle_trial);
    if (is_running || probe->runs_one_at_a_time)
        worker->idle_trial = NULL;
    if (!current->trial) {
        give_up(probe, failure.message);
        return NULL;
    }
    trial_interrupt_writes(current->trial, current->interruption, current->interrupted_writes);
    const json_t *spec = json_array_get(steps, 0);
    json_t *resource = json_copy((json_t *)probe->resource);
    json_object_set(resource, "spec", (json_t *)spec);
    bool is_created =
        create_inputs(current, steps, &failure) && create(current->trial, resource, &failure);
    json_decref(resource);
    if (!is_created)
        return end_as_invalid(current, spec, &failure);
    if (!is_running && !trial_start_operator(current->trial, &failure)) {
        give_up(probe, failure.message);
        return NULL;
    }
    pthread_mutex_lock(&probe->lock);
    probe->installations++;
    pthread_mutex_unlock(&probe->lock);
    return observe(current, spec, PATIENCE_BRIEF);
}

/* A map of the sample is removed whole, as kubectl apply would, whatever the operator added to it.
 */
static void forget_removed_maps(json_t *stored, const json_t *sample, const json_t *spec)
{
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, sample)
        if (json_object_get(spec, key))
            forget_removed_maps(json_object_get(stored, key), part, json_object_get(spec, key));
        else
            json_object_del(stored, key);
}

static json_t *patch_to(const ProbeTrial *current, const json_t *spec)
{
    json_t *stored = json_deep_copy(dig(current->last, "resource.spec"));
    forget_removed_maps(stored, current->worker->probe->sample, spec);
    json_t *patch = merge_patch_between(dig(current->last, "spec"), spec, stored);
    json_decref(stored);
    return json_pack("{so}", "spec", patch);
}

const json_t *edit_spec(ProbeTrial *current, const json_t *spec)
{
    Probe *probe = current->worker->probe;
    if (must_stop(probe))
        return NULL;
    Failure failure;
    json_t *patch = patch_to(current, spec);
    json_t *before = json_incref(current->last);
    if (current->edits_while_down)
        trial_kill_operator(current->trial);
    json_t *stored = trial_patch(current->trial, probe->resource, patch, &failure);
    const json_t *installation = NULL;
    if (!stored)
        installation = end_as_invalid(current, spec, &failure);
    else if (current->edits_while_down && !trial_start_operator(current->trial, &failure))
        give_up(probe, failure.message);
    else
        installation = observe(current, spec, PATIENCE_BRIEF);
    note_updated_templates(probe, before, installation);
    json_decref(before);
    json_decref(stored);
    json_decref(patch);
    return installation;
}

const json_t *wait_again(ProbeTrial *current, double patience)
{
    if (!has_come_to_rest(current->last))
        return current->last;
    char *errors = repeated_errors_in(text_at(current->last, "log"));
    const json_t *installation = observe(current, dig(current->last, "spec"), patience);
    /* An operator that ignores wake-ups tries again ever more rarely, so silence is no success. */
    if (installation && !*text_at(installation, "log"))
        json_object_set_new(current->last, "log", json_of_text(errors));
    free(errors);
    return installation;
}

const json_t *restart_operator(ProbeTrial *current)
{
    Failure failure;
    if (trial_start_operator(current->trial, &failure))
        return observe(current, dig(current->last, "spec"), PATIENCE_BRIEF);
    give_up(current->worker->probe, failure.message);
    return NULL;
}

void end_trial(ProbeTrial *current)
{
    Worker *worker = current->worker;
    if (current->trial && worker->probe->reuses_operators && !worker->idle_trial &&
        has_come_to_rest(current->last) && !must_stop(worker->probe) && trial_reset(current->trial))
        worker->idle_trial = current->trial;
    else
        trial_close(current->trial);
    json_decref(current->last);
    *current = (ProbeTrial){worker, current->needs_new_process};
}

/* ---- Fresh installations ---- */

static char *key_of(const json_t *spec)
{
    return must(json_dumps(spec, JSON_COMPACT | JSON_SORT_KEYS));
}

void keep_fresh(Probe *probe, const json_t *spec, const json_t *installation)
{
    char *key = key_of(spec);
    pthread_mutex_lock(&probe->lock);
    bool is_known = json_is_object(json_object_get(probe->fresh, key));
    if (!is_known && installation)
        json_object_set(probe->fresh, key, (json_t *)installation);
    else if (!is_known)
        json_object_del(probe->fresh, key);
    pthread_cond_broadcast(&probe->progressed);
    pthread_mutex_unlock(&probe->lock);
    free(key);
    if (!is_known && installation && probe->verification)
        verify(probe, installation);
}

const json_t *install_fresh(ProbeTrial *current, const json_t *steps)
{
    Probe *probe = current->worker->probe;
    const json_t *installation = install_spec(current, steps);
    /* The first log may hold errors that passed. That of one more pass has only those that stay. */
    if (installation && probe->baseline && has_fewer_objects(installation, probe->baseline))
        installation = wait_again(current, PATIENCE_BRIEF);
    if (installation && probe->verification && raises_false_alarm(probe, installation))
        installation = wait_again(current, PATIENCE_TO_BLAME);
    keep_fresh(probe, json_array_get(steps, 0), installation);
    return installation;
}

/* NULL means that the caller is to make it. */
static const json_t *find_fresh(Probe *probe, const json_t *spec)
{
    char *key = key_of(spec);
    pthread_mutex_lock(&probe->lock);
    while (json_is_null(json_object_get(probe->fresh, key)))
        pthread_cond_wait(&probe->progressed, &probe->lock);
    const json_t *known = json_object_get(probe->fresh, key);
    if (!known)
        json_object_set_new(probe->fresh, key, json_null());
    pthread_mutex_unlock(&probe->lock);
    free(key);
    return known;
}

const json_t *fresh_installation(Worker *worker, const json_t *spec)
{
    const json_t *known = find_fresh(worker->probe, spec);
    if (known)
        return known;
    ProbeTrial current = {worker};
    json_t *steps = json_pack("[O]", spec);
    bool is_made = install_fresh(&current, steps) != NULL;
    json_decref(steps);
    end_trial(&current);
    return is_made ? find_fresh(worker->probe, spec) : NULL;
}
