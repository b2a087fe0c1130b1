/* The health of the kinds that keep a number of pods running. */
#include "health/health.h"

/* A count in the status, and the least that it must be. */
typedef struct {
    const char *field;
    json_int_t needed;
    const char *state;
} Quota;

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

/* The first of the quotas that is not met, in words; NULL if all are. */
static const char *shortfall(const HealthInput *input, const Quota *quotas, size_t count)
{
    for (const Quota *quota = quotas; quota < quotas + count; quota++)
        if (count_of(input, quota->field) < quota->needed)
            return format_text(input->pool, "%lld of %lld pods are %s",
                               count_of(input, quota->field), quota->needed, quota->state);
    return NULL;
}

/* The same, and then whether there are more pods than the spec asks for. */
static const char *miscount(const HealthInput *input, const Quota *quotas, size_t count)
{
    const char *lack = shortfall(input, quotas, count);
    if (lack || count_of(input, "replicas") <= wanted_replicas(input))
        return lack;
    return format_text(input->pool, "it has %lld pods and wants %lld", count_of(input, "replicas"),
                       wanted_replicas(input));
}

static Health waiting_for(const char *obstacle)
{
    return obstacle ? (Health){HEALTH_IN_PROGRESS, obstacle}
                    : (Health){HEALTH_CURRENT, "all the pods it wants are ready"};
}

/* With a NULL `status`, any will do. */
static const json_t *progress(const HealthInput *input, const char *status, const char *reason)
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
    const json_t *overdue = progress(input, NULL, "ProgressDeadlineExceeded");
    if (overdue)
        return health_from_condition(input, HEALTH_FAILED, overdue);
    json_int_t wanted = wanted_replicas(input);
    const Quota quotas[] = {
        {"replicas", wanted, "created"},
        {"updatedReplicas", wanted, "updated"},
        {"availableReplicas", count_of(input, "updatedReplicas"), "available"},
        {"readyReplicas", wanted, "ready"},
    };
    const char *obstacle = miscount(input, quotas, COUNT_OF(quotas));
    if (obstacle)
        return waiting_for(obstacle);
    if (!health_condition(input, "Available", "True"))
        return waiting_for("it is not marked Available");
    /* Without a deadline, the controller does not report progress at all. */
    bool reports_progress =
        integer_or(input->object, "spec.progressDeadlineSeconds", INT32_MAX) != INT32_MAX;
    if (reports_progress && !progress(input, "True", "NewReplicaSetAvailable"))
        return waiting_for("its new ReplicaSet is not available");
    return waiting_for(NULL);
}

static const char *unfinished_rollout(const HealthInput *input)
{
    json_int_t wanted = wanted_replicas(input);
    json_int_t partition =
        integer_or(input->object, "spec.updateStrategy.rollingUpdate.partition", -1);
    if (partition != -1) {
        Quota above_partition = {"updatedReplicas", 0, "updated"};
        (void)__builtin_sub_overflow(wanted, partition, &above_partition.needed);
        return shortfall(input, &above_partition, 1);
    }
    if (!same_text(dig_text_or_empty(input->status, "currentRevision"),
                   dig_text_or_empty(input->status, "updateRevision")))
        return "it is rolling out a new revision";
    return shortfall(input, &(Quota){"currentReplicas", wanted, "at the current revision"}, 1);
}

Health health_of_stateful_set(const HealthInput *input)
{
    if (same_text(dig_text(input->object, "spec.updateStrategy.type"), "OnDelete"))
        return (Health){HEALTH_CURRENT, "its pods are updated only when they are deleted"};
    json_int_t wanted = wanted_replicas(input);
    const Quota quotas[] = {{"replicas", wanted, "created"}, {"readyReplicas", wanted, "ready"}};
    const char *obstacle = miscount(input, quotas, COUNT_OF(quotas));
    return waiting_for(obstacle ? obstacle : unfinished_rollout(input));
}

Health health_of_daemon_set(const HealthInput *input)
{
    json_int_t wanted = integer_or(input->status, "desiredNumberScheduled", -1);
    if (!dig(input->object, "metadata.generation") ||
        !field_of(input->status, "observedGeneration") || wanted == -1)
        return waiting_for("its controller has not seen it yet");
    const Quota quotas[] = {
        {"currentNumberScheduled", wanted, "scheduled"},
        {"updatedNumberScheduled", wanted, "updated"},
        {"numberAvailable", wanted, "available"},
        {"numberReady", wanted, "ready"},
    };
    return waiting_for(shortfall(input, quotas, COUNT_OF(quotas)));
}

Health health_of_replica_set(const HealthInput *input)
{
    const json_t *failure = health_condition(input, "ReplicaFailure", "True");
    if (failure)
        return health_from_condition(input, HEALTH_IN_PROGRESS, failure);
    json_int_t wanted = wanted_replicas(input);
    const Quota quotas[] = {
        {"fullyLabeledReplicas", wanted, "labelled"},
        {"availableReplicas", wanted, "available"},
        {"readyReplicas", wanted, "ready"},
    };
    return waiting_for(miscount(input, quotas, COUNT_OF(quotas)));
}
