/* Takes the planned steps for each drifted resource, waits, and reads the objects back. */
#include "fix/fix.h"

#include "fix/admission.h"
#include "fix/drifted.h"
#include "fix/findings.h"
#include "fix/outcome.h"
#include "fix/plan.h"
#include "fix/rollout.h"
#include "support/terminal.h"

typedef struct {
    const Clusters *clusters;
    const FixOptions *options;
    /*
     * For each resource that has been patched, and each of its objects that the server answered
     * for: the entry whose patch was "tried", and the report "after" it. Nothing in it is masked.
     */
    json_t *answers;
} Fix;

/* The work on one resource. */
typedef struct {
    const FixOptions *options;
    Cluster *cluster;
    json_t *entry;
    json_t *done;    /* The steps that have succeeded, for reason_to_withhold(). */
    json_t *answers; /* This resource's part of the fix's answers. */
} Repair;

static size_t count_outcome(const json_t *entry, const char *outcome)
{
    size_t count = 0;
    size_t i;
    const json_t *shown;
    json_array_foreach (json_at(entry, "objects"), i, shown)
        count += has_outcome(shown, outcome);
    return count;
}

static void remember_answer(json_t *answers, const json_t *object, const Answer *answer)
{
    char *key = object_key(object);
    json_object_set_new(answers, key,
                        json_pack("{sOsO*}", "tried", object, "after", answer->report));
    free(key);
}

static const json_t *answer_for(const json_t *answers, const json_t *object)
{
    char *key = object_key(object);
    const json_t *answer = json_object_get(answers, key);
    free(key);
    return answer;
}

/* Give the entry the verdict of a later check, in which what the server keeps is not drift. */
static void take_verdict(json_t *entry, const Inspection *now, const json_t *answers)
{
    size_t i;
    const json_t *object;
    json_array_foreach (json_at(report_of(now), "objects"), i, object) {
        json_t *shown = entry_for_object(entry, name_in(object));
        note_admitted(now->entry, object, json_at(answer_for(answers, object), "after"));
        if (shown)
            copy_admitted_notes(shown, entry_for_object(now->entry, name_in(object)));
    }
    static const char *const keys[] = {"verdict", "reason", "needsUpdating", "health"};
    for (i = 0; now->entry && i < LENGTH_OF(keys); i++)
        if (json_object_set(entry, keys[i], json_at(now->entry, keys[i])) != 0)
            json_object_del(entry, keys[i]);
}

static bool is_subset(const json_t *some, const json_t *all)
{
    size_t found = 0;
    for (size_t i = 0; i < json_array_size(some); i++)
        for (size_t j = 0; found == i && j < json_array_size(all); j++)
            found += json_equal(json_array_get(some, i), json_array_get(all, j));
    return found == json_array_size(some);
}

/* The user's answer covers only what the question showed. */
static const char *reason_to_ask_again(const Repair *repair, const json_t *step,
                                       const json_t *object, const json_t *shown)
{
    if (repair->options->approved_in_advance)
        return NULL;
    if (json_is_true(json_at(object, "restartsPods")) &&
        !json_is_true(json_at(shown, "restartsPods")))
        return "it has changed, and its patch would now restart pods";
    if (!is_subset(json_at(step, "undoesEdits"),
                   json_at(step_for(repair->entry, shown), "undoesEdits")))
        return "it has changed, and its patch would now undo another hand edit";
    return NULL;
}

static void patch_object(const Repair *repair, const Subject *subject, const json_t *object,
                         json_t *shown)
{
    const FixOptions *options = repair->options;
    Answer answer;
    StepEnd end =
        take_step(subject, object, &(StepOptions){options->dry_run, options->stop}, NULL, &answer);
    bool is_answered = end == STEP_APPLIED || end == STEP_ACCEPTED || end == STEP_NEEDLESS;
    if (is_answered) {
        remember_answer(repair->answers, object, &answer);
        note_admitted(repair->entry, object, answer.report);
    }
    if (end != STEP_NEEDLESS || has_patch(shown))
        set_outcome_of_step(shown, end, &answer);
    if (end == STEP_FAILED || end == STEP_UNKNOWN)
        cluster_fail(repair->cluster, &answer.failure);
    if (end == STEP_APPLIED || end == STEP_ACCEPTED)
        mark_done(repair->done, object, answer.report);
    answer_free(&answer);
}

/* A dry run is harmless, and may show that a withheld patch is not needed at all. */
static void try_withheld(const Repair *repair, const Subject *subject, const json_t *object)
{
    if (!has_patch(object) || answer_for(repair->answers, object) ||
        is_stopped(repair->options->stop))
        return;
    Answer answer = try_patch(subject, object);
    remember_answer(repair->answers, object, &answer);
    note_admitted(repair->entry, object, answer.report);
    answer_free(&answer);
}

static void take_planned_step(const Repair *repair, const Subject *subject, const json_t *step,
                              json_t *shown)
{
    const json_t *report = report_of(subject->now);
    const json_t *object = object_of_step(report, step);
    Failure why;
    const char *reason = reason_to_withhold(report, step, repair->done, &why);
    reason = reason ? reason : reason_to_ask_again(repair, step, object, shown);
    if (reason)
        set_outcome(shown, "withheld", reason);
    else
        patch_object(repair, subject, object, shown);
}

/*
 * Go through the plan once. An object that changed under its patch stays planned for the next
 * round, unless this is the last one, and so do the steps that may be waiting for it.
 */
static void follow_plan(const Repair *repair, const Inspection *now, bool is_last)
{
    Subject subject = {repair->cluster, now};
    bool has_postponed = false;
    size_t i;
    const json_t *step;
    json_array_foreach (json_at(report_of(now), "plan"), i, step) {
        const json_t *object = object_of_step(report_of(now), step);
        json_t *shown = entry_for_object(repair->entry, name_in(object));
        if (has_outcome(shown, "withheld"))
            try_withheld(repair, &subject, object);
        if (!has_outcome(shown, "planned") || is_stopped(repair->options->stop) ||
            (has_postponed && json_array_size(json_at(step, "waitsFor"))))
            continue;
        take_planned_step(repair, &subject, step, shown);
        if (is_last && has_outcome(shown, "planned"))
            set_outcome(shown, "refused", "another writer keeps changing the object");
        has_postponed |= has_outcome(shown, "planned");
    }
}

static void patch_round(const Repair *repair, bool is_last)
{
    Failure failure;
    Inspection now = inspect_afresh(repair->cluster, repair->entry, &failure);
    size_t i;
    json_t *shown;
    json_array_foreach (json_at(repair->entry, "objects"), i, shown)
        if (has_outcome(shown, "planned") && !step_for(report_of(&now), shown))
            set_outcome(shown, "withheld",
                        *failure.message ? failure.message : "it no longer needs this patch");
    follow_plan(repair, &now, is_last);
    if (!count_outcome(repair->entry, "applied"))
        take_verdict(repair->entry, &now, repair->answers);
    inspection_free(&now);
}

static void patch_resource(json_t *entry, void *context)
{
    const Fix *fix = context;
    Repair repair = {fix->options, clusters_find(fix->clusters, text_at(entry, "context")), entry,
                     json_object(), json_object()};
    bool has_work = has_any_patch(entry);
    for (int attempt = 1; has_work && !is_stopped(fix->options->stop); attempt++) {
        show_progress("Patching for %s %s", text_at(entry, "kind"), text_at(entry, "name"));
        patch_round(&repair, attempt >= MAX_ATTEMPTS);
        has_work = count_outcome(entry, "planned");
    }
    size_t i;
    json_t *shown;
    json_array_foreach (json_at(entry, "objects"), i, shown)
        if (has_outcome(shown, "planned"))
            set_outcome_of_step(shown, STEP_STOPPED, NULL);
    char *key = entry_key(entry);
    if (count_outcome(entry, "applied"))
        json_object_set(fix->answers, key, repair.answers);
    free(key);
    json_decref(repair.answers);
    json_decref(repair.done);
}

static void read_back(json_t *entry, void *context)
{
    const Fix *fix = context;
    if (!count_outcome(entry, "applied") || is_stopped(fix->options->stop))
        return;
    char *key = entry_key(entry);
    const json_t *answers = json_object_get(fix->answers, key);
    free(key);
    Failure failure;
    Inspection now =
        inspect_afresh(clusters_find(fix->clusters, text_at(entry, "context")), entry, &failure);
    size_t i;
    json_t *shown;
    json_array_foreach (json_at(entry, "objects"), i, shown) {
        if (!has_outcome(shown, "applied"))
            continue;
        const json_t *answer = answer_for(answers, shown);
        const json_t *finding =
            reverted_finding(entry_for_object(report_of(&now), name_in(shown)),
                             json_at(answer, "tried"), json_at(answer, "after"));
        if (finding)
            set_reverted(shown, &now, finding, "");
    }
    take_verdict(entry, &now, answers);
    inspection_free(&now);
}

/* The time that the rollouts take counts towards the settling time. */
static bool wait_for_effects(const Fix *fix, Results *results)
{
    const FixOptions *options = fix->options;
    double settled_at = seconds_now() + options->settle;
    bool has_rolled_out =
        options->wait < 0 || follow_rollouts(fix->clusters, results, options->wait, options->stop);
    show_progress("Waiting for the operators to settle");
    pause_unless(options->stop, settled_at - seconds_now());
    return has_rolled_out;
}

bool fix_apply(const Clusters *clusters, Results *results, const FixOptions *options)
{
    Fix fix = {clusters, options, json_object()};
    update_drifted(results, patch_resource, &fix);
    bool has_rolled_out = !json_object_size(fix.answers) || wait_for_effects(&fix, results);
    if (json_object_size(fix.answers))
        update_drifted(results, read_back, &fix);
    show_progress("%s", "");
    json_decref(fix.answers);
    return has_rolled_out;
}
