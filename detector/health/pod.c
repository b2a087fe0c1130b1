/* Decides the health of a Pod, the only kind whose result depends on the current time. */
#include "health/health.h"

/* The scheduler may still find room for a Pod that is younger than this. */
enum { SCHEDULING_GRACE_SECONDS = 15 };

/* Whether the text starts with the layout, where 0 is any digit: "12:30" follows "00:00". */
static bool follows_layout(const char *text, const char *layout)
{
    for (; *layout; text++, layout++)
        if (*layout == '0' ? !is_digit(*text) : *text != *layout)
            return false;
    return true;
}

static int64_t two_digits(const char *text)
{
    return (text[0] - '0') * 10 + (text[1] - '0');
}

static int64_t days_since_1970(int64_t year, int64_t month, int64_t day)
{
    /* In a year that starts in March, the leap day comes last. */
    year -= month <= 2;
    int64_t day_of_year = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
    return year * 365 + year / 4 - year / 100 + year / 400 + day_of_year - 719468;
}

/* An RFC 3339 time in seconds since 1970. False if the text is not one. */
static bool parse_time(const char *text, int64_t *seconds)
{
    static const char layout[] = "0000-00-00T00:00:00";
    if (!follows_layout(text, layout))
        return false;
    int64_t days = days_since_1970(two_digits(text) * 100 + two_digits(text + 2),
                                   two_digits(text + 5), two_digits(text + 8));
    *seconds = ((days * 24 + two_digits(text + 11)) * 60 + two_digits(text + 14)) * 60 +
               two_digits(text + 17);
    const char *zone = text + strlen(layout);
    if (*zone == '.')
        zone += 1 + strspn(zone + 1, "0123456789");
    if (!follows_layout(zone, "+00:00") && !follows_layout(zone, "-00:00"))
        return same_text(zone, "Z");
    int64_t offset = (two_digits(zone + 1) * 60 + two_digits(zone + 4)) * 60;
    *seconds += *zone == '+' ? -offset : offset;
    return true;
}

static bool is_young(const HealthInput *pod)
{
    int64_t created;
    return parse_time(dig_text_or_empty(pod->object, "metadata.creationTimestamp"), &created) &&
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
    const char *phase = dig_text_or_empty(input->status, "phase");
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
