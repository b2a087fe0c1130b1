/* Maps each kind to its health rule, and holds the rules that are too short for their own file. */
#include "health/health.h"

static Health of_job(const HealthInput *job)
{
    bool suspended = json_is_true(dig(job->object, "spec.suspend"));
    const json_t *condition;
    EACH_ITEM (condition, job->conditions) {
        if (health_condition_is(condition, "Failed", "True"))
            return health_from_condition(job, HEALTH_FAILED, condition);
        if (health_condition_is(condition, "Complete", "True") ||
            (suspended && health_condition_is(condition, "Suspended", "True")))
            return health_from_condition(job, HEALTH_CURRENT, condition);
    }
    if (!*text_at(job->status, "startTime"))
        return (Health){HEALTH_IN_PROGRESS, "it has not started"};
    return (Health){HEALTH_CURRENT, "it is running"};
}

static Health of_service(const HealthInput *service)
{
    if (same_text(dig_text(service->object, "spec.type"), "LoadBalancer") &&
        !*text_at(service->object, "spec.clusterIP"))
        return (Health){HEALTH_IN_PROGRESS, "it has no cluster IP yet"};
    return (Health){HEALTH_CURRENT, "it is set up"};
}

static Health of_claim(const HealthInput *claim)
{
    if (same_text(dig_text(claim->status, "phase"), "Bound"))
        return (Health){HEALTH_CURRENT, "it is bound"};
    return (Health){HEALTH_IN_PROGRESS, "it is not bound to a volume"};
}

static Health of_crd(const HealthInput *crd)
{
    const json_t *condition;
    EACH_ITEM (condition, crd->conditions) {
        if (health_condition_is(condition, "Established", "True"))
            return health_from_condition(crd, HEALTH_CURRENT, condition);
        if (health_condition_is(condition, "NamesAccepted", "False") ||
            (health_condition_is(condition, "Established", "False") &&
             !same_text(dig_text(condition, "reason"), "Installing")))
            return health_from_condition(crd, HEALTH_FAILED, condition);
    }
    return (Health){HEALTH_IN_PROGRESS, "it is being installed"};
}

static Health by_existing(const HealthInput *input)
{
    (void)input;
    return (Health){HEALTH_CURRENT, "it only has to exist"};
}

static Health by_ready_condition(const HealthInput *input)
{
    const json_t *condition;
    EACH_ITEM (condition, input->conditions) {
        if (health_condition_is(condition, input->ready, "True"))
            return health_from_condition(input, HEALTH_CURRENT, condition);
        if (health_condition_is(condition, input->ready, "False") ||
            health_condition_is(condition, input->ready, "Unknown"))
            return health_from_condition(input, HEALTH_IN_PROGRESS, condition);
    }
    return (Health){HEALTH_CURRENT,
                    format_text(input->pool, "it has no %s condition to wait for", input->ready)};
}

static const struct {
    const char *kind;
    const char *api_version; /* Only the group is compared, so any version matches. */
    Health (*rule)(const HealthInput *);
} rules[] = {
    {"Deployment", "apps/v1", health_of_deployment},
    {"Deployment", "extensions/v1beta1", health_of_deployment},
    {"StatefulSet", "apps/v1", health_of_stateful_set},
    {"DaemonSet", "apps/v1", health_of_daemon_set},
    {"DaemonSet", "extensions/v1beta1", health_of_daemon_set},
    {"ReplicaSet", "apps/v1", health_of_replica_set},
    {"ReplicaSet", "extensions/v1beta1", health_of_replica_set},
    {"Pod", "v1", health_of_pod},
    {"Job", "batch/v1", of_job},
    {"Service", "v1", of_service},
    {"PersistentVolumeClaim", "v1", of_claim},
    {"CustomResourceDefinition", "apiextensions.k8s.io/v1", of_crd},
    {"ConfigMap", "v1", by_existing},
    {"Secret", "v1", by_existing},
    {"CronJob", "batch/v1", by_existing},
    {"PodDisruptionBudget", "policy/v1", by_existing},
};

Health health_by_kind(const HealthInput *input)
{
    const char *kind = dig_text(input->object, "kind");
    const char *api_version = text_at(input->object, "apiVersion");
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (same_text(kind, rules[i].kind) && same_group(api_version, rules[i].api_version))
            return rules[i].rule(input);
    return by_ready_condition(input);
}
