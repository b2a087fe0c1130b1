/* Marks the patches that a fix intends to send, so that the user can confirm them. */
#include "fix/drifted.h"
#include "fix/fix.h"
#include "fix/outcome.h"
#include "fix/plan.h"

static void plan_resource(Report *report, void *context)
{
    PatchCounts *counts = context;
    DoneSteps done = {0};
    EACH_IN (step, report->plan) {
        ReportObject *object = &report->objects.items[step->object];
        Failure why;
        const char *reason = reason_to_withhold(report, step, done, &why);
        set_outcome(report, object, reason ? OUTCOME_WITHHELD : OUTCOME_PLANNED, reason);
        if (reason)
            continue;
        ADD_TO(&report->pool, done)->object = object->identity;
        counts->patches++;
        counts->restarts += object->restarts_pods;
        counts->overrides += json_array_size(step->undone_edits) > 0;
    }
}

PatchCounts fix_plan(Results *results)
{
    PatchCounts counts = {0};
    update_drifted(results, plan_resource, &counts);
    return counts;
}

static void cancel_resource(Report *report, void *context)
{
    (void)context;
    EACH_IN (object, report->objects)
        if (object->outcome == OUTCOME_PLANNED)
            set_outcome(report, object, OUTCOME_WITHHELD, "the plan was not confirmed");
}

void fix_cancel(Results *results)
{
    update_drifted(results, cancel_resource, NULL);
}
