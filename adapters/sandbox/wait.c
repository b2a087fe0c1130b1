/*
 * Waits until an operator has done all that it is going to do.
 *
 * Silence alone proves nothing, since an operator may be waiting on a timer. So once it is idle it
 * is woken, and it is at rest if it then changes nothing. All times here are idle time: the clock
 * stands still while the operator computes, or waits for a processor or for the server. That keeps
 * the verdict the same on a loaded machine.
 */
#include "sandbox/dependents.h"
#include "sandbox/internal.h"
#include "sandbox/logs.h"

#include "recording/objects.h"

#include <math.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const double SHORTEST_TICK = 0.04;
/* A tick may read the state of every thread, so it is longer for a JVM, which has dozens. */
static const double TICK_PER_THREAD = 0.002, LONGEST_TICK = 0.15;
static const double IDLE_BEFORE_WAKING = 0.12;
static const double LEAST_PATIENCE = 0.3; /* client-go's rate limiter can sleep for 0.2 s. */
/* A longer pause is a timer for some rare event. Learning it would slow down every later wait. */
static const double LONGEST_LEARNED_PAUSE = 6;
/* These two are on the wall clock. A status that keeps changing cannot prolong a wait for ever. */
static const double LIMIT_FOR_SIGNS = 90, TIME_LIMIT = 180;

/*
 * An operator that polls never stops sending requests. Treat it as idle once it has changed nothing
 * for five times the usual wait, or for 150 requests.
 */
enum { POLLING_PERIODS = 5, POLLING_REQUESTS = 150, MOST_SECONDS_FOR_POLLING = 20 };
/* One that has written its status so often, and nothing else for so long, goes round in circles. */
enum { CIRCLING_WRITES = 10, CIRCLING_SECONDS = 10, STUCK_SECONDS = 30 };
enum { REPEATED_PASSES = 3, LEAST_FREE_BYTES = 1 << 20 };

typedef struct {
    Trial *trial;
    const json_t *expected;
    double started;
    Activity seen;
    double tick;
    double since_request; /* Idle seconds. */
    double since_change;
    /* An operator's pauses last as long whatever the load, so these two count real seconds. */
    double silence;
    double longest_silence;
    size_t requests_at_change;
    ProcessLoad load;
    bool is_woken; /* And it has changed nothing since. */
    bool has_collided;
    double progressed; /* When it last changed more than a status, on the wall clock. */
    size_t status_writes_at_progress;
    TrimmedLog log;
} Wait;

static double learned_patience(Sandbox *sandbox)
{
    pthread_mutex_lock(&sandbox->lock);
    double patience = sandbox->longest_pause * 1.3;
    pthread_mutex_unlock(&sandbox->lock);
    return fmax(patience, LEAST_PATIENCE);
}

static void learn_pause(Sandbox *sandbox, double pause)
{
    pthread_mutex_lock(&sandbox->lock);
    if (pause <= LONGEST_LEARNED_PAUSE)
        sandbox->longest_pause = fmax(sandbox->longest_pause, pause);
    pthread_mutex_unlock(&sandbox->lock);
}

static void restart_clocks(Wait *wait)
{
    wait->since_request = wait->since_change = 0;
    wait->requests_at_change = wait->seen.requests;
}

static bool is_computing(Wait *wait)
{
    if (!wait->load.is_busy && !process_has_run_since(&wait->load))
        return false;
    double before = wait->load.cpu_seconds;
    wait->load = process_load(&wait->trial->process);
    bool is_busy = wait->load.is_busy || wait->load.cpu_seconds - before > wait->tick / 4;
    wait->tick =
        fmax(SHORTEST_TICK, fmin((double)wait->load.threads * TICK_PER_THREAD, LONGEST_TICK));
    return is_busy;
}

/* An operator that has not run may have waited for a processor all along, so look before acting. */
static bool is_really_idle(Wait *wait)
{
    if (wait->load.is_busy || process_has_run_since(&wait->load))
        return true;
    wait->load = process_load(&wait->trial->process);
    if (wait->load.is_busy)
        wait->since_request = 0;
    return !wait->load.is_busy;
}

/*
 * An operator that pauses between reading an object and writing it loses that write to a wake-up.
 * Another would only collide again, so it is given time to act on the one that it has had.
 */
static void allow_for_collision(Wait *wait)
{
    learn_pause(wait->trial->sandbox, wait->longest_silence);
    wait->has_collided = true;
    restart_clocks(wait);
}

static bool has_progressed(Activity before, Activity now)
{
    return now.changes - now.status_changes != before.changes - before.status_changes;
}

/* Sleeps for one tick, and moves the clocks by what happened in it. */
static void observe(Wait *wait)
{
    double tick_start = seconds_now(), tick = wait->tick;
    usleep((useconds_t)(tick * 1e6));
    Activity before = wait->seen;
    Activity now = wait->seen = journal_activity(wait->trial->journal);
    if (now.has_started && !before.has_started)
        wait->trial->startup_cost = process_load(&wait->trial->process).cpu_seconds;
    log_trim(&wait->log, wait->trial->process.log);
    if (has_progressed(before, now) || !now.has_started) {
        wait->progressed = seconds_now();
        wait->status_writes_at_progress = now.status_writes;
    }
    if (now.collisions != before.collisions)
        allow_for_collision(wait);
    if (now.changes != before.changes || now.has_started != before.has_started) {
        /* A status that follows a timer is no reason to wait longer from now on. */
        if (wait->is_woken && has_progressed(before, now))
            learn_pause(wait->trial->sandbox, wait->longest_silence);
        wait->is_woken = false;
        wait->silence = wait->longest_silence = 0;
        restart_clocks(wait);
        return;
    }
    bool is_silent = now.requests == before.requests;
    if (!is_silent)
        wait->since_request = wait->silence = 0;
    if (!now.is_waiting && !is_computing(wait)) {
        wait->since_request += is_silent ? tick : 0;
        wait->silence += is_silent ? seconds_now() - tick_start : 0;
        wait->since_change += tick;
        wait->longest_silence = fmax(wait->longest_silence, wait->silence);
    }
}

static bool has_idled(const Wait *wait, double seconds)
{
    size_t requests = wait->seen.requests - wait->requests_at_change;
    return wait->since_request >= seconds ||
           wait->since_change >=
               fmax(fmin(seconds * POLLING_PERIODS, MOST_SECONDS_FOR_POLLING), 1) ||
           (double)requests >= POLLING_REQUESTS * fmax(1, seconds / LEAST_PATIENCE);
}

/* An operator that retries whole passes to no effect has shown that no pause hides a write. */
static bool repeats_itself(const Wait *wait, double patience)
{
    return wait->seen.rewrites >= REPEATED_PASSES && wait->since_request >= LEAST_PATIENCE &&
           wait->since_change >= patience;
}

/* The operator may or may not react to what the stand-ins do, so it is woken once they are done. */
static void wake(Wait *wait)
{
    Trial *trial = wait->trial;
    journal_note_wake_up(trial->journal);
    make_dependents(trial->api, trial->journal, trial->namespace);
    if (!run_stand_ins(trial)) {
        wake_operator(trial->api, trial->journal, ++trial->wake_ups);
        wait->is_woken = true;
    }
    journal_end_wake_up(trial->journal);
    restart_clocks(wait);
}

static bool end_with(TrialOutcome *outcome, TrialState state, const char *reason)
{
    free(outcome->reason);
    outcome->state = state;
    outcome->reason = xstrdup(reason);
    return true;
}

static bool is_disk_full(const char *folder)
{
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 && disk.f_blocks &&
           disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES;
}

/* Tells whether the wait must end although the operator is not at rest. */
static bool has_gone_wrong(const Wait *wait, TrialOutcome *outcome)
{
    const Trial *trial = wait->trial;
    Failure failure;
    if (*sandbox_stop_flag())
        return end_with(outcome, TRIAL_STOPPED, "interrupted");
    if (is_disk_full(trial->sandbox->folder.path))
        return end_with(outcome, TRIAL_STOPPED,
                        "the temporary disk is full: make room, or name another in TMPDIR");
    if (!servers_check(&trial->sandbox->servers, &failure))
        return end_with(outcome, TRIAL_STOPPED, failure.message);
    if (!trial->process.pid)
        return end_with(outcome, TRIAL_CRASHED, "it was not started");
    if ((outcome->reason = process_ending(&trial->process))) {
        outcome->state = TRIAL_CRASHED;
        return true;
    }
    if (wait->seen.is_looping)
        return end_with(outcome, TRIAL_LOOPING, "it changes an object again and again");
    bool is_late = seconds_now() > wait->started + TIME_LIMIT;
    if (!wait->seen.has_started && (is_late || wait->since_change > PATIENCE_LONGEST))
        return end_with(outcome, TRIAL_TIMED_OUT, "it never asked for a custom resource");
    return is_late && end_with(outcome, TRIAL_TIMED_OUT, "it never came to rest");
}

static bool lacks_expected(const Wait *wait)
{
    json_t *entries = wait->expected ? journal_objects(wait->trial->journal) : NULL, *entry;
    json_t *objects = json_array();
    EACH_ITEM (entry, entries)
        json_array_append(objects, dig(entry, "object"));
    bool lacks_any = lacks_objects_of(objects, wait->expected);
    json_decref(objects);
    json_decref(entries);
    return lacks_any;
}

/* Many operators never get ready in a sandbox, so a sign is heeded until it has once proved vain.
 */
static bool may_have_more_work(const Wait *wait)
{
    Sandbox *sandbox = wait->trial->sandbox;
    bool has_waited =
        has_idled(wait, PATIENCE_LONGEST) || seconds_now() > wait->started + LIMIT_FOR_SIGNS;
    json_t *signs = signs_of_more_work(wait->trial->journal);
    pthread_mutex_lock(&sandbox->lock);
    if (has_waited)
        json_object_update(sandbox->vain_signs, signs);
    json_object_update(signs, sandbox->vain_signs);
    bool has_new_sign = json_object_size(signs) > json_object_size(sandbox->vain_signs);
    pthread_mutex_unlock(&sandbox->lock);
    json_decref(signs);
    return has_new_sign || (!has_waited && lacks_expected(wait));
}

/* What a resource's status says that the operator waits for, or NULL. Free the text. */
static char *what_it_awaits(const Trial *trial)
{
    json_t *signs = signs_of_more_work(trial->journal), *is_said;
    const char *sign;
    char *awaited = NULL;
    json_object_foreach (signs, sign, is_said)
        if (!awaited && json_is_true(is_said))
            awaited = xstrdup(sign);
    json_decref(signs);
    return awaited;
}

static bool has_circled(const Wait *wait, double seconds)
{
    return wait->seen.status_writes - wait->status_writes_at_progress >= CIRCLING_WRITES &&
           seconds_now() > wait->progressed + seconds;
}

/* An operator that tries again and again may never be idle, and yet get no further. */
static bool is_stuck(const Wait *wait)
{
    char *awaited = has_circled(wait, STUCK_SECONDS) ? what_it_awaits(wait->trial) : NULL;
    bool is_awaiting = awaited != NULL;
    free(awaited);
    return is_awaiting;
}

/* It takes over `cause`, which may be NULL. */
static void add_to_reason(TrialOutcome *outcome, char *cause)
{
    char *old = outcome->reason;
    if (!cause)
        return;
    outcome->reason = old ? xprintf("%s; %s", old, cause) : xstrdup(cause);
    free(old);
    free(cause);
}

/* A panic has some other cause, unless it follows right upon the request that failed. */
static char *what_it_lacks(const Trial *trial, const char *log)
{
    char *kind = kind_lacked_in(log);
    char *lack = kind ? xprintf("the sandbox has no %s: give its CRD with --crd, or use a "
                                "kube-apiserver that has it",
                                kind)
                      : journal_lack(trial->journal, shows_panic(log));
    free(kind);
    return lack;
}

/* The message of a condition may quote a value, so it goes with the log and not with the reason. */
static void add_conditions_to_log(TrialOutcome *outcome)
{
    Buffer log = {0};
    const json_t *object, *condition;
    buffer_add_text(&log, outcome->log);
    EACH_ITEM (object, outcome->given)
        EACH_ITEM (condition, dig(object, "status.conditions"))
            if (condition == worst_condition(object) && *text_at(condition, "message"))
                buffer_printf(&log, "(the condition %s of the %s says: %s)\n",
                              text_at(condition, "type"), text_at(object, "kind"),
                              text_at(condition, "message"));
    free(outcome->log);
    outcome->log = buffer_take(&log);
}

static void say_what_stopped_it(const Trial *trial, TrialOutcome *outcome)
{
    char *awaited = what_it_awaits(trial);
    if (awaited && outcome->state == TRIAL_FINISHED)
        outcome->state = TRIAL_WAITING;
    if (outcome->state == TRIAL_WAITING || outcome->state == TRIAL_TIMED_OUT)
        add_to_reason(outcome, awaited);
    else
        free(awaited);
    bool has_failed = !is_at_rest(outcome->state) || !json_array_size(outcome->derived);
    if (has_failed && outcome->state != TRIAL_STOPPED) {
        add_to_reason(outcome, what_it_lacks(trial, outcome->log));
        add_conditions_to_log(outcome);
    }
}

/* The server quotes the value that it refuses, and an operator may log all that it has. */
static void hide_secrets(const Trial *trial, TrialOutcome *outcome)
{
    json_t *holders = json_pack("[o]", variables_as_map(trial->sandbox->options.environment));
    json_array_extend(holders, outcome->given);
    json_array_extend(holders, outcome->derived);
    char *log = *outcome->log ? text_hiding_secrets(outcome->log, holders) : xstrdup("");
    free(outcome->log);
    outcome->log = log;
    json_t *refusal;
    EACH_ITEM (refusal, outcome->refused) {
        char *message = text_hiding_secrets(text_at(refusal, "message"), holders);
        json_object_set_new(refusal, "message", json_of_text(message));
        free(message);
    }
    json_decref(holders);
}

static void conclude(Wait *wait, TrialOutcome *outcome)
{
    Trial *trial = wait->trial;
    outcome->log = log_take(&wait->log, &trial->process);
    if (outcome->state != TRIAL_CRASHED && outcome->state != TRIAL_STOPPED &&
        shows_caught_panic(outcome->log))
        end_with(outcome, TRIAL_CRASHED, "it panicked, and caught the panic");
    outcome->has_read_pods = trial_was_asked_for(trial, "pods.") ||
                             trial_was_asked_for(trial, "endpoints.") ||
                             trial_was_asked_for(trial, "endpointslices.discovery.k8s.io");
    outcome->given = trial_objects(trial, OBJECTS_GIVEN);
    outcome->derived = trial_objects(trial, OBJECTS_DERIVED);
    journal_conclude(trial->journal, outcome);
    say_what_stopped_it(trial, outcome);
    hide_secrets(trial, outcome);
}

static Wait begin_wait(Trial *trial, const json_t *expected)
{
    Wait wait = {trial, expected, seconds_now(), journal_activity(trial->journal), SHORTEST_TICK};
    wait.progressed = wait.started;
    wait.status_writes_at_progress = wait.seen.status_writes;
    restart_clocks(&wait);
    return wait;
}

/* If the new process cannot be started, the wait ends with that. */
static void restart_if_killed(Wait *wait)
{
    Trial *trial = wait->trial;
    if (!write_log_awaits_restart(journal_write_log(trial->journal)))
        return;
    free(log_take(&wait->log, &trial->process));
    trial_start_operator(trial, &(Failure){0});
    *wait = begin_wait(trial, wait->expected);
}

TrialOutcome trial_wait(Trial *trial, double patience, const json_t *expected)
{
    TrialOutcome outcome = {TRIAL_FINISHED};
    Wait wait = begin_wait(trial, expected);
    while (!has_gone_wrong(&wait, &outcome) && !is_stuck(&wait)) {
        double least = fmax(learned_patience(trial->sandbox), wait.has_collided ? 1 : 0);
        bool is_idle = has_idled(&wait, fmax(patience, least)) || repeats_itself(&wait, patience);
        if (wait.is_woken && is_idle && !may_have_more_work(&wait) && is_really_idle(&wait))
            break;
        if (!wait.is_woken && wait.seen.has_started &&
            ((has_idled(&wait, IDLE_BEFORE_WAKING) && is_really_idle(&wait)) ||
             has_circled(&wait, CIRCLING_SECONDS)))
            wake(&wait);
        observe(&wait);
        restart_if_killed(&wait);
    }
    conclude(&wait, &outcome);
    return outcome;
}

void trial_outcome_free(TrialOutcome *outcome)
{
    free(outcome->reason);
    free(outcome->log);
    json_decref(outcome->given);
    json_decref(outcome->derived);
    json_decref(outcome->refused);
    json_decref(outcome->looping);
    json_decref(outcome->rewritten);
    json_decref(outcome->writes);
    json_decref(outcome->denied);
    json_decref(outcome->lacked_kind);
    *outcome = (TrialOutcome){0};
}
