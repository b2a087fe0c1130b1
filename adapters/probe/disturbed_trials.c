/* Disturbs an operator, and judges whether it gets over that. */
#include "probe/disturbances.h"

typedef struct {
    ProbeTrial current;
    const json_t *disturbance;
    const json_t *fresh;
    double patience; /* For an installation that looks wrong. */

    json_t *last;
    json_t *symptoms; /* Those that even a new process left. NULL if nothing could be judged. */
    size_t targets_done;
} DisturbedTrial;

static bool is_type(const json_t *disturbance, const char *type)
{
    return same_text(text_at(disturbance, "type"), type);
}

static const json_t *last_of(const json_t *array)
{
    return json_array_get(array, json_array_size(array) - 1);
}

static json_t *with_targets(const json_t *disturbance, size_t start, size_t end)
{
    json_t *copy = json_copy((json_t *)disturbance), *targets = json_array();
    for (size_t i = start; i < end; i++)
        json_array_append(targets, json_array_get(dig(disturbance, "targets"), i));
    json_object_set_new(copy, "targets", targets);
    return copy;
}

/* A report shows an edit, so one step is shown as an edit that changes nothing. */
static json_t *shown_steps(const json_t *disturbance)
{
    const json_t *steps = dig(disturbance, "steps");
    const json_t *first = json_array_get(steps, 0), *last = last_of(steps);
    return is_type(disturbance, "unschedulable") ? json_pack("[OOO]", first, last, first)
                                                 : json_pack("[OO]", first, last);
}

static char *circumstance_of(const json_t *disturbance, const json_t *target)
{
    static const char *const ordinals[] = {"", "", "second ", "third "};
    const char *ordinal = ordinals[json_integer_value(dig(target, "number")) % 4];
    if (is_type(disturbance, "killed"))
        return xprintf("the operator is killed after its %s%s", ordinal, text_at(target, "text"));
    if (is_type(disturbance, "failed"))
        return xprintf("the operator's %s%s fails once", ordinal, text_at(target, "text"));
    if (is_type(disturbance, "deleted"))
        return xprintf("the %s %s is deleted", text_at(target, "kind"), text_at(target, "name"));
    return xstrdup("an edit that no node meets is taken back");
}

/* It takes over `reason`. */
static void leave_undecided(Probe *probe, const json_t *disturbance, char *reason)
{
    json_t *steps = shown_steps(disturbance);
    note_undecided(probe, dig(disturbance, "fields"), steps,
                   json_pack("{sosO}", "reason", json_of_text(reason), "disturbance",
                             dig(disturbance, "type")));
    json_decref(steps);
    free(reason);
}

/* ---- One trial ---- */

static void add_stuck_rollouts(json_t *symptoms, Trial *trial)
{
    json_t *stuck = trial_stuck_rollouts(trial), *workload;
    EACH_ITEM (workload, stuck) {
        char *place =
            xprintf("stale %s/%s pods", text_at(workload, "kind"), text_at(workload, "name"));
        json_object_set_new(workload, "type", json_string("stale"));
        json_object_set_new(
            workload, "message",
            json_sprintf("its pod %s stays pending. Under OrderedReady, Kubernetes replaces no pod "
                         "that is not ready, and the operator does not delete it",
                         text_at(workload, "pod")));
        json_object_set(symptoms, place, workload);
        free(place);
    }
    json_decref(stuck);
}

static bool looks_wrong(DisturbedTrial *trial, const json_t *installation)
{
    json_decref(trial->symptoms);
    json_decref(trial->last);
    /* A retry may write again what is already there, which is no loop. */
    trial->last = json_copy((json_t *)installation);
    json_object_del(trial->last, "rewritten");
    bool can_be_judged = installation && !dig(installation, "invalid");
    trial->symptoms =
        can_be_judged ? find_symptoms(trial->current.worker->probe, trial->fresh, trial->last, NULL)
                      : NULL;
    /* While the template is still wrong, that is the cause. */
    if (has_come_to_rest(installation) && !json_object_size(trial->symptoms))
        add_stuck_rollouts(trial->symptoms, trial->current.trial);
    return json_object_size(trial->symptoms) > 0;
}

static void note_late_repair(const DisturbedTrial *trial)
{
    const char *cause = is_type(trial->disturbance, "deleted")  ? "an object was deleted"
                        : is_type(trial->disturbance, "failed") ? "a write failed"
                        : is_type(trial->disturbance, "killed") ? "it was killed"
                                                                : "an edit was taken back";
    leave_undecided(
        trial->current.worker->probe, trial->disturbance,
        xprintf("after %s, the operator put things right only when it was started again", cause));
}

/*
 * An operator need not watch its objects, and may exit or back off for long after an error. But a
 * new process looks at every resource, so only what outlasts a restart is wrong.
 */
static bool recovers(DisturbedTrial *trial, const json_t *installation)
{
    ProbeTrial *current = &trial->current;
    if (!looks_wrong(trial, installation) ||
        !looks_wrong(trial, wait_again(current, trial->patience)))
        return trial->symptoms != NULL;
    for (size_t interruptions = SIZE_MAX; interruptions != trial_interruptions(current->trial);) {
        interruptions = trial_interruptions(current->trial);
        if (!looks_wrong(trial, restart_operator(current)))
            break;
    }
    if (json_object_size(trial->symptoms)) {
        /* Before it is blamed, an operator gets longest for an object that it lacks. */
        current->expected =
            trial->patience >= PATIENCE_TO_BLAME ? dig(trial->fresh, "objects") : NULL;
        if (looks_wrong(trial, wait_again(current, trial->patience)))
            return false;
    }
    if (trial->symptoms)
        note_late_repair(trial);
    return trial->symptoms != NULL;
}

static void delete_in_turn(DisturbedTrial *trial)
{
    const json_t *target;
    EACH_ITEM (target, dig(trial->disturbance, "targets")) {
        trial->targets_done++;
        if (trial_delete(trial->current.trial, text_at(target, "kind"), text_at(target, "name")) &&
            !recovers(trial, wait_again(&trial->current, PATIENCE_BRIEF)))
            return;
    }
}

static const json_t *take_steps(DisturbedTrial *trial)
{
    ProbeTrial *current = &trial->current;
    const json_t *disturbance = trial->disturbance, *steps = dig(disturbance, "steps");
    bool is_update = json_array_size(steps) > 1;
    bool is_killed = is_type(disturbance, "killed");
    const json_t *writes =
        is_killed || is_type(disturbance, "failed") ? dig(disturbance, "targets") : NULL;
    current->interruption = is_killed ? INTERRUPTION_KILL : INTERRUPTION_FAILURE;
    current->interrupted_writes = is_update ? NULL : writes;
    const json_t *installation = install_spec(current, steps);
    if (!is_update)
        return installation;
    if (!has_come_to_rest(installation))
        return NULL;
    trial_interrupt_writes(current->trial, current->interruption, writes);
    if (!is_type(disturbance, "unschedulable"))
        return edit_spec(current, last_of(steps));
    if (dig(disturbance, "targets"))
        trial_limit_nodes(current->trial);
    return has_come_to_rest(edit_spec(current, last_of(steps)))
               ? edit_spec(current, json_array_get(steps, 0))
               : NULL;
}

static DisturbedTrial run_disturbed(Worker *worker, const json_t *disturbance, double patience)
{
    const json_t *steps = dig(disturbance, "steps");
    DisturbedTrial trial = {{worker, .needs_new_process = patience >= PATIENCE_TO_BLAME},
                            disturbance,
                            fresh_installation(worker, is_type(disturbance, "unschedulable")
                                                           ? json_array_get(steps, 0)
                                                           : last_of(steps)),
                            patience};
    const json_t *installation = is_usable(worker->probe, trial.fresh) ? take_steps(&trial) : NULL;
    if (!dig(disturbance, "targets"))
        looks_wrong(&trial, installation);
    else if (!is_type(disturbance, "deleted"))
        recovers(&trial, installation);
    else if (has_come_to_rest(installation))
        delete_in_turn(&trial);
    end_trial(&trial.current);
    return trial;
}

static void disturbed_trial_free(DisturbedTrial *trial)
{
    json_decref(trial->last);
    json_decref(trial->symptoms);
}

/* ---- Faults, and what may be meant ---- */

void record_disturbed_faults(Probe *probe, const json_t *disturbance, const char *circumstance,
                             const json_t *symptoms, const json_t *fresh, const json_t *last)
{
    json_t *by_type = symptoms_by_type(symptoms), *of_type;
    const char *type;
    pthread_mutex_lock(&probe->lock);
    EACH_FIELD (type, of_type, by_type)
        json_array_append_new(
            probe->disturbances->faults,
            json_pack("{sO*so*sOsosssOsOsO}", "disturbance",
                      circumstance ? dig(disturbance, "type") : NULL, "circumstance",
                      circumstance ? json_of_text(circumstance) : NULL, "fields",
                      dig(disturbance, "fields"), "steps", shown_steps(disturbance), "type", type,
                      "symptoms", of_type, "edited", last, "fresh", fresh));
    pthread_mutex_unlock(&probe->lock);
    json_decref(by_type);
}

/* Such an error is about the objects, and so is no sign of an application that is not there. */
static bool is_about_objects(const char *complaint)
{
    return strstr(complaint, "\" not found") || strstr(complaint, "\" already exists");
}

/* Whether a Job names the object, and no workload does. */
static bool serves_only_jobs(const json_t *object, const json_t *objects)
{
    char *name = xprintf("\"%s\"", text_at(object, "metadata.name"));
    size_t jobs = 0, others = 0;
    const json_t *each;
    EACH_ITEM (each, objects) {
        char *pod = json_dumps(dig(each, "spec.template.spec"), JSON_COMPACT);
        *(same_text(text_at(each, "kind"), "Job") ? &jobs : &others) += pod && strstr(pod, name);
        free(pod);
    }
    free(name);
    return jobs && !others && !dig(object, "spec");
}

/* Why the operator may be right to leave things so, or NULL. The caller frees it. */
static char *excuse_for(const DisturbedTrial *trial, const json_t *target)
{
    const json_t *objects = dig(trial->fresh, "objects");
    const json_t *deleted = find_named(
        objects, (Identity){.kind = text_at(target, "kind"), .name = text_at(target, "name")});
    if (is_in_state(trial->last, TRIAL_CRASHED))
        return NULL;
    if (deleted && may_be_kept_on_purpose(deleted, objects))
        return xstrdup("it held data, which the operator may be right not to make anew");
    if (dig(deleted, "metadata.finalizers"))
        return xstrdup("it has a finalizer, which may be meant to hold it");
    if (deleted && serves_only_jobs(deleted, objects))
        return xstrdup("only a Job needed it, and that has run");
    /* A pending pod is a good reason to complain, and the fault is that it stays. */
    if (is_type(trial->disturbance, "unschedulable"))
        return NULL;
    char *complaint = new_complaint(trial->fresh, trial->last), *excuse = NULL;
    if (complaint && !is_about_objects(complaint))
        excuse = why_held_up(trial->fresh, trial->last);
    else if (!complaint && is_in_state(trial->fresh, TRIAL_WAITING))
        excuse = xprintf("the operator may first wait for its application: %s",
                         text_at(trial->fresh, "reason"));
    free(complaint);
    return excuse;
}

static void judge(Probe *probe, const DisturbedTrial *trial, const json_t *symptoms)
{
    const json_t *target = json_array_get(dig(trial->disturbance, "targets"), 0);
    char *circumstance = circumstance_of(trial->disturbance, target);
    char *excuse = excuse_for(trial, target);
    if (excuse)
        leave_undecided(probe, trial->disturbance,
                        xprintf("when %s, the installation ends unlike a fresh one, but %s",
                                circumstance, excuse));
    else
        record_disturbed_faults(probe, trial->disturbance, circumstance, symptoms, trial->fresh,
                                trial->last);
    free(excuse);
    free(circumstance);
}

/* A key or a certificate that is made anew may by chance look like more than a random value. */
static void drop_random_secrets(json_t *symptoms, const json_t *fresh, const json_t *control)
{
    const char *place;
    json_t *symptom;
    void *next;
    json_object_foreach_safe(symptoms, next, place, symptom)
    {
        Identity secret = {.kind = "Secret", .name = text_at(symptom, "name")};
        if (same_text(text_at(symptom, "kind"), "Secret") &&
            path_is_within(text_at(symptom, "finding.path"), "data") &&
            !json_equal(dig(find_named(dig(fresh, "objects"), secret), "data"),
                        dig(find_named(dig(control, "objects"), secret), "data")))
            json_object_del(symptoms, place);
    }
}

/* What the same steps show with no disturbance is a fault of the edit, or else varies by itself. */
static json_t *without_undisturbed(Worker *worker, const DisturbedTrial *disturbed)
{
    json_t *plain = json_copy((json_t *)disturbed->disturbance), *steps = shown_steps(plain);
    json_object_del(plain, "targets");
    DisturbedTrial control = run_disturbed(worker, plain, PATIENCE_BRIEF);
    json_t *rest =
        control.symptoms ? symptoms_at(disturbed->symptoms, control.symptoms, false) : NULL;
    drop_random_secrets(rest, control.fresh, control.last);
    if (json_object_size(control.symptoms) && json_array_size(dig(plain, "steps")) > 1)
        confirm(worker, &(WrongEdit){dig(plain, "fields"), steps, control.last, control.symptoms});
    disturbed_trial_free(&control);
    json_decref(steps);
    json_decref(plain);
    return rest;
}

static void note_unconfirmed(Probe *probe, const json_t *disturbance, const json_t *symptoms)
{
    leave_undecided(probe, disturbance,
                    xprintf("%s: %s",
                            must_stop(probe) ? "the budget ran out before this was confirmed"
                                             : "no single disturbance showed this again",
                            json_object_iter_key(json_object_iter((json_t *)symptoms))));
}

/* Tells whether a new process, with time to spare, shows any of the symptoms again. */
static bool shows_again(Worker *worker, const json_t *single, const json_t *symptoms)
{
    DisturbedTrial again = run_disturbed(worker, single, PATIENCE_TO_BLAME);
    json_t *lasting = symptoms_at(again.symptoms, symptoms, true);
    bool is_shown = json_object_size(lasting) > 0;
    if (is_shown)
        judge(worker->probe, &again, lasting);
    json_decref(lasting);
    disturbed_trial_free(&again);
    return is_shown;
}

/* Halves the targets until one alone shows the symptoms. Tells whether one did. */
static bool find_target(Worker *worker, const json_t *disturbance, const json_t *symptoms)
{
    size_t count = json_array_size(dig(disturbance, "targets"));
    if (count <= 1)
        return shows_again(worker, disturbance, symptoms);
    json_t *first = with_targets(disturbance, 0, count / 2);
    json_t *second = with_targets(disturbance, count / 2, count);
    DisturbedTrial trial = run_disturbed(worker, first, PATIENCE_BRIEF);
    json_t *shown = symptoms_at(trial.symptoms, symptoms, true);
    json_t *rest = symptoms_at(symptoms, shown, false);
    bool is_found = json_object_size(shown) && find_target(worker, first, shown);
    is_found |= json_object_size(rest) && find_target(worker, second, rest);
    json_decref(rest);
    json_decref(shown);
    disturbed_trial_free(&trial);
    json_decref(second);
    json_decref(first);
    return is_found;
}

void try_disturbance(Worker *worker, const json_t *disturbance)
{
    DisturbedTrial trial = run_disturbed(worker, disturbance, PATIENCE_USUAL);
    size_t done = trial.targets_done, count = json_array_size(dig(disturbance, "targets"));
    json_t *symptoms =
        json_object_size(trial.symptoms) ? without_undisturbed(worker, &trial) : NULL;
    json_t *suspects = with_targets(disturbance, done ? done - 1 : 0, done ? done : count);
    if (json_object_size(symptoms) && !find_target(worker, suspects, symptoms))
        note_unconfirmed(worker->probe, disturbance, symptoms);
    json_t *rest = done && done < count ? with_targets(disturbance, done, count) : NULL;
    if (rest)
        try_disturbance(worker, rest);
    json_decref(rest);
    json_decref(suspects);
    json_decref(symptoms);
    disturbed_trial_free(&trial);
}
