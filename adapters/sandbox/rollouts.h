/*
 * Follows the rollout of a Deployment or a StatefulSet, as its controller would.
 *
 * A rollout is {"revision", "template", "ready", "running", "pending"}: so many pods are ready,
 * with the template in "running". While it sticks, one more has that in "pending", and finds no
 * node.
 */
#ifndef ADAPTERS_SANDBOX_ROLLOUTS_H
#define ADAPTERS_SANDBOX_ROLLOUTS_H

#include "support/support.h"

#define REVISION_KEY "deployment.kubernetes.io/revision"

/* A new value with all that a workload's pods demand of a node. NULL if any node will do. */
json_t *demands_on_node(const json_t *workload);
/*
 * The new rollout once the object has been written, or NULL for another kind. `before` may be NULL.
 * `met_demands` is an array of the only demands that some node meets, or NULL if all are met.
 */
json_t *rollout_after(const json_t *before, const json_t *object, const json_t *met_demands);
/* A new text with the name of a workload's pod. */
char *pod_name_of(const json_t *workload, json_int_t ordinal);
/* The same for the pod at which the rollout sticks. NULL if it does not, or is NULL. */
char *pending_pod_of(const json_t *workload, const json_t *rollout);
/* A new string with the revision of a StatefulSet that has this template. */
json_t *revision_name_of(const json_t *set, const json_t *rollout, const json_t *template);
/* A new status for the workload. NULL if it has that already. */
json_t *rollout_status(const json_t *workload, const json_t *rollout);
/* A Deployment's annotation with its revision, or NULL. */
json_t *revision_of(const json_t *deployment);

/* Any fixed time will do, and it keeps two runs alike. */
#define LONG_AGO "2020-01-01T00:00:00Z"
json_t *condition_of(const char *type, bool is_true, const char *reason);

#endif
