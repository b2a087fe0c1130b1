/* Puts the repairs of a report's objects in order, and says which must wait or be left out. */
#include "plan/plan.h"

#include "compare/data_loss.h"
#include "compare/hand_edits.h"
#include "plan/deletions.h"
#include "plan/references.h"
#include "plan/renames.h"
#include "plan/traffic.h"

/*
 * Each stage relies only on those before it, so a step never waits for a later one. Deletions
 * follow in the opposite order.
 */
typedef enum { STAGE_INPUTS, STAGE_WORKLOADS, STAGE_SERVICES, STAGE_ENTRANCES, STAGE_COUNT } Stage;

static Stage stage_of(const Step *step)
{
    if (step_is_for_workload(step))
        return STAGE_WORKLOADS;
    if (steers_traffic(step) || step_is_for(step, "HorizontalPodAutoscaler") ||
        step_is_for(step, "PodDisruptionBudget"))
        return STAGE_SERVICES;
    return step_is_for(step, "Ingress") || step_is_for(step, "Route") ? STAGE_ENTRANCES
                                                                      : STAGE_INPUTS;
}

static size_t turn_of(const Step *step)
{
    return step->action == ACTION_DELETE ? 2 * STAGE_COUNT - 1 - stage_of(step) : stage_of(step);
}

static void find_dependencies(Step *step, Step *steps, size_t count)
{
    size_t candidates = names_other_objects(step) ? count : 0;
    for (Step *other = steps; other < steps + candidates; other++)
        if (share_namespace(step, other) && turn_of(other) < turn_of(step))
            wait_for_what_is_named(step, other);
    if (step_is_for_workload(step) && step_has_patch(step))
        require_what_pods_name(step, steps, count);
    if (steers_traffic(step))
        wait_for_pods(step, steps, count);
}

/* A finding that is left to a person is no part of a patch, but recreating carries out all. */
static bool loses_data(const Step *step)
{
    for (size_t i = 0; i < step->comparison->finding_count; i++) {
        const Finding *finding = step->comparison->findings[i];
        if (finding->data_loss &&
            (finding->remedy != REMEDY_MANUAL || step->action == ACTION_RECREATE))
            return true;
    }
    return false;
}

/* The paths of the hand edits that the patch undoes; NULL if there are none. */
static json_t *undone_edits(Pool *pool, Comparison *comparison)
{
    json_t *paths = new_array(pool);
    for (size_t i = 0; i < comparison->finding_count; i++) {
        const Finding *finding = comparison->findings[i];
        if (finding->remedy == REMEDY_PATCH && is_hand_edit(comparison, finding))
            append(pool, paths, new_text(pool, place_path(pool, finding->place)));
    }
    return json_array_size(paths) ? paths : NULL;
}

static void withhold_if_unsafe(Step *step, const char *obstacle)
{
    if (step->action == ACTION_MANUAL && !step_has_patch(step))
        step_withhold(step, "no patch can repair this");
    if (loses_data(step) && !allows_data_loss(step->comparison))
        step_withhold(step, NEEDS_CONSENT);
    step_withhold(step, obstacle);
}

/* A workload's step comes later than that of its settings, so this needs all others settled. */
static void keep_all_keys_in_use(Step *steps, size_t count)
{
    for (Step *used = steps; used < steps + count; used++) {
        bool has_keys = step_is_for(used, "ConfigMap") || step_is_for(used, "Secret");
        for (Step *user = steps; has_keys && step_has_patch(used) && user < steps + count; user++)
            if (step_is_for_workload(user) && share_namespace(used, user))
                keep_keys_in_use(used, user);
    }
}

Step *plan_steps(Pool *pool, Comparison *const *comparisons, size_t count)
{
    Step *steps = NEW_ARRAY(pool, Step, count);
    for (size_t i = 0; i < count; i++)
        steps[i] = step_of(comparisons[i], i);
    return steps;
}

ReportSteps plan_build(Pool *pool, Step *steps, size_t count, const char *obstacle)
{
    Users users = find_users(pool, steps, count);
    guard_data_in_renames(steps, count);
    ReportSteps plan = {0};
    for (size_t turn = 0; turn < 2 * (size_t)STAGE_COUNT; turn++)
        for (Step *step = steps; step < steps + count; step++)
            if (step->action != ACTION_NONE && turn_of(step) == turn) {
                if (step->action == ACTION_DELETE)
                    delay_deletion(step, &users);
                else
                    find_dependencies(step, steps, count);
                withhold_if_unsafe(step, obstacle);
                ADD_TO(pool, plan)->object = step->index;
            }
    keep_all_keys_in_use(steps, count);
    EACH_IN (planned, plan) {
        Step *step = &steps[planned->object];
        *planned =
            (ReportStep){step->index,      step->waits_for, step->withheld,
                         loses_data(step), step->relies_on, undone_edits(pool, step->comparison)};
    }
    return plan;
}
