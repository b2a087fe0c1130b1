/* Takes the planned steps for each drifted resource, waits, and reads the objects back. */
#include "fix/fix.h"

#include "fix/admission.h"
#include "fix/drifted.h"
#include "fix/findings.h"
#include "fix/outcome.h"
#include "fix/plan.h"
#include "fix/rollout.h"
#include "support/terminal.h"

/* A patch that the server has answered for. It holds both reports. */
typedef struct {
    const ReportObject *object; /* A part of `before`. */
    Report *before;
    Report *after;
} SentPatch;

typedef ARRAY_OF(SentPatch) SentPatches;

typedef struct {
    const Clusters *clusters;
    const FixOptions *options;
    Table sent; /* The SentPatches of each resource that has been patched. */
} Fix;

/* The work on one resource. */
typedef struct {
    const FixOptions *options;
    Cluster *cluster;
    Report *stored; /* The audit's report, which gets the outcomes. */
    DoneSteps done;
    SentPatches *sent;
} Repair;

static void free_sent(SentPatches *sent)
{
    EACH_IN (patch, *sent) {
        specdrift_report_free(patch->before);
        specdrift_report_free(patch->after);
    }
    free(sent->items);
    free(sent);
}

static const SentPatch *last_sent(const SentPatches *sent, Identity object)
{
    for (size_t i = sent->count; i-- > 0;)
        if (is_same_object(sent->items[i].object->identity, object))
            return &sent->items[i];
    return NULL;
}

static bool has_outcome(const Report *report, PatchOutcome outcome)
{
    EACH_IN (object, report->objects)
        if (object->outcome == outcome)
            return true;
    return false;
}

/* Give the stored report the verdict of a later check, in which what the server keeps is not drift.
 */
static void conclude(Report *stored, const LiveResource *resource, const SentPatches *sent)
{
    EACH_IN (object, resource->now->report->objects) {
        const SentPatch *patch = last_sent(sent, object->identity);
        heed_admission(resource, object, patch ? patch->after : NULL);
    }
    take_verdict(stored, resource->now);
}

/* ---- Patching ---- */

static bool is_subset(const json_t *some, const json_t *all)
{
    const json_t *item;
    EACH_ITEM (item, some)
        if (!has_item(all, item))
            return false;
    return true;
}

/* The user's answer covers only what the question showed. */
static const char *reason_to_ask_again(const Repair *repair, const ReportStep *step,
                                       const ReportObject *object, const ReportObject *shown)
{
    const ReportStep *confirmed = step_for(repair->stored, shown->identity);
    if (repair->options->approved_in_advance)
        return NULL;
    if (object->restarts_pods && !shown->restarts_pods)
        return "it has changed, and its patch would now restart pods";
    if (!is_subset(step->undone_edits, confirmed ? confirmed->undone_edits : NULL))
        return "it has changed, and its patch would now undo another hand edit";
    return NULL;
}

static void take_answer(Repair *repair, const LiveResource *resource, const ReportObject *object,
                        const Answer *answer)
{
    *APPEND(repair->sent->items, repair->sent->count) =
        (SentPatch){object, report_hold(resource->now->report), report_hold(answer->report)};
    heed_admission(resource, object, answer->report);
    take_admitted(repair->stored, resource->now);
}

static void patch_object(Repair *repair, const LiveResource *resource, const ReportObject *object,
                         ReportObject *shown)
{
    const FixOptions *options = repair->options;
    Answer answer;
    StepEnd end =
        take_step(resource, object,
                  &(StepOptions){options->dry_run, options->approved_in_advance, options->stop},
                  NULL, &answer);
    if (end == STEP_APPLIED || end == STEP_ACCEPTED || end == STEP_NEEDLESS) {
        take_answer(repair, resource, object, &answer);
    }
    if (end != STEP_NEEDLESS || has_patch(shown))
        set_outcome_of_step(repair->stored, shown, end, &answer);
    if (end == STEP_FAILED || end == STEP_UNKNOWN)
        cluster_fail(repair->cluster, &answer.failure);
    if (end == STEP_APPLIED || end == STEP_ACCEPTED)
        *ADD_TO(&repair->stored->pool, repair->done) = (DoneStep){object->identity, answer.report};
    answer_free(&answer);
}

/* A dry run is harmless, and may show that a withheld patch is not needed at all. */
static void try_withheld(Repair *repair, const LiveResource *resource, const ReportObject *object)
{
    if (!has_patch(object) || last_sent(repair->sent, object->identity) ||
        is_stopped(repair->options->stop))
        return;
    Answer answer = try_patch(resource, object);
    take_answer(repair, resource, object, &answer);
    answer_free(&answer);
}

static void take_planned_step(Repair *repair, const LiveResource *resource, const ReportStep *step,
                              ReportObject *shown)
{
    const Report *report = resource->now->report;
    const ReportObject *object = &report->objects.items[step->object];
    Failure why;
    const char *reason = reason_to_withhold(report, step, repair->done, &why);
    reason = reason ? reason : reason_to_ask_again(repair, step, object, shown);
    if (reason)
        set_outcome(repair->stored, shown, OUTCOME_WITHHELD, reason);
    else
        patch_object(repair, resource, object, shown);
}

/*
 * Go through the plan once. An object that changed under its patch stays planned for the next
 * round, unless this is the last one, and so do the steps that may be waiting for it.
 */
static void follow_plan(Repair *repair, const LiveResource *resource, bool is_last)
{
    const Report *report = resource->now->report;
    bool has_postponed = false;
    EACH_IN (step, report->plan) {
        const ReportObject *object = &report->objects.items[step->object];
        ReportObject *shown = report_object(repair->stored, object->identity);
        if (shown && shown->outcome == OUTCOME_WITHHELD)
            try_withheld(repair, resource, object);
        if (!shown || shown->outcome != OUTCOME_PLANNED || is_stopped(repair->options->stop) ||
            (has_postponed && step->waits_for.count))
            continue;
        take_planned_step(repair, resource, step, shown);
        if (is_last && shown->outcome == OUTCOME_PLANNED)
            set_outcome(repair->stored, shown, OUTCOME_REFUSED,
                        "another writer keeps changing the object");
        has_postponed |= shown->outcome == OUTCOME_PLANNED;
    }
}

static void patch_round(Repair *repair, bool is_last)
{
    Inspection now = inspect_afresh(repair->cluster, repair->stored);
    LiveResource resource = {repair->cluster, &now};
    EACH_IN (shown, repair->stored->objects)
        if (shown->outcome == OUTCOME_PLANNED && !step_for(now.report, shown->identity))
            set_outcome(repair->stored, shown, OUTCOME_WITHHELD,
                        *now.report->reason ? now.report->reason : "it no longer needs this patch");
    follow_plan(repair, &resource, is_last);
    if (!has_outcome(repair->stored, OUTCOME_APPLIED))
        conclude(repair->stored, &resource, repair->sent);
    inspection_free(&now);
}

static void patch_resource(Report *stored, void *context)
{
    Fix *fix = context;
    Repair repair = {fix->options, clusters_find(fix->clusters, stored->context), stored,
                     .sent = xcalloc(1, sizeof(SentPatches))};
    bool has_work = has_any_patch(stored);
    for (int attempt = 1; has_work && !is_stopped(fix->options->stop); attempt++) {
        show_progress("Patching for %s %s", stored->identity.kind, stored->identity.name);
        patch_round(&repair, attempt >= MAX_ATTEMPTS);
        has_work = has_outcome(stored, OUTCOME_PLANNED);
    }
    EACH_IN (shown, stored->objects)
        if (shown->outcome == OUTCOME_PLANNED)
            set_outcome_of_step(stored, shown, STEP_STOPPED, NULL);
    char *key = report_key(stored);
    if (has_outcome(stored, OUTCOME_APPLIED))
        table_set(&fix->sent, key, repair.sent);
    else
        free_sent(repair.sent);
    free(key);
}

/* ---- Reading back ---- */

static void read_back(Report *stored, void *context)
{
    const Fix *fix = context;
    char *key = report_key(stored);
    const SentPatches *sent = table_get(&fix->sent, key);
    free(key);
    if (!sent || is_stopped(fix->options->stop))
        return;
    Cluster *cluster = clusters_find(fix->clusters, stored->context);
    Inspection now = inspect_afresh(cluster, stored);
    EACH_IN (shown, stored->objects) {
        const SentPatch *patch =
            shown->outcome == OUTCOME_APPLIED ? last_sent(sent, shown->identity) : NULL;
        const ReportFinding *finding =
            patch ? reverted_finding(report_object(now.report, shown->identity), patch->object,
                                     patch->after)
                  : NULL;
        if (finding)
            set_reverted(stored, shown, &now, finding, "");
    }
    conclude(stored, &(LiveResource){cluster, &now}, sent);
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
    Fix fix = {clusters, options};
    update_drifted(results, patch_resource, &fix);
    bool has_rolled_out = !fix.sent.count || wait_for_effects(&fix, results);
    if (fix.sent.count)
        update_drifted(results, read_back, &fix);
    show_progress("%s", "");
    void **all = table_values(&fix.sent);
    for (size_t i = 0; i < fix.sent.count; i++)
        free_sent(all[i]);
    free((void *)all);
    table_clear(&fix.sent);
    return has_rolled_out;
}
