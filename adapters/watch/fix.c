/* Patches drift during a watch, and gives way when another writer keeps undoing a patch. */
#include "watch/fix.h"

#include "fix/admission.h"
#include "fix/findings.h"
#include "fix/outcome.h"
#include "fix/plan.h"
#include "support/terminal.h"
#include "watch/attempts.h"

/* These times are in seconds. */
#define STALE_DELAY 1.0
#define RETRY_DELAY 10.0
#define REVERT_DELAY 2.0
/* A patch that has held for this long is not in a fight, and the count of reverts starts again. */
#define PEACE 600.0

enum { MAX_REVERTS = 2 };

static void come_back_at(const Fixer *fixer, double time)
{
    workqueue_schedule(fixer->queue, fixer->item, time);
}

static long long version_of(const json_t *live)
{
    return strtoll(text_at(live, "metadata.resourceVersion"), NULL, 10);
}

/*
 * Whether the object, as the watch last saw it, is the one that the last patch was made for. An
 * identical patch does not prove that once it is stored: a label can be changed and changed back
 * within one generation.
 */
static bool is_tried(const Fixer *fixer, const Attempt *attempt, const ReportObject *object)
{
    const json_t *live = find_object(fixer->resource.now->input.objects, object->identity);
    return attempt->last && same_json(attempt->last->patch, object->patch) &&
           (!attempt->stored_version || version_of(live) <= attempt->stored_version);
}

/* ---- Dry runs ---- */

static bool is_failure(Reply reply)
{
    return reply == REPLY_FAILED || reply == REPLY_FORBIDDEN;
}

static bool needs_dry_run(const Attempt *attempt, const json_t *live, const ReportObject *object)
{
    return !has_answer(attempt, live, object) ||
           (is_failure(attempt->answer.reply) &&
            seconds_now() >= attempt->answered_at + RETRY_DELAY);
}

/* Returns false if the object has changed since it was checked. */
static bool run_dry(const Fixer *fixer, Attempt *attempt, const json_t *live,
                    const ReportObject *object)
{
    Reply before = attempt->answer.reply;
    keep_answer(attempt, live, object, try_patch(&fixer->resource, object));
    const Answer *answer = &attempt->answer;
    heed_admission(&fixer->resource, object, answer->report);
    if (!fixer->options->fix && is_failure(answer->reply) && !is_failure(before) && !*fixer->stop)
        complain("%s--server-side could not try a patch, so its findings stay: %s",
                 fixer->resource.cluster->prefix, answer->failure.message);
    return answer->reply != REPLY_STALE && answer->reply != REPLY_NOT_FOUND;
}

void recall_answers(const Fixer *fixer)
{
    const Inspection *now = fixer->resource.now;
    EACH_IN (object, now->report->objects) {
        if (!has_patch(object))
            continue;
        const Attempt *attempt = attempt_for(&fixer->item->attempts, object);
        if (has_answer(attempt, find_object(now->input.objects, object->identity), object))
            heed_admission(&fixer->resource, object, attempt->answer.report);
    }
}

bool try_patches(const Fixer *fixer)
{
    const Inspection *now = fixer->resource.now;
    bool is_current = true;
    EACH_IN (object, now->report->objects) {
        if (!has_patch(object))
            continue;
        Attempt *attempt = attempt_for(&fixer->item->attempts, object);
        const json_t *live = find_object(now->input.objects, object->identity);
        if (attempt->stored_version && is_tried(fixer, attempt, object))
            continue; /* The watch has yet to deliver the result of that patch. */
        if (needs_dry_run(attempt, live, object))
            is_current &= run_dry(fixer, attempt, live, object);
        if (attempt->answer.reply == REPLY_FAILED)
            come_back_at(fixer, attempt->answered_at + RETRY_DELAY);
    }
    if (!is_current)
        come_back_at(fixer, seconds_now() + STALE_DELAY);
    return is_current && !*fixer->stop;
}

/* ---- Steps ---- */

/* Copy the report to show, and point `shown` at the object inside the copy. */
static Report *copy_report(const Fixer *fixer, const ReportObject *object, ReportObject **shown)
{
    Report *report = must(report_keep(fixer->resource.now->shown, NULL));
    *shown = must(report_object(report, object->identity));
    return report;
}

static void announce_and_free(const Fixer *fixer, Report *report)
{
    if (!fixer->options->announce(report, fixer->options->context))
        *fixer->stop = true;
    specdrift_report_free(report);
}

static void remember(const Fixer *fixer, Attempt *attempt, const ReportObject *object,
                     bool was_withheld, Report *after)
{
    specdrift_report_free(attempt->before);
    specdrift_report_free(attempt->after);
    attempt->last = object;
    attempt->before = report_hold(fixer->resource.now->report);
    attempt->was_withheld = was_withheld;
    attempt->after = report_hold(after);
    attempt->stored_version = 0;
}

/* Each round of a fight may restart the pods twice, so it ends at the second revert. */
static void give_way(const Fixer *fixer, Attempt *attempt, const ReportObject *object,
                     const ReportFinding *finding)
{
    attempt->reverts = seconds_now() - attempt->patched_at > PEACE ? 1 : attempt->reverts + 1;
    attempt->next_patch_at = seconds_now() + REVERT_DELAY;
    remember(fixer, attempt, NULL, false, NULL);
    char *sequel = attempt->reverts < MAX_REVERTS
                       ? xprintf("; backing off for %g s", REVERT_DELAY)
                       : xstrdup(" again, so it will not be patched until the resource changes");
    ReportObject *shown;
    Report *report = copy_report(fixer, object, &shown);
    set_reverted(report, shown, fixer->resource.now, finding, sequel);
    announce_and_free(fixer, report);
    free(sequel);
}

static void withhold(const Fixer *fixer, Attempt *attempt, const ReportObject *object,
                     const char *reason)
{
    ReportObject *shown;
    Report *report = copy_report(fixer, object, &shown);
    set_outcome(report, shown, OUTCOME_WITHHELD, reason);
    announce_and_free(fixer, report);
    remember(fixer, attempt, object, true, NULL);
}

static void patch(const Fixer *fixer, Attempt *attempt, const ReportObject *object)
{
    Answer answer;
    StepOptions options = {fixer->options->fix->dry_run, true, fixer->stop};
    StepEnd end = take_step(&fixer->resource, object, &options, &attempt->answer, &answer);
    /* After a stale step, the watch event for the change brings us back here. */
    if (end != STEP_STALE && end != STEP_STOPPED) {
        ReportObject *shown;
        Report *report = copy_report(fixer, object, &shown);
        set_outcome_of_step(report, shown, end, &answer);
        announce_and_free(fixer, report);
    }
    if (end == STEP_FAILED || end == STEP_UNKNOWN)
        attempt->next_patch_at = seconds_now() + RETRY_DELAY;
    if (end == STEP_REFUSED || end == STEP_NEEDLESS || end == STEP_WITHHELD)
        remember(fixer, attempt, object, false, NULL);
    if (end == STEP_APPLIED || end == STEP_ACCEPTED)
        remember(fixer, attempt, object, false, answer.report);
    if (end != STEP_APPLIED || !answer.report) {
        answer_free(&answer);
        return;
    }
    /*
     * What the server has just stored is its answer for the findings that remain. To ask again
     * would start a fight with a webhook that writes a new value each time.
     */
    answer.reply = REPLY_OK;
    attempt->patched_at = seconds_now();
    attempt->stored_version = version_of(answer.live);
    keep_answer(attempt, answer.live, report_object(answer.report, object->identity), answer);
}

/* `reason` says why the plan does not allow the patch now, or is NULL. */
static void fix_object(const Fixer *fixer, Attempt *attempt, const ReportObject *object,
                       const char *reason)
{
    bool is_known = is_tried(fixer, attempt, object);
    const ReportFinding *reverted = attempt->stored_version && !is_known
                                        ? reverted_finding(object, attempt->last, attempt->after)
                                        : NULL;
    if (reverted)
        give_way(fixer, attempt, object, reverted);
    if (attempt->reverts >= MAX_REVERTS || (is_known && (reason || !attempt->was_withheld)))
        return;
    if (seconds_now() >= attempt->next_patch_at && reason)
        withhold(fixer, attempt, object, reason);
    else if (seconds_now() >= attempt->next_patch_at)
        patch(fixer, attempt, object);
    if (attempt->next_patch_at > seconds_now())
        come_back_at(fixer, attempt->next_patch_at);
}

void send_patches(const Fixer *fixer)
{
    const Inspection *now = fixer->resource.now;
    DoneSteps done = {0};
    EACH_IN (step, now->report->plan) {
        const ReportObject *object = &now->report->objects.items[step->object];
        if (*fixer->stop || !has_patch(object) ||
            !has_patch(report_object(now->shown, object->identity)))
            continue;
        Attempt *attempt = attempt_for(&fixer->item->attempts, object);
        Failure why;
        fix_object(fixer, attempt, object, reason_to_withhold(now->report, step, done, &why));
        if (attempt->after && is_tried(fixer, attempt, object))
            *APPEND(done.items, done.count) = (DoneStep){object->identity, attempt->after};
    }
    free(done.items);
}
