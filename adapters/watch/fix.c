/* Patches drift during a watch, and gives way when another writer keeps undoing a patch. */
#include "watch/fix.h"

#include "fix/admission.h"
#include "fix/drifted.h"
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
static bool is_tried(const Fixer *fixer, const Attempt *attempt, const json_t *object)
{
    const json_t *live = object_for_entry(fixer->subject.now->input.objects, object);
    return attempt->last && have_same(attempt->last, object, "patch") &&
           (!attempt->stored_version || version_of(live) <= attempt->stored_version);
}

/* ---- Dry runs ---- */

static bool is_failure(Reply reply)
{
    return reply == REPLY_FAILED || reply == REPLY_FORBIDDEN;
}

static bool needs_dry_run(const Attempt *attempt, const json_t *live, const json_t *object)
{
    return !has_answer(attempt, live, object) ||
           (is_failure(attempt->answer.reply) &&
            seconds_now() >= attempt->answered_at + RETRY_DELAY);
}

/* Returns false if the object has changed since it was checked. */
static bool run_dry(const Fixer *fixer, Attempt *attempt, const json_t *live, const json_t *object)
{
    Reply before = attempt->answer.reply;
    keep_answer(attempt, live, object, try_patch(&fixer->subject, object));
    const Answer *answer = &attempt->answer;
    note_admitted(fixer->subject.now->entry, object, answer->report);
    if (!fixer->options->fix && is_failure(answer->reply) && !is_failure(before) && !*fixer->stop)
        complain("%s--server-side could not try a patch, so its findings stay: %s",
                 fixer->subject.cluster->prefix, answer->failure.message);
    return answer->reply != REPLY_STALE && answer->reply != REPLY_NOT_FOUND;
}

void recall_answers(const Fixer *fixer)
{
    const Inspection *now = fixer->subject.now;
    size_t i;
    const json_t *object;
    json_array_foreach (json_at(report_of(now), "objects"), i, object) {
        if (!has_patch(object))
            continue;
        const Attempt *attempt = attempt_for(&fixer->item->attempts, object);
        if (has_answer(attempt, object_for_entry(now->input.objects, object), object))
            note_admitted(now->entry, object, attempt->answer.report);
    }
}

bool try_patches(const Fixer *fixer)
{
    const Inspection *now = fixer->subject.now;
    bool is_current = true;
    size_t i;
    const json_t *object;
    json_array_foreach (json_at(report_of(now), "objects"), i, object) {
        if (!has_patch(object))
            continue;
        Attempt *attempt = attempt_for(&fixer->item->attempts, object);
        const json_t *live = object_for_entry(now->input.objects, object);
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

/* Copy the resource's entry, and point `shown` at the object's entry inside the copy. */
static json_t *copy_entry(const Fixer *fixer, const json_t *object, json_t **shown)
{
    json_t *entry = json_deep_copy(fixer->subject.now->entry);
    *shown = entry_for_object(entry, name_in(object));
    return entry;
}

static void announce_and_free(const Fixer *fixer, json_t *entry)
{
    if (!fixer->options->announce(entry, fixer->options->context))
        *fixer->stop = true;
    json_decref(entry);
}

static void remember(Attempt *attempt, const json_t *object, bool was_withheld, json_t *after)
{
    json_decref(attempt->last);
    json_decref(attempt->after);
    attempt->last = json_incref((json_t *)object);
    attempt->was_withheld = was_withheld;
    attempt->after = json_incref(after);
    attempt->stored_version = 0;
}

/* Each round of a fight may restart the pods twice, so it ends at the second revert. */
static void give_way(const Fixer *fixer, Attempt *attempt, const json_t *object,
                     const json_t *finding)
{
    attempt->reverts = seconds_now() - attempt->patched_at > PEACE ? 1 : attempt->reverts + 1;
    attempt->next_patch_at = seconds_now() + REVERT_DELAY;
    remember(attempt, NULL, false, NULL);
    char *sequel = attempt->reverts < MAX_REVERTS
                       ? xprintf("; backing off for %g s", REVERT_DELAY)
                       : xstrdup(" again, so it will not be patched until the resource changes");
    json_t *shown;
    json_t *entry = copy_entry(fixer, object, &shown);
    set_reverted(shown, fixer->subject.now, finding, sequel);
    announce_and_free(fixer, entry);
    free(sequel);
}

static void withhold(const Fixer *fixer, Attempt *attempt, const json_t *object, const char *reason)
{
    json_t *shown;
    json_t *entry = copy_entry(fixer, object, &shown);
    set_outcome(shown, "withheld", reason);
    announce_and_free(fixer, entry);
    remember(attempt, object, true, NULL);
}

static void patch(const Fixer *fixer, Attempt *attempt, const json_t *object)
{
    Answer answer;
    StepOptions options = {fixer->options->fix->dry_run, fixer->stop};
    StepEnd end = take_step(&fixer->subject, object, &options, &attempt->answer, &answer);
    /* After a stale step, the watch event for the change brings us back here. */
    if (end != STEP_STALE && end != STEP_STOPPED) {
        json_t *shown;
        json_t *entry = copy_entry(fixer, object, &shown);
        set_outcome_of_step(shown, end, &answer);
        announce_and_free(fixer, entry);
    }
    if (end == STEP_FAILED || end == STEP_UNKNOWN)
        attempt->next_patch_at = seconds_now() + RETRY_DELAY;
    if (end == STEP_REFUSED || end == STEP_NEEDLESS)
        remember(attempt, object, false, NULL);
    if (end == STEP_APPLIED || end == STEP_ACCEPTED)
        remember(attempt, object, false, answer.report);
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
    keep_answer(attempt, answer.live, entry_for_object(answer.report, name_in(object)), answer);
}

/* `reason` says why the plan does not allow the patch now, or is NULL. */
static void fix_object(const Fixer *fixer, Attempt *attempt, const json_t *object,
                       const char *reason)
{
    bool is_known = is_tried(fixer, attempt, object);
    const json_t *reverted = attempt->stored_version && !is_known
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
    const Inspection *now = fixer->subject.now;
    const json_t *report = report_of(now);
    json_t *done = json_object();
    size_t i;
    const json_t *step;
    json_array_foreach (json_at(report, "plan"), i, step) {
        const json_t *object = object_of_step(report, step);
        if (*fixer->stop || !has_patch(entry_for_object(now->entry, name_in(object))))
            continue;
        Attempt *attempt = attempt_for(&fixer->item->attempts, object);
        Failure why;
        fix_object(fixer, attempt, object, reason_to_withhold(report, step, done, &why));
        if (attempt->after && is_tried(fixer, attempt, object))
            mark_done(done, object, attempt->after);
    }
    json_decref(done);
}
