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
    bool is_live_queue = !input->live && field_of(input->parent_live, "parallelism");
    return is_live_queue || (parallelism && !is_unset(*parallelism)) ? NULL_VALUE : value_int(1);
}

/* A work queue cannot be patched into a Job that runs once, and this makes that show. */
static Value add_completions(Pool *pool, DesiredObject object, Value spec)
{
    bool runs_once = object.is_complete && !value_member(spec, "parallelism") &&
                     !value_member(spec, "completions");
    return runs_once ? value_with(pool, spec, "completions", value_int(1)) : spec;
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

#define CLAIMS(how) {"resourceClaims", &(const Shape)KEYED_BY("name", &loose_shape), .flags = (how)}

static const Shape scheduling = STRUCT_OF(
    {"schedulingConstraints", &loose_shape, .flags = FIELD_IMMUTABLE},
    {"disruptionMode", &loose_shape, .flags = FIELD_IMMUTABLE},
    CLAIMS(FIELD_IMMUTABLE));

static const Shape job_spec = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .only_groups_fields = true, .add_implied = add_completions,
    FIELDS(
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
    {"podReplacementPolicy", &text_shape, .compute_default = default_replacement_policy})};

/* The server gives a Job that has no labels those of its pod template. */
const Shape job_shape = STRUCT_OF(
    {"spec", &job_spec}, {"metadata", &(const Shape)METADATA(FIELD_ASSIGNED)}, IGNORED_FIELDS);

/* Nothing is immutable or defaulted in the template of a Job. */
static const Shape job_template = OBJECT_WITH_SPEC(
    {"template", &pod_template_shape},
    {"selector", &whole_shape},
    {"scheduling", &(const Shape)STRUCT_OF(CLAIMS(0))},
    {"podFailurePolicy", &pod_failure_policy});

const Shape cron_job_shape = OBJECT_WITH_SPEC(
    {"jobTemplate", &job_template},
    {"concurrencyPolicy", &text_shape, "Allow"},
    {"suspend", &boolean_shape, "false"},
    {"successfulJobsHistoryLimit", &integer_shape, "3"},
    {"failedJobsHistoryLimit", &integer_shape, "1"});
/* clang-format on */
