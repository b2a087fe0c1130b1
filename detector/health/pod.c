/* Decides the health of a Pod, the only kind whose result depends on the current time. */
#include "health/health.h"

#include "base/times.h"

/* The scheduler may still find room for a Pod that is younger than this. */
enum { SCHEDULING_GRACE_SECONDS = 15 };

static bool is_young(const HealthInput *pod)
{
    int64_t created;
    return parse_time(text_at(pod->object, "metadata.creationTimestamp"), &created) &&
           pod->now < created + SCHEDULING_GRACE_SECONDS;
}

static Health while_pending(const HealthInput *pod)
{
    const json_t *unscheduled = health_condition(pod, "PodScheduled", "False");
    if (!same_text(dig_text(unscheduled, "reason"), "Unschedulable"))
        return (Health){HEALTH_IN_PROGRESS, "it is pending"};
    return health_from_condition(pod, is_young(pod) ? HEALTH_IN_PROGRESS : HEALTH_FAILED,
                                 unscheduled);
}

static Health while_running(const HealthInput *pod)
{
    if (health_condition(pod, "Ready", "True"))
        return (Health){HEALTH_CURRENT, "it is running and ready"};
    const json_t *containers = json_object_get(pod->status, "containerStatuses");
    if (containers && !json_is_array(containers))
        return (Health){HEALTH_UNKNOWN, "status.containerStatuses is not a list"};
    const json_t *container;
    EACH_ITEM (container, containers) {
        const char *name = dig_text(container, "name");
        if (name && same_text(dig_text(container, "state.waiting.reason"), "CrashLoopBackOff"))
            return (Health){HEALTH_FAILED,
                            format_text(pod->pool, "container %s is in CrashLoopBackOff", name)};
    }
    return (Health){HEALTH_IN_PROGRESS, "it is running but not ready"};
}

Health health_of_pod(const HealthInput *input)
{
    const char *phase = text_at(input->status, "phase");
    if (same_text(phase, "Running"))
        return while_running(input);
    if (same_text(phase, "Pending"))
        return while_pending(input);
    if (same_text(phase, "Succeeded"))
        return (Health){HEALTH_CURRENT, "it has finished, with success"};
    if (same_text(phase, "Failed"))
        return (Health){HEALTH_CURRENT, "it has finished, with a failure"};
    if (!*phase)
        return (Health){HEALTH_IN_PROGRESS, "it has no phase yet"};
    return (Health){HEALTH_UNKNOWN, format_text(input->pool, "its phase is %s", phase)};
}
