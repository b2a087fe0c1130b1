/* Holds the safety rules for how workloads roll out, scale and are disrupted. */
#include "compare/safety_rules.h"

static int64_t integer_or(const json_t *json, int64_t fallback)
{
    return json ? json_integer_value(json) : fallback;
}

/* A count of pods is a number or a percentage. */
static bool is_zero(const json_t *count, bool by_default)
{
    if (json_is_string(count))
        return same_text(json_string_value(count), "0%");
    return count ? json_integer_value(count) == 0 : by_default;
}

static void check_strategy_type(Review *review, const Place *strategy)
{
    const char *type = dig_text(strategy->live, "type");
    if (type && !same_text(type, "RollingUpdate") && dig(strategy->live, "rollingUpdate"))
        add_conflict(review, "rollingUpdate needs the type RollingUpdate", strategy, "type",
                     "rollingUpdate");
}

static void check_deployment(Review *review, const Place *spec)
{
    if (integer_or(dig(spec->live, "progressDeadlineSeconds"), 600) <=
        integer_or(dig(spec->live, "minReadySeconds"), 0))
        add_conflict(review, "progressDeadlineSeconds must be greater than minReadySeconds", spec,
                     "progressDeadlineSeconds", "minReadySeconds");
    const Place *rolling = place_below(review, spec, "strategy.rollingUpdate");
    check_strategy_type(review, rolling->parent);
    if (is_zero(dig(rolling->live, "maxSurge"), false) &&
        is_zero(dig(rolling->live, "maxUnavailable"), false))
        add_conflict(review, "maxSurge and maxUnavailable cannot both be 0", rolling, "maxSurge",
                     "maxUnavailable");
}

static void check_daemon_set(Review *review, const Place *spec)
{
    const Place *rolling = place_below(review, spec, "updateStrategy.rollingUpdate");
    if (!text_is(rolling->parent->live, "type", "OnDelete") &&
        is_zero(dig(rolling->live, "maxSurge"), true) ==
            is_zero(dig(rolling->live, "maxUnavailable"), false))
        FAULT(review, "exactly one of maxSurge and maxUnavailable must be 0",
              place_below(review, rolling, "maxSurge"),
              place_below(review, rolling, "maxUnavailable"),
              place_below(review, rolling->parent, "type"));
}

static void check_stateful_set(Review *review, const Place *spec)
{
    check_strategy_type(review, place_below(review, spec, "updateStrategy"));
    const Place *limit = place_below(review, spec, "revisionHistoryLimit");
    const json_t *stored = dig(review->comparison->live, "spec.revisionHistoryLimit");
    if (integer_or(limit->live, 10) != integer_or(stored, 10) &&
        !server_is_at_least(review->comparison->context, 31))
        FAULT(review, "a server before Kubernetes 1.31 refuses to change this", limit);
}

static void check_job(Review *review, const Place *spec)
{
    const Place *completions = place_below(review, spec, "completions");
    if (!same_json(completions->live, dig(review->comparison->live, "spec.completions")) &&
        integer_or(completions->live, -1) != integer_or(dig(spec->live, "parallelism"), 1))
        FAULT(review, "completions can change only to the number that parallelism has", completions)
            ->remedy = REMEDY_RECREATE;
}

static void check_cron_job(Review *review, const Place *spec)
{
    if (dig(spec->live, "timeZone") && strstr(text_at(spec->live, "schedule"), "TZ"))
        add_conflict(review, "the schedule and timeZone cannot both name a zone", spec, "schedule",
                     "timeZone");
    const Place *job = place_below(review, spec, "jobTemplate.spec");
    if (dig(job->live, "podFailurePolicy") &&
        !text_is(job->live, "template.spec.restartPolicy", "Never"))
        add_conflict(review, "a podFailurePolicy needs the restartPolicy Never", job,
                     "podFailurePolicy", "template.spec.restartPolicy");
}

static void check_autoscaler(Review *review, const Place *spec)
{
    if (integer_or(dig(spec->live, "minReplicas"), 1) >
        integer_or(dig(spec->live, "maxReplicas"), INT64_MAX))
        add_conflict(review, "minReplicas would exceed maxReplicas", spec, "minReplicas",
                     "maxReplicas");
}

static void check_disruption_budget(Review *review, const Place *spec)
{
    if (dig(spec->live, "minAvailable") && dig(spec->live, "maxUnavailable"))
        add_conflict(review, "minAvailable and maxUnavailable exclude each other", spec,
                     "minAvailable", "maxUnavailable");
}

void review_workload(Review *review)
{
    static const struct {
        const char *api_version;
        const char *kind;
        void (*check)(Review *review, const Place *spec);
    } kinds[] = {
        {"apps/v1", "Deployment", check_deployment},
        {"apps/v1", "DaemonSet", check_daemon_set},
        {"apps/v1", "StatefulSet", check_stateful_set},
        {"batch/v1", "Job", check_job},
        {"batch/v1", "CronJob", check_cron_job},
        {"autoscaling/v2", "HorizontalPodAutoscaler", check_autoscaler},
        {"policy/v1", "PodDisruptionBudget", check_disruption_budget},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (is_review_of(review, kinds[i].api_version, kinds[i].kind))
            kinds[i].check(review, place_below(review, review->root, "spec"));
}
