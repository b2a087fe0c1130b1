/* Describes the fields of Jobs and CronJobs. */
#include "kinds/tables.h"

static Value default_backoff_limit(Pool *pool, const DefaultInput *input)
{
    (void)pool;
    return value_int(field_of(input->parent_live, "backoffLimitPerIndex") ? INT32_MAX : 6);
}

/* The default is 1, except that a Job with a parallelism keeps completions unset: a work queue. */
static Value default_completions(Pool *pool, const DefaultInput *input)
{
    (void)pool;
    const Value *desired = input->parent_desired;
    const Value *parallelism = desired ? value_member(*desired, "parallelism") : NULL;
    return parallelism && !is_unset(*parallelism) ? NULL_VALUE : value_int(1);
}

static Value default_replacement_policy(Pool *pool, const DefaultInput *input)
{
    (void)pool;
    bool has_policy = field_of(input->parent_live, "podFailurePolicy");
    return value_text(has_policy ? "Failed" : "TerminatingOrFailed");
}

/* clang-format off */
static const Shape pod_failure_policy = WHOLE_OF(
    {"rules", &(const Shape)LIST_OF(&(const Shape)STRUCT_OF(
        {"onExitCodes", &(const Shape)STRUCT_OF(
            {"values", &(const Shape)UNORDERED_LIST_OF(&integer_shape)})},
        {"onPodConditions", &(const Shape)LIST_OF(
            &(const Shape)STRUCT_OF({"status", &text_shape, "True"}))}))});

static const Shape scheduling = STRUCT_OF(
    {"schedulingConstraints", &loose_shape, .flags = FIELD_IMMUTABLE},
    {"disruptionMode", &loose_shape, .flags = FIELD_IMMUTABLE},
    {"resourceClaims", &(const Shape)KEYED_BY("name", &loose_shape), .flags = FIELD_IMMUTABLE});

static const Shape job_spec = SPEC_OF(
    {"template", &pod_template_shape, .flags = FIELD_IMMUTABLE},
    {"selector", &whole_shape, .flags = FIELD_IMMUTABLE | FIELD_ASSIGNED},
    {"parallelism", &integer_shape, "1"},
    {"completions", &integer_shape, NULL, FIELD_IMMUTABLE, default_completions},
    {"backoffLimitPerIndex", &integer_shape, .flags = FIELD_IMMUTABLE},
    {"successPolicy", &whole_shape, .flags = FIELD_IMMUTABLE},
    {"scheduling", &scheduling},
    {"managedBy", &text_shape, .flags = FIELD_IMMUTABLE},
    {"backoffLimit", &integer_shape, .compute_default = default_backoff_limit},
    {"manualSelector", &boolean_shape, "false"},
    {"suspend", &boolean_shape, "false"},
    {"completionMode", &text_shape, "NonIndexed", FIELD_IMMUTABLE},
    {"podFailurePolicy", &pod_failure_policy, .flags = FIELD_IMMUTABLE},
    {"podReplacementPolicy", &text_shape, .compute_default = default_replacement_policy});

/* The server gives a Job that has no labels those of its pod template. */
const Shape job_shape = STRUCT_OF(
    {"spec", &job_spec}, {"metadata", &(const Shape)METADATA(FIELD_ASSIGNED)}, IGNORED_FIELDS);

const Shape cron_job_shape = OBJECT_WITH_SPEC(
    {"jobTemplate", &(const Shape)OBJECT_WITH_SPEC({"template", &pod_template_shape},
                                                   {"podFailurePolicy", &pod_failure_policy})},
    {"concurrencyPolicy", &text_shape, "Allow"},
    {"suspend", &boolean_shape, "false"},
    {"successfulJobsHistoryLimit", &integer_shape, "3"},
    {"failedJobsHistoryLimit", &integer_shape, "1"});
/* clang-format on */
