/* Marks the patches that a fix intends to send, so that the user can confirm them. */
#include "fix/drifted.h"
#include "fix/fix.h"
#include "fix/outcome.h"
#include "fix/plan.h"

static void plan_resource(json_t *entry, void *context)
{
    Plan *plan = context;
    json_t *done = json_object();
    size_t i;
    const json_t *step;
    json_array_foreach (json_at(entry, "plan"), i, step) {
        json_t *shown = object_of_step(entry, step);
        Failure why;
        const char *reason = reason_to_withhold(entry, step, done, &why);
        set_outcome(shown, reason ? "withheld" : "planned", reason);
        if (reason)
            continue;
        mark_done(done, shown, NULL);
        plan->patches++;
        plan->restarts += json_is_true(json_at(shown, "restartsPods"));
        plan->overrides += json_array_size(json_at(step, "undoesEdits")) > 0;
    }
    json_decref(done);
}

Plan fix_plan(Results *results)
{
    Plan plan = {0};
    update_drifted(results, plan_resource, &plan);
    return plan;
}

static void cancel_resource(json_t *entry, void *context)
{
    (void)context;
    size_t i;
    json_t *shown;
    json_array_foreach (json_at(entry, "objects"), i, shown)
        if (has_outcome(shown, "planned"))
            set_outcome(shown, "withheld", "the plan was not confirmed");
}

void fix_cancel(Results *results)
{
    update_drifted(results, cancel_resource, NULL);
}
