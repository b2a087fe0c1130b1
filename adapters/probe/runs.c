/* Installs a spec in a trial and edits it. */
#include "probe/runs.h"

#include "probe/logs.h"
#include "probe/specs.h"
#include "probe/symptoms.h"
#include "probe/verification.h"

/* How long an operator may idle before it derives what a spec file expects. */
static const double PATIENCE_WITH_ALARM = 4;

bool is_in_state(const json_t *installation, const char *state)
{
    return equal(text_at(installation, "state"), state);
}

/* It takes over `installation`. */
static const json_t *end_step(Run *run, json_t *installation, const json_t *spec)
{
    json_object_set(installation, "spec", (json_t *)spec);
    json_t *earlier = run->last ? json_copy(json_at(run->last, "earlierSpecs")) : json_array();
    json_array_append(earlier, json_at(run->last, "spec"));
    json_object_set_new(installation, "earlierSpecs", earlier);
    json_decref(run->last);
    return run->last = installation;
}

static const json_t *end_as_invalid(Run *run, const json_t *spec, const Failure *failure)
{
    if (must_stop(run->worker->probe))
        return NULL;
    return end_step(
        run, json_pack("{ssso}", "state", "invalid", "reason", json_of_text(failure->message)),
        spec);
}

static json_t *collect(Trial *trial, ObjectOrigin origin)
{
    json_t *objects = trial_objects(trial, origin), *object;
    size_t i;
    json_array_foreach (objects, i, object)
        json_object_del(json_at(object, "metadata"), "managedFields");
    return objects;
}

static json_t *stored_resource(const Run *run)
{
    json_t *given = collect(run->trial, OBJECTS_GIVEN), *object, *found = NULL;
    size_t i;
    json_array_foreach (given, i, object)
        if (names_same_object(object, run->worker->probe->resource))
            found = json_incref(object);
    json_decref(given);
    return found;
}

static void add_what_an_audit_reads(const Run *run)
{
    json_t *given = trial_objects(run->trial, OBJECTS_GIVEN);
    for (size_t i = json_array_size(given); i-- > 0;)
        if (names_same_object(json_array_get(given, i), run->worker->probe->resource))
            json_array_remove(given, i);
    json_object_set_new(run->last, "given", given);
    json_object_set_new(run->last, "managed", trial_objects(run->trial, OBJECTS_DERIVED));
}

static const json_t *observe(Run *run, const json_t *spec, double patience)
{
    static const char *const states[] = {"quiet", "crashed", "looping", "timed out"};
    TrialOutcome outcome = trial_wait(run->trial, patience);
    const json_t *installation = NULL;
    json_t *resource = stored_resource(run);
    bool has_panicked = outcome.state != TRIAL_CRASHED && shows_caught_panic(outcome.log);
    if (outcome.state == TRIAL_STOPPED)
        give_up(run->worker->probe, outcome.reason);
    else if (!resource)
        installation = end_as_invalid(run, spec, &(Failure){"the operator deleted the resource"});
    else
        installation =
            end_step(run,
                     json_pack("{sOsossss*sosOsOsO}", "resource", resource, "objects",
                               collect(run->trial, OBJECTS_DERIVED), "state",
                               states[has_panicked ? TRIAL_CRASHED : outcome.state], "reason",
                               has_panicked ? "it panicked, and caught the panic" : outcome.reason,
                               "log", json_of_text(outcome.log), "refused", outcome.refused,
                               "looping", outcome.looping, "rewritten", outcome.rewritten),
                     spec);
    if (installation && trial_was_asked_for(run->trial, "pods."))
        json_object_set_new(run->last, "readPods", json_true());
    if (installation && run->worker->probe->verification)
        add_what_an_audit_reads(run);
    json_decref(resource);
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

/* The objects that come with the sample, and those that the route's values name. */
static bool create_inputs(const Run *run, const json_t *route, Failure *failure)
{
    const Probe *probe = run->worker->probe;
    char *route_text = must(json_dumps(route, JSON_COMPACT));
    bool ok = true;
    const char *name;
    json_t *object;
    size_t i;
    json_array_foreach (probe->options->samples, i, object)
        if (object != probe->resource && !trial_is_cluster_scoped(run->trial, object))
            ok = ok && create(run->trial, object, failure);
    json_object_foreach (json_at(probe->plan, "inputs"), name, object)
        if (strstr(route_text, name))
            ok = ok && create(run->trial, object, failure);
    free(route_text);
    return ok;
}

const json_t *run_install(Run *run, const json_t *route)
{
    Worker *worker = run->worker;
    Probe *probe = worker->probe;
    Failure failure;
    if (must_stop(probe))
        return NULL;
    bool is_running = worker->idle_trial && !run->needs_new_process;
    run->trial = is_running ? worker->idle_trial : trial_open(probe->sandbox, NULL, &failure);
    /* Without isolation, two processes would want the same ports. */
    if (!is_running && probe->runs_one_at_a_time)
        trial_close(worker->idle_trial);
    if (is_running || probe->runs_one_at_a_time)
        worker->idle_trial = NULL;
    if (!run->trial) {
        give_up(probe, failure.message);
        return NULL;
    }
    const json_t *spec = json_array_get(route, 0);
    json_t *resource = json_copy((json_t *)probe->resource);
    json_object_set(resource, "spec", (json_t *)spec);
    bool is_created = create_inputs(run, route, &failure) && create(run->trial, resource, &failure);
    json_decref(resource);
    if (!is_created)
        return end_as_invalid(run, spec, &failure);
    if (!is_running && !trial_start_operator(run->trial, &failure)) {
        give_up(probe, failure.message);
        return NULL;
    }
    pthread_mutex_lock(&probe->lock);
    probe->installations++;
    pthread_mutex_unlock(&probe->lock);
    return observe(run, spec, 0);
}

const json_t *run_edit(Run *run, const json_t *spec)
{
    Probe *probe = run->worker->probe;
    if (must_stop(probe))
        return NULL;
    Failure failure;
    json_t *patch = json_pack(
        "{so}", "spec",
        patch_between(json_at(run->last, "spec"), spec, json_at(run->last, "resource.spec")));
    json_t *stored = trial_patch(run->trial, probe->resource, patch, &failure);
    const json_t *installation =
        stored ? observe(run, spec, 0) : end_as_invalid(run, spec, &failure);
    json_decref(stored);
    json_decref(patch);
    return installation;
}

const json_t *run_wait(Run *run, double patience)
{
    return is_in_state(run->last, "quiet") ? observe(run, json_at(run->last, "spec"), patience)
                                           : run->last;
}

void run_end(Run *run)
{
    Worker *worker = run->worker;
    if (run->trial && worker->probe->reuses_operators && !worker->idle_trial &&
        is_in_state(run->last, "quiet") && !must_stop(worker->probe) && trial_reset(run->trial))
        worker->idle_trial = run->trial;
    else
        trial_close(run->trial);
    json_decref(run->last);
    *run = (Run){worker, run->needs_new_process};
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

const json_t *run_install_fresh(Run *run, const json_t *route)
{
    Probe *probe = run->worker->probe;
    const json_t *installation = run_install(run, route);
    /* The log of one more pass tells whether the operator is stuck, without passing errors. */
    if (installation && probe->baseline && has_fewer_objects(installation, probe->baseline))
        installation = run_wait(run, 0);
    if (installation && probe->verification && raises_false_alarm(probe, installation))
        installation = run_wait(run, PATIENCE_WITH_ALARM);
    keep_fresh(probe, json_array_get(route, 0), installation);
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
    Run run = {worker};
    json_t *route = json_pack("[O]", spec);
    bool is_made = run_install_fresh(&run, route) != NULL;
    json_decref(route);
    run_end(&run);
    return is_made ? find_fresh(worker->probe, spec) : NULL;
}
