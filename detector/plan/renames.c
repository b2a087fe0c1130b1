/* Recognises a renamed workload that would start on a new claim, while its data stays in the old.
 */
#include "plan/renames.h"

#include "compare/data_loss.h"
#include "compare/pods.h"

/* A claim template stands for its claims, whose names hold that of the StatefulSet. */
static json_t *claims_of(Pool *pool, const json_t *workload)
{
    json_t *claims = new_array(pool);
    const json_t *each;
    EACH_ITEM (each, dig(pod_template_of(workload), "spec.volumes"))
        append(pool, claims, dig(each, "persistentVolumeClaim.claimName"));
    EACH_ITEM (each, dig(workload, "spec.volumeClaimTemplates"))
        append(pool, claims,
               new_text(pool, format_text(pool, "%s-%s-0", text_at(each, "metadata.name"),
                                          text_at(workload, "metadata.name"))));
    return claims;
}

static bool run_the_same_program(const json_t *a, const json_t *b)
{
    const json_t *container;
    EACH_ITEM (container, dig(pod_template_of(a), "spec.containers"))
        if (entry_named(dig(pod_template_of(b), "spec.containers"), dig_text(container, "name")))
            return true;
    return false;
}

/* A claim of the old workload that the new one does not use; NULL if there is none. */
static const char *claim_left_behind(Pool *pool, const json_t *old, const json_t *new)
{
    const json_t *used = claims_of(pool, new);
    const json_t *claims = run_the_same_program(old, new) ? claims_of(pool, old) : NULL;
    const json_t *claim;
    EACH_ITEM (claim, claims)
        if (json_is_string(claim) && !has_text_item(used, json_string_value(claim)))
            return json_string_value(claim);
    return NULL;
}

static bool is_workload_step(const Step *step, Action action)
{
    return step->action == action && is_workload_kind(step->comparison->identity.kind);
}

static bool mark_if_data_stays_behind(Step *creation, const Step *steps, size_t count)
{
    Pool *pool = creation->comparison->pool;
    for (const Step *old = steps; old < steps + count; old++) {
        const char *claim = is_workload_step(old, ACTION_DELETE) && share_namespace(creation, old)
                                ? claim_left_behind(pool, step_before(old), step_desired(creation))
                                : NULL;
        if (claim) {
            creation->comparison->findings[0]->data_loss =
                format_text(pool, "it replaces %s, whose data stays behind in the claim %s",
                            step_label(old), claim);
            return true;
        }
    }
    return false;
}

void guard_data_in_renames(Step *steps, size_t count)
{
    const Step *refused = NULL;
    for (Step *step = steps; step < steps + count; step++)
        if (is_workload_step(step, ACTION_CREATE) &&
            mark_if_data_stays_behind(step, steps, count) && !allows_data_loss(step->comparison))
            refused = step;
    for (Step *step = steps; refused && step < steps + count; step++)
        if (step != refused && (step->action == ACTION_CREATE || step->action == ACTION_DELETE))
            step_withhold(step,
                          format_text(step->comparison->pool,
                                      "it goes with the creation of %s, which could lose data",
                                      step_label(refused)));
}
