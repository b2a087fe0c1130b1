/* Words the outcome of a patch, and finds out who undid one. */
#include "fix/outcome.h"

#include "fix/findings.h"

void set_outcome(Report *report, ReportObject *object, PatchOutcome outcome, const char *reason)
{
    object->outcome = outcome;
    object->outcome_reason = text_in(report, reason ? reason : "");
}

void set_outcome_of_step(Report *report, ReportObject *object, StepEnd end, const Answer *answer)
{
    object->restarts_pods |= answer && answer->restarts_pods;
    switch (end) {
    case STEP_APPLIED:
    case STEP_ACCEPTED:
        set_outcome(report, object, end == STEP_APPLIED ? OUTCOME_APPLIED : OUTCOME_ACCEPTED, NULL);
        break;
    case STEP_NEEDLESS:
        set_outcome(report, object, OUTCOME_WITHHELD, "the server would leave the object as it is");
        break;
    case STEP_WITHHELD:
        set_outcome(report, object, OUTCOME_WITHHELD, answer->failure.message);
        break;
    case STEP_REFUSED:
    case STEP_FAILED:
        set_outcome(report, object, OUTCOME_REFUSED, answer->failure.message);
        break;
    case STEP_UNKNOWN:
        set_outcome(report, object, OUTCOME_UNKNOWN, answer->failure.message);
        break;
    case STEP_STOPPED:
        set_outcome(report, object, OUTCOME_WITHHELD,
                    "specdrift was stopped before it sent the patch");
        break;
    case STEP_STALE:
        break;
    }
}

/* What the server's own answer still held was never repaired, so no writer has undone it. */
const ReportFinding *reverted_finding(const ReportObject *current, const ReportObject *patched,
                                      const Report *after)
{
    if (!has_patch(current))
        return NULL;
    const ReportObject *answered = report_object(after, patched->identity);
    EACH_IN (finding, current->findings)
        if (expects_the_same(patched, finding) && !has_finding(answered, finding))
            return finding;
    return NULL;
}

/*
 * managedFields does not record who removed a field, so for a removal the most recent writer is the
 * best guess.
 */
static const char *writer_of(const ReportFinding *finding, const json_t *live)
{
    if (*finding->manager && !same_text(finding->manager, "specdrift"))
        return finding->manager;
    const json_t *latest = NULL;
    const json_t *each;
    EACH_ITEM (each, dig(live, "metadata.managedFields"))
        if (!same_text(text_at(each, "manager"), "specdrift") &&
            !same_text(text_at(each, "subresource"), "status") &&
            strcmp(text_at(each, "time"), text_at(latest, "time")) >= 0)
            latest = each;
    return latest ? text_at(latest, "manager") : "an unknown writer";
}

void set_reverted(Report *report, ReportObject *object, const Inspection *now,
                  const ReportFinding *finding, const char *sequel)
{
    const char *writer = writer_of(finding, find_object(now->input.objects, object->identity));
    const char *advice = text_at(now->input.operator_->document, "revertAdvice");
    size_t length = strlen(advice);
    while (length && advice[length - 1] == '\n')
        length--;
    char *reason = xprintf("%s changed it back%s%s%.*s", writer, sequel, length ? ". " : "",
                           (int)length, advice);
    set_outcome(report, object, OUTCOME_REVERTED, reason);
    object->reverted_by = text_in(report, writer);
    free(reason);
}
