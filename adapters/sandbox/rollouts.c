/* Follows the rollout of a Deployment or a StatefulSet, as its controller would. */
#include "sandbox/rollouts.h"

#include "base/json.h"

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"

static json_int_t number_at(const json_t *json, const char *path)
{
    return json_integer_value(dig(json, path));
}

static bool is_stateful(const json_t *workload)
{
    return same_text(text_at(workload, "kind"), "StatefulSet");
}

json_t *demands_on_node(const json_t *workload)
{
    const json_t *pod = dig(workload, "spec.template.spec");
    json_t *selector = dig(pod, "nodeSelector");
    json_t *affinity = dig(pod, "affinity.nodeAffinity." REQUIRED);
    return selector || affinity ? json_pack("[O?O?]", selector, affinity) : NULL;
}

static bool finds_node(const json_t *workload, const json_t *met_demands)
{
    json_t *demands = met_demands ? demands_on_node(workload) : NULL;
    bool is_met = !demands || has_item(met_demands, demands);
    json_decref(demands);
    return is_met;
}

/* With OnDelete or a partition, it is the operator that decides when a pod is replaced. */
static bool is_left_to_operator(const json_t *workload)
{
    return same_text(text_at(workload, "spec.updateStrategy.type"), "OnDelete") ||
           number_at(workload, "spec.updateStrategy.rollingUpdate.partition") > 0;
}

/* A StatefulSet replaces its last pod first. A Deployment starts a new pod before it ends any. */
static json_int_t pods_that_stay(const json_t *before, const json_t *workload)
{
    json_int_t most = number_at(workload, "spec.replicas") - is_stateful(workload);
    if (same_text(text_at(workload, "spec.strategy.type"), "Recreate"))
        return 0;
    return number_at(before, "ready") < most ? number_at(before, "ready") : most;
}

/*
 * Under OrderedReady, the controller waits for each pod to be ready before it looks at revisions.
 * So it never replaces a pending pod, whatever becomes of the template. See processReplica() in
 * Kubernetes' stateful_set_control.go.
 */
static bool keeps_pending_pod(const json_t *before, const json_t *workload)
{
    return dig(before, "pending") &&
           same_text(text_at(workload, "spec.podManagementPolicy"), "OrderedReady") &&
           number_at(workload, "spec.replicas") > number_at(before, "ready");
}

json_t *revision_of(const json_t *deployment)
{
    return json_object_get(dig(deployment, "metadata.annotations"), REVISION_KEY);
}

static json_int_t revision_after(const json_t *before, const json_t *workload)
{
    const char *copied = json_string_value(revision_of(workload));
    if (!before)
        return copied ? strtol(copied, NULL, 10) & INT32_MAX : 1;
    return number_at(before, "revision") +
           !json_equal(dig(before, "template"), dig(workload, "spec.template"));
}

json_t *rollout_after(const json_t *before, const json_t *object, const json_t *met_demands)
{
    if (!same_text(text_at(object, "apiVersion"), "apps/v1") ||
        !(is_stateful(object) || same_text(text_at(object, "kind"), "Deployment")))
        return NULL;
    json_t *template = dig(object, "spec.template"), *pending = NULL;
    json_int_t ready = number_at(object, "spec.replicas");
    if (keeps_pending_pod(before, object)) {
        pending = dig(before, "pending");
        ready = number_at(before, "ready");
    } else if (ready && !is_left_to_operator(object) && !finds_node(object, met_demands)) {
        pending = template;
        ready = pods_that_stay(before, object);
    }
    return json_pack("{sIsOsIsO*sO*}", "revision", revision_after(before, object), "template",
                     template, "ready", ready, "running",
                     pending ? dig(before, "running") : template, "pending", pending);
}

char *pod_name_of(const json_t *workload, json_int_t ordinal)
{
    const char *stem = text_at(workload, "metadata.name");
    return is_stateful(workload)
               ? xprintf("%s-%lld", stem, ordinal)
               : xprintf("%s-%.8s-%lld", stem, text_at(workload, "metadata.uid"), ordinal);
}

char *pending_pod_of(const json_t *workload, const json_t *rollout)
{
    return dig(rollout, "pending") ? pod_name_of(workload, number_at(rollout, "ready")) : NULL;
}

json_t *revision_name_of(const json_t *set, const json_t *rollout, const json_t *template)
{
    return json_sprintf("%s%s", text_at(set, "metadata.name"),
                        json_equal(template, dig(rollout, "running")) ? "" : "-next");
}

/* ---- The status ---- */

json_t *condition_of(const char *type, bool is_true, const char *reason)
{
    return json_pack("{ssssssss}", "type", type, "status", is_true ? "True" : "False", "reason",
                     reason, "lastTransitionTime", LONG_AGO);
}

static json_t *deployment_status(const json_t *deployment, const json_t *rollout)
{
    json_int_t ready = number_at(rollout, "ready"), wanted = number_at(deployment, "spec.replicas");
    bool sticks = dig(rollout, "pending") != NULL, is_available = ready == wanted;
    return json_pack(
        "{sIsis[oo]}", "updatedReplicas", sticks ? 1 : ready, "unavailableReplicas", sticks,
        "conditions",
        condition_of("Available", is_available,
                     is_available ? "MinimumReplicasAvailable" : "MinimumReplicasUnavailable"),
        condition_of("Progressing", true, sticks ? "ReplicaSetUpdated" : "NewReplicaSetAvailable"));
}

static json_t *stateful_set_status(const json_t *set, const json_t *rollout)
{
    const json_t *template = dig(rollout, "template"), *running = dig(rollout, "running");
    json_int_t ready = number_at(rollout, "ready");
    json_int_t updated =
        (json_equal(template, running) ? ready : 0) + json_equal(template, dig(rollout, "pending"));
    return json_pack("{sIsIsoso}", "updatedReplicas", updated, "currentReplicas", ready,
                     "currentRevision", revision_name_of(set, rollout, running), "updateRevision",
                     revision_name_of(set, rollout, template));
}

/* The server leaves out a count of 0, and the conditions follow from the counts. */
static bool has_status(const json_t *workload, const json_t *status)
{
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, status) {
        const json_t *there = json_object_get(dig(workload, "status"), key);
        if (json_integer_value(value) != json_integer_value(there) ||
            (json_is_string(value) && !json_equal(value, there)))
            return false;
    }
    return true;
}

json_t *rollout_status(const json_t *workload, const json_t *rollout)
{
    json_int_t ready = number_at(rollout, "ready");
    json_t *status =
        (is_stateful(workload) ? stateful_set_status : deployment_status)(workload, rollout);
    json_object_update_new(status, json_pack("{sIsIsIsI}", "observedGeneration",
                                             number_at(workload, "metadata.generation"), "replicas",
                                             ready + (dig(rollout, "pending") != NULL),
                                             "readyReplicas", ready, "availableReplicas", ready));
    if (!has_status(workload, status))
        return status;
    json_decref(status);
    return NULL;
}
