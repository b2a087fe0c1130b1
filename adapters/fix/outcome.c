/* Words the outcome of a patch, and finds out who undid one. */
#include "fix/outcome.h"

#include "fix/findings.h"

void set_outcome(json_t *shown, const char *outcome, const char *reason)
{
    json_t *text = reason ? json_of_text(reason) : NULL;
    json_object_set_new(shown, "outcome", json_string(outcome));
    json_object_del(shown, "outcomeReason");
    if (text)
        json_object_set_new(shown, "outcomeReason", text);
}

bool has_outcome(const json_t *shown, const char *outcome)
{
    return equal(text_at(shown, "outcome"), outcome);
}

void set_outcome_of_step(json_t *shown, StepEnd end, const Answer *answer)
{
    switch (end) {
    case STEP_APPLIED:
        set_outcome(shown, "applied", NULL);
        break;
    case STEP_ACCEPTED:
        set_outcome(shown, "accepted", NULL);
        break;
    case STEP_NEEDLESS:
        set_outcome(shown, "withheld", "the server would leave the object as it is");
        break;
    case STEP_REFUSED:
    case STEP_FAILED:
        set_outcome(shown, "refused", answer->failure.message);
        break;
    case STEP_UNKNOWN:
        set_outcome(shown, "unknown", answer->failure.message);
        break;
    case STEP_STOPPED:
        set_outcome(shown, "withheld", "specdrift was stopped before it sent the patch");
        break;
    case STEP_STALE:
        break;
    }
}

/* What the server's own answer still held was never repaired, so no writer has undone it. */
const json_t *reverted_finding(const json_t *current, const json_t *patched, const json_t *after)
{
    const json_t *answered = entry_for_object(after, name_in(patched));
    size_t i;
    const json_t *finding;
    json_array_foreach (json_at(current, "findings"), i, finding)
        if (has_patch(current) && expects_the_same(patched, finding) &&
            !has_finding(answered, finding))
            return finding;
    return NULL;
}

/*
 * managedFields does not record who removed a field, so for a removal the most recent writer is the
 * best guess.
 */
static const char *writer_of(const json_t *finding, const json_t *live)
{
    if (*text_at(finding, "manager") && !equal(text_at(finding, "manager"), "specdrift"))
        return text_at(finding, "manager");
    const json_t *latest = NULL;
    size_t i;
    const json_t *each;
    json_array_foreach (json_at(live, "metadata.managedFields"), i, each)
        if (!equal(text_at(each, "manager"), "specdrift") &&
            !equal(text_at(each, "subresource"), "status") &&
            strcmp(text_at(each, "time"), text_at(latest, "time")) >= 0)
            latest = each;
    return latest ? text_at(latest, "manager") : "an unknown writer";
}

void set_reverted(json_t *shown, const Inspection *now, const json_t *finding, const char *sequel)
{
    const char *writer = writer_of(finding, object_for_entry(now->input.objects, shown));
    const char *advice = text_at(now->input.operator_->document, "revertAdvice");
    size_t length = strlen(advice);
    while (length && advice[length - 1] == '\n')
        length--;
    char *reason = xprintf("%s changed it back%s%s%.*s", writer, sequel, length ? ". " : "",
                           (int)length, advice);
    set_outcome(shown, "reverted", reason);
    json_object_set_new(shown, "revertedBy", json_of_text(writer));
    free(reason);
}
