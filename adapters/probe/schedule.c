/* Shares out the rounds of a probe among threads, within its budget. */
#include "probe/disturbances.h"

#include "support/terminal.h"
#include "support/threads.h"

#include <math.h>

/* So many neighbouring fields are edited together, to find those that fail only in company. */
enum { FIELDS_PER_COMBINATION = 32 };
enum { THREADS_PER_DISTURBED_FIELD = 8 };

bool must_stop(Probe *probe)
{
    pthread_mutex_lock(&probe->lock);
    bool is_late = probe->baseline && seconds_now() > probe->deadline;
    probe->was_cut_short |= is_late;
    bool stops = is_late || probe->has_failed || *sandbox_stop_flag();
    pthread_mutex_unlock(&probe->lock);
    return stops;
}

void give_up(Probe *probe, const char *message)
{
    pthread_mutex_lock(&probe->lock);
    if (!probe->has_failed)
        failed(&probe->failure, "%s", message);
    probe->has_failed = true;
    pthread_mutex_unlock(&probe->lock);
}

typedef struct {
    Round round;
    FieldState *fields;
    size_t count;
    bool is_removal;
    bool is_taken;
    const json_t *disturbance; /* One of the sample, for a task with no fields. */
} Task;

typedef struct {
    Probe *probe;
    Task *tasks; /* In the order of their rounds. */
    size_t count;
    size_t done;
} Schedule;

static bool takes_many_fields(Round round)
{
    return round == ROUND_COMBINING || round == ROUND_WHILE_DOWN;
}

static void add_task(Schedule *schedule, Task task)
{
    *APPEND(schedule->tasks, schedule->count) = task;
    for (size_t i = 0; i < task.count; i++)
        task.fields[i].tasks++;
}

static void plan_round(Schedule *schedule, Round round)
{
    const Probe *probe = schedule->probe;
    size_t step = takes_many_fields(round) ? FIELDS_PER_COMBINATION : 1;
    for (size_t i = 0; i < probe->field_count; i += step) {
        size_t left = probe->field_count - i;
        Task task = {round, &probe->fields[i], left < step ? left : step};
        add_task(schedule, task);
        task.is_removal = true;
        if (takes_many_fields(round))
            add_task(schedule, task);
        for (size_t more = 1; round == ROUND_DISTURBING && more < THREADS_PER_DISTURBED_FIELD;
             more++)
            add_task(schedule, task);
    }
}

static bool is_ready(const Task *task)
{
    Round needed = takes_many_fields(task->round)    ? ROUND_IN_CONTEXTS
                   : task->round == ROUND_DISTURBING ? ROUND_CHANGING
                                                     : task->round;
    for (size_t i = 0; i < task->count; i++)
        if (task->fields[i].next_round < needed)
            return false;
    return true;
}

/* The last part of the budget is kept for confirming what the tasks under way have found. */
static bool is_too_late_to_start(const Probe *probe)
{
    return seconds_now() > probe->deadline - fmin(probe->options->budget / 10, 15);
}

/* Waits for a task whose fields have been through the rounds before. The caller holds the lock. */
static Task *take_task(Schedule *schedule)
{
    Probe *probe = schedule->probe;
    for (;;) {
        bool is_any_left = false;
        for (Task *task = schedule->tasks; task < schedule->tasks + schedule->count; task++) {
            is_any_left |= !task->is_taken;
            if (!task->is_taken && is_ready(task) && !is_too_late_to_start(probe)) {
                task->is_taken = true;
                return task;
            }
        }
        probe->was_cut_short |= is_any_left && is_too_late_to_start(probe);
        if (!is_any_left || is_too_late_to_start(probe))
            return NULL;
        pthread_cond_wait(&probe->progressed, &probe->lock);
    }
}

static void run_task(Worker *worker, const Task *task)
{
    if (task->round == ROUND_ADDING)
        try_adding(worker, task->fields);
    else if (task->round == ROUND_IN_CONTEXTS)
        try_in_contexts(worker, task->fields);
    else if (task->round == ROUND_COMBINING)
        try_combining(worker, task->fields, task->count, task->is_removal);
    else if (task->round == ROUND_CHANGING)
        try_changing(worker, task->fields);
    else if (task->round == ROUND_WHILE_DOWN)
        try_while_down(worker, task->fields, task->count, task->is_removal);
    else if (task->disturbance)
        try_disturbance(worker, task->disturbance);
    else if (task->round == ROUND_DISTURBING)
        disturb_updates(worker, task->fields);
    else
        try_random_combination(worker);
}

static void finish_task(Schedule *schedule, const Task *task)
{
    if (task->round < ROUND_COMBINING)
        task->fields->next_round = task->round == ROUND_ADDING ? ROUND_IN_CONTEXTS : ROUND_CHANGING;
    for (size_t i = 0; i < task->count && seconds_now() <= schedule->probe->deadline; i++) {
        task->fields[i].finished_tasks++;
        task->fields[i].had_contexts |= task->round == ROUND_IN_CONTEXTS;
    }
    schedule->done++;
    pthread_cond_broadcast(&schedule->probe->progressed);
}

static void show_task(const Schedule *schedule, const Task *task)
{
    static const char *const verbs[] = {"adding",     "switching on", "combining", "changing",
                                        "restarting", "disturbing",   "auditing"};
    size_t found = json_array_size(schedule->probe->faults);
    show_progress("%zu%% done, %zu faulty edit%s; %s %.40s", schedule->done * 100 / schedule->count,
                  found, plural_s(found), verbs[task->round],
                  task->fields        ? task->fields->name
                  : task->disturbance ? "the sample"
                                      : "a random combination");
}

static void *work(void *context)
{
    Schedule *schedule = context;
    Probe *probe = schedule->probe;
    Worker worker = {probe};
    pthread_mutex_lock(&probe->lock);
    for (const Task *task; (task = take_task(schedule));) {
        show_task(schedule, task);
        pthread_mutex_unlock(&probe->lock);
        if (!must_stop(probe))
            run_task(&worker, task);
        pthread_mutex_lock(&probe->lock);
        finish_task(schedule, task);
    }
    pthread_mutex_unlock(&probe->lock);
    trial_close(worker.idle_trial);
    return NULL;
}

void run_rounds(Probe *probe, size_t threads)
{
    Schedule schedule = {probe};
    for (size_t i = 0; probe->verification && i < probe->options->combinations; i++)
        *APPEND(schedule.tasks, schedule.count) = (Task){ROUND_RANDOM};
    plan_round(&schedule, ROUND_ADDING);
    const json_t *of_sample = plan_sample_disturbances(probe), *disturbance;
    EACH_ITEM (disturbance, of_sample)
        add_task(&schedule, (Task){ROUND_DISTURBING, .disturbance = disturbance});
    for (Round round = ROUND_IN_CONTEXTS; round <= ROUND_DISTURBING; round++)
        plan_round(&schedule, round);
    run_on_threads(threads, work, &schedule);
    note_fights_with_kubernetes(probe);
    free(schedule.tasks);
}
