/* Describes what is to be done to one object, and what the object is before and after. */
#include "plan/step.h"

#include "compare/desired.h"
#include "compare/patch.h"
#include "compare/safety.h"
#include "kinds/rollouts.h"

static Action action_of(const Comparison *comparison)
{
    static const Action actions[] = {[REMEDY_PATCH] = ACTION_PATCH,
                                     [REMEDY_MANUAL] = ACTION_MANUAL,
                                     [REMEDY_RECREATE] = ACTION_RECREATE};
    Action action = ACTION_NONE;
    for (size_t i = 0; i < comparison->finding_count; i++) {
        const Finding *finding = comparison->findings[i];
        if (!finding->place->parent)
            return comparison->live ? ACTION_DELETE : ACTION_CREATE;
        action = actions[finding->remedy] > action ? actions[finding->remedy] : action;
    }
    return action;
}

Step step_of(Comparison *comparison, size_t index)
{
    return (Step){.comparison = comparison, .index = index, .action = action_of(comparison)};
}

bool step_is_for(const Step *step, const char *kind)
{
    Identity identity = step->comparison->identity;
    /* Knative has a Service too, for one. */
    return same_text(identity.kind, kind) && !is_custom_group(identity.api_version);
}

bool step_is_for_workload(const Step *step)
{
    return is_workload_kind(step->comparison->identity.kind) || step_is_for(step, "Job") ||
           step_is_for(step, "CronJob");
}

bool step_has_patch(const Step *step)
{
    for (size_t i = 0; i < step->comparison->edit_count; i++)
        if (step->comparison->edits[i].finding->remedy == REMEDY_PATCH)
            return true;
    return false;
}

static bool patches_any(const Step *step, bool (*test)(const Comparison *, const Finding *))
{
    for (size_t i = 0; i < step->comparison->finding_count; i++) {
        const Finding *finding = step->comparison->findings[i];
        if (finding->remedy == REMEDY_PATCH && test(step->comparison, finding))
            return true;
    }
    return false;
}

bool step_changes_pods(const Step *step)
{
    return patches_any(step, changes_pods);
}

bool step_restarts_pods(Step *step)
{
    return patches_any(step, renumbers_pods) ||
           (step_changes_pods(step) && replaces_pods_at_once(step_after(step)));
}

bool share_namespace(const Step *a, const Step *b)
{
    const char *first = a->comparison->identity.namespace;
    const char *second = b->comparison->identity.namespace;
    return !first || !second || same_text(first, second);
}

const char *step_label(const Step *step)
{
    Identity identity = step->comparison->identity;
    bool is_named = identity.name && *identity.name;
    return format_text(step->comparison->pool, "the %s%s%s", identity.kind, is_named ? " " : "",
                       is_named ? identity.name : "");
}

const json_t *step_patch(Step *step)
{
    if (!step->patch)
        step->patch = patch_build(step->comparison);
    return step->patch;
}

const json_t *step_before(const Step *step)
{
    return step->comparison->live;
}

const json_t *step_desired(Step *step)
{
    Comparison *comparison = step->comparison;
    if (!step->desired && comparison->desired.kind == VALUE_MAP) {
        Place root = comparison_root(comparison, &comparison->desired);
        step->desired = desired_json(comparison, &root).json;
    }
    return step->desired;
}

const json_t *step_after(Step *step)
{
    const Comparison *comparison = step->comparison;
    if (step->result || step->action == ACTION_DELETE)
        return step->result;
    if (step->action == ACTION_CREATE)
        step->result = step_desired(step);
    else if (step_has_patch(step))
        step->result = patch_apply(comparison->pool, comparison->live, step_patch(step));
    else
        step->result = comparison->live;
    return step->result;
}

void step_wait_for(Step *step, const Step *earlier)
{
    EACH_IN (index, step->waits_for)
        if (*index == earlier->index)
            return;
    *ADD_TO(step->comparison->pool, step->waits_for) = earlier->index;
}

void step_withhold(Step *step, const char *reason)
{
    step->withheld = step->withheld ? step->withheld : reason;
}
