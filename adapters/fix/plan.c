/* Follows the library's repair plan. Whether a step is safe is decided there, and not here. */
#include "fix/plan.h"

static bool still_waits(const Report *after, Identity waiting, Identity awaited)
{
    const ReportStep *step = step_for(after, waiting);
    for (size_t i = 0; step && i < step->waits_for.count; i++)
        if (is_same_object(after->objects.items[step->waits_for.items[i]].identity, awaited))
            return true;
    return false;
}

/* A stored patch is no success for a waiting step if admission took out what that step needs. */
static bool has_succeeded(Identity awaited, Identity waiting, DoneSteps done)
{
    EACH_IN (step, done)
        if (is_same_object(step->object, awaited))
            return !still_waits(step->after, waiting, awaited);
    return false;
}

const char *reason_to_withhold(const Report *report, const ReportStep *step, DoneSteps done,
                               Failure *space)
{
    const ReportObject *object = &report->objects.items[step->object];
    if (!has_patch(object))
        return "no patch can repair this";
    if (*step->withheld)
        return step->withheld;
    EACH_IN (position, step->waits_for) {
        Identity awaited = report->objects.items[*position].identity;
        if (!has_succeeded(awaited, object->identity, done)) {
            failed(space, "it waits for %s %s, which must be repaired first", awaited.kind,
                   awaited.name);
            return space->message;
        }
    }
    return NULL;
}
