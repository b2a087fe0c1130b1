/* Decides the health of Deployments, StatefulSets, DaemonSets and ReplicaSets. */
#include "health/health.h"

/* A pod count in the status, such as readyReplicas, and the value that it must reach. */
typedef struct {
    const char *field;
    json_int_t needed;
    const char *state;
} PodCount;

static json_int_t integer_or(const json_t *json, const char *path, json_int_t fallback)
{
    const json_t *value = dig(json, path);
    return json_is_integer(value) ? json_integer_value(value) : fallback;
}

static json_int_t count_of(const HealthInput *input, const char *field)
{
    return integer_or(input->status, field, 0);
}

static json_int_t wanted_replicas(const HealthInput *input)
{
    return integer_or(input->object, "spec.replicas", 1);
}

/* Describes the first count that is too low, as in "1 of 3 pods are ready". NULL if none is. */
static const char *too_few_pods(const HealthInput *input, const PodCount *counts, size_t count)
{
    for (const PodCount *pods = counts; pods < counts + count; pods++)
        if (count_of(input, pods->field) < pods->needed)
            return format_text(input->pool, "%lld of %lld pods are %s",
                               count_of(input, pods->field), pods->needed, pods->state);
    return NULL;
}

/* Like too_few_pods(), but it also reports more pods than the spec asks for. */
static const char *wrong_pod_count(const HealthInput *input, const PodCount *counts, size_t count)
{
    const char *too_few = too_few_pods(input, counts, count);
    if (too_few || count_of(input, "replicas") <= wanted_replicas(input))
        return too_few;
    return format_text(input->pool, "it has %lld pods and wants %lld", count_of(input, "replicas"),
                       wanted_replicas(input));
}

static Health waiting_for(const char *reason)
{
    return reason ? (Health){HEALTH_IN_PROGRESS, reason}
                  : (Health){HEALTH_CURRENT, "all the pods it wants are ready"};
}

/* The Progressing condition with this reason and status, or NULL. A NULL `status` matches any. */
static const json_t *progressing_condition(const HealthInput *input, const char *status,
                                           const char *reason)
{
    const json_t *condition;
    EACH_ITEM (condition, input->conditions)
        if (same_text(dig_text(condition, "type"), "Progressing") &&
            same_text(dig_text(condition, "reason"), reason) &&
            (!status || same_text(dig_text(condition, "status"), status)))
            return condition;
    return NULL;
}

Health health_of_deployment(const HealthInput *input)
{
    const json_t *overdue = progressing_condition(input, NULL, "ProgressDeadlineExceeded");
    if (overdue)
        return health_from_condition(input, HEALTH_FAILED, overdue);
    json_int_t wanted = wanted_replicas(input);
    const PodCount counts[] = {
        {"replicas", wanted, "created"},
        {"updatedReplicas", wanted, "updated"},
        {"availableReplicas", count_of(input, "updatedReplicas"), "available"},
        {"readyReplicas", wanted, "ready"},
    };
    const char *reason = wrong_pod_count(input, counts, COUNT_OF(counts));
    if (reason)
        return waiting_for(reason);
    if (!health_condition(input, "Available", "True"))
        return waiting_for("it is not marked Available");
    /* INT32_MAX means no deadline, and the controller then sets no Progressing condition. */
    bool reports_progress =
        integer_or(input->object, "spec.progressDeadlineSeconds", INT32_MAX) != INT32_MAX;
    if (reports_progress && !progressing_condition(input, "True", "NewReplicaSetAvailable"))
        return waiting_for("its new ReplicaSet is not available");
    return waiting_for(NULL);
}

static const char *unfinished_rollout(const HealthInput *input)
{
    json_int_t wanted = wanted_replicas(input);
    json_int_t partition =
        integer_or(input->object, "spec.updateStrategy.rollingUpdate.partition", -1);
    if (partition != -1) {
        PodCount above_partition = {"updatedReplicas", 0, "updated"};
        (void)__builtin_sub_overflow(wanted, partition, &above_partition.needed);
        return too_few_pods(input, &above_partition, 1);
    }
    if (!same_text(text_at(input->status, "currentRevision"),
                   text_at(input->status, "updateRevision")))
        return "it is rolling out a new revision";
    return too_few_pods(input, &(PodCount){"currentReplicas", wanted, "at the current revision"},
                        1);
}

Health health_of_stateful_set(const HealthInput *input)
{
    if (same_text(dig_text(input->object, "spec.updateStrategy.type"), "OnDelete"))
        return (Health){HEALTH_CURRENT, "its pods are updated only when they are deleted"};
    json_int_t wanted = wanted_replicas(input);
    const PodCount counts[] = {{"replicas", wanted, "created"}, {"readyReplicas", wanted, "ready"}};
    const char *reason = wrong_pod_count(input, counts, COUNT_OF(counts));
    return waiting_for(reason ? reason : unfinished_rollout(input));
}

Health health_of_daemon_set(const HealthInput *input)
{
    json_int_t wanted = integer_or(input->status, "desiredNumberScheduled", -1);
    if (!dig(input->object, "metadata.generation") ||
        !field_of(input->status, "observedGeneration") || wanted == -1)
        return waiting_for("its controller has not seen it yet");
    const PodCount counts[] = {
        {"currentNumberScheduled", wanted, "scheduled"},
        {"updatedNumberScheduled", wanted, "updated"},
        {"numberAvailable", wanted, "available"},
        {"numberReady", wanted, "ready"},
    };
    return waiting_for(too_few_pods(input, counts, COUNT_OF(counts)));
}

Health health_of_replica_set(const HealthInput *input)
{
    const json_t *failure = health_condition(input, "ReplicaFailure", "True");
    if (failure)
        return health_from_condition(input, HEALTH_IN_PROGRESS, failure);
    json_int_t wanted = wanted_replicas(input);
    const PodCount counts[] = {
        {"fullyLabeledReplicas", wanted, "labelled"},
        {"availableReplicas", wanted, "available"},
        {"readyReplicas", wanted, "ready"},
    };
    return waiting_for(wrong_pod_count(input, counts, COUNT_OF(counts)));
}
