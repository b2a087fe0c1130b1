/*
 * Waits until an operator has done all that it is going to do.
 *
 * Silence alone proves nothing, since an operator may be waiting on a timer. So once it is idle it
 * is woken, and it is quiet if it then changes nothing. All times here are idle time: the clock
 * stands still while the operator computes, or waits for a processor or for the server. That keeps
 * the verdict the same on a loaded machine.
 */
#include "sandbox/stand_ins.h"
#include "sandbox/trial.h"

#include <math.h>
#include <unistd.h>

static const double SHORTEST_TICK = 0.04;
/* Each tick reads the state of every thread, so it is longer for a JVM, which has dozens. */
static const double TICK_PER_THREAD = 0.002, LONGEST_TICK = 0.15;
static const double IDLE_BEFORE_WAKING = 0.12;
static const double LEAST_PATIENCE = 0.3; /* client-go's rate limiter can sleep for 0.2 s. */
static const double MOST_LEARNED_PATIENCE = 8;
static const double IDLE_BEFORE_STARTING = 15;
static const double TIME_LIMIT = 180; /* This one is on the wall clock. */

enum {
    /* An operator that polls is never silent. It gets so many times as long, or so many requests.
     */
    POLLING_PERIODS = 5,
    POLLING_REQUESTS = 150,
    LOG_BYTES = 64 << 10,
};

typedef struct {
    Trial *trial;
    Activity seen;
    double tick;
    double since_request; /* Idle seconds. */
    double since_change;
    /* An operator's pauses last as long whatever the load, so these two count real seconds. */
    double silence;
    double longest_silence;
    size_t requests_at_change;
    double cpu_seconds;
    bool is_woken; /* And it has changed nothing since. */
} Wait;

static double learned_patience(Sandbox *sandbox)
{
    pthread_mutex_lock(&sandbox->lock);
    double patience = fmin(sandbox->longest_pause * 1.3, MOST_LEARNED_PATIENCE);
    pthread_mutex_unlock(&sandbox->lock);
    return fmax(patience, LEAST_PATIENCE);
}

static void learn_pause(Sandbox *sandbox, double pause)
{
    pthread_mutex_lock(&sandbox->lock);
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
    ProcessLoad load = process_load(&wait->trial->process);
    double used = load.cpu_seconds - wait->cpu_seconds;
    wait->cpu_seconds = load.cpu_seconds;
    bool is_busy = load.is_busy || used > wait->tick / 4;
    wait->tick = fmax(SHORTEST_TICK, fmin((double)load.threads * TICK_PER_THREAD, LONGEST_TICK));
    return is_busy;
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
    if (now.changes != before.changes || now.has_started != before.has_started) {
        /* A status that follows a timer is no reason to wait longer from now on. */
        if (wait->is_woken &&
            now.changes - now.status_changes != before.changes - before.status_changes)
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
           wait->since_change >= fmax(seconds * POLLING_PERIODS, 1) ||
           (double)requests >= POLLING_REQUESTS * fmax(1, seconds / LEAST_PATIENCE);
}

/* What the stand-ins do may be a wake-up in itself, but only a workload is sure to be heeded. */
static void wake(Wait *wait)
{
    Trial *trial = wait->trial;
    journal_note_wake_up(trial->journal);
    if (!run_stand_ins(trial->api, trial->journal)) {
        wake_operator(trial->api, trial->journal, ++trial->wake_ups);
        wait->is_woken = true;
    }
    restart_clocks(wait);
}

static bool end_with(TrialOutcome *outcome, TrialState state, const char *reason)
{
    outcome->state = state;
    outcome->reason = xstrdup(reason);
    return true;
}

/* Tells whether the wait has ended in anything but quiet. */
static bool has_gone_wrong(const Wait *wait, double started, TrialOutcome *outcome)
{
    const Trial *trial = wait->trial;
    Failure failure;
    if (*sandbox_stop_flag())
        return end_with(outcome, TRIAL_STOPPED, "interrupted");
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
    bool is_late = seconds_now() > started + TIME_LIMIT;
    if (!wait->seen.has_started && (is_late || wait->since_change > IDLE_BEFORE_STARTING))
        return end_with(outcome, TRIAL_TIMED_OUT, "it never asked for a custom resource");
    return is_late && end_with(outcome, TRIAL_TIMED_OUT, "it never came to rest");
}

TrialOutcome trial_wait(Trial *trial, double patience)
{
    TrialOutcome outcome = {TRIAL_QUIET};
    Wait wait = {trial, journal_activity(trial->journal), SHORTEST_TICK};
    restart_clocks(&wait);
    for (double started = seconds_now(); !has_gone_wrong(&wait, started, &outcome);) {
        if (wait.is_woken && has_idled(&wait, fmax(patience, learned_patience(trial->sandbox))))
            break;
        if (!wait.is_woken && wait.seen.has_started && has_idled(&wait, IDLE_BEFORE_WAKING))
            wake(&wait);
        observe(&wait);
    }
    outcome.log = process_take_log(&trial->process, LOG_BYTES);
    journal_conclude(trial->journal, &outcome);
    return outcome;
}

void trial_outcome_free(TrialOutcome *outcome)
{
    free(outcome->reason);
    free(outcome->log);
    json_decref(outcome->refused);
    json_decref(outcome->looping);
    json_decref(outcome->rewritten);
    *outcome = (TrialOutcome){0};
}
