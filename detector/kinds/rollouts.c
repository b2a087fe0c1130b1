/* Reads what a workload says of how its pods come to have its template. */
#include "kinds/rollouts.h"

static int64_t number_at(const json_t *json, const char *path)
{
    return json_integer_value(dig(json, path));
}

bool controller_lags(const json_t *workload)
{
    int64_t observed = number_at(workload, "status.observedGeneration");
    return observed && observed < number_at(workload, "metadata.generation");
}

/*
 * The counts tell more than a StatefulSet's two revisions, which under OnDelete may stay apart
 * after the last old pod has gone. A DaemonSet has its own names for the counts.
 */
bool may_run_old_pods(const json_t *workload)
{
    const json_t *status = field_of(workload, "status");
    return controller_lags(workload) ||
           number_at(status, "updatedReplicas") < number_at(status, "replicas") ||
           number_at(status, "updatedNumberScheduled") <
               number_at(status, "currentNumberScheduled");
}

int64_t pods_held_back(const json_t *strategy)
{
    return same_text(dig_text(strategy, "type"), "OnDelete")
               ? INT64_MAX
               : number_at(strategy, "rollingUpdate.partition");
}

bool replaces_pods_at_once(const json_t *workload)
{
    int64_t held = pods_held_back(dig(workload, "spec.updateStrategy"));
    return !json_is_true(dig(workload, "spec.paused")) &&
           (!held || held < number_at(workload, "spec.replicas"));
}
