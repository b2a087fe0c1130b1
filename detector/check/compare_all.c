/* Implements specdrift_compare_all(), which compares all of an owner's objects with no spec. */
#include "check/check.h"
#include "check/claims.h"
#include "check/expectations.h"
#include "check/other_workloads.h"
#include "compare/data_loss.h"
#include "compare/desired.h"
#include "compare/safety.h"
#include "plan/traffic.h"

/* An object with no namespace is either in its owner's namespace or cluster-scoped. */
static const json_t *find_object(const json_t *objects, Identity identity, const json_t *owner)
{
    identity.namespace = identity.namespace ? identity.namespace : identity_of(owner).namespace;
    return find_matching(objects, identity);
}

static Comparison *compare_one(CompareContext *context, const SetInput *input, size_t index)
{
    Pool *pool = context->pool;
    const json_t *desired = json_array_get(input->desired, index);
    Identity identity = identity_require(pool, desired, format_text(pool, "desired[%zu]", index));
    if (find_object(input->desired, identity, input->owner) != desired)
        pool_fail(pool, "the %s %s is desired twice", identity.kind, identity.name);
    const json_t *live = find_object(input->live, identity, input->owner);
    if (live && !same_text(identity_of(live).api_version, identity.api_version))
        pool_fail_at(pool, live_error_pointer(context, live), -1,
                     "the %s %s is desired as %s, but was read as %s", identity.kind, identity.name,
                     identity.api_version, identity_of(live).api_version);
    Comparison *comparison = comparison_new(context, live ? identity_of(live) : identity, live);
    Value value = input->read_desired ? input->read_desired(pool, desired)
                                      : value_from_object(pool, desired, NULL);
    if (live) {
        comparison_run(comparison, with_expectations(comparison, desired, value));
        withhold_if_rivals(comparison, input->owner);
        if (input->leaves_out_data_loss)
            leave_out_data_loss(comparison);
    } else {
        Place root = comparison_root(comparison, &value);
        comparison->desired = desired_conform(comparison, &root);
    }
    return comparison;
}

static void add_desired(ReportBuilder *builder, Comparison *comparison)
{
    if (comparison->live)
        report_add_compared(builder, comparison);
    else if (!has_text_item(builder->context.options->unreadable_kinds, comparison->identity.kind))
        report_add_missing(builder, comparison, NULL);
    else if (same_text(comparison->identity.kind, "Secret")) /* Few auditors may list those. */
        report_add_noted(builder, comparison->identity, NOTE_UNCHECKED, "it could not be read");
    else
        report_add_unread(builder, comparison->identity, false, "it could not be read");
}

/* An operator may hand its work down through further resources of its own API group. */
static bool is_owned_by_nested(const SetInput *input, const json_t *object)
{
    const json_t *nested;
    EACH_ITEM (nested, input->follows_nested ? input->live : NULL)
        if (same_group(identity_of(nested).api_version, identity_of(input->owner).api_version) &&
            is_owned_by(object, nested) &&
            find_object(input->desired, identity_of(nested), input->owner))
            return true;
    return false;
}

static void add_undesired(ReportBuilder *builder, const SetInput *input, const json_t *live)
{
    if (!(is_owned_by(live, input->owner) || is_owned_by_nested(input, live)) ||
        is_claim_of_stateful_set(builder, live) ||
        find_object(input->desired, identity_of(live), input->owner))
        return;
    if (json_array_size(dig(live, "metadata.ownerReferences")) > 1)
        report_add_noted(builder, identity_of(live), NOTE_FOREIGN,
                         "it is not desired, but it has another owner too");
    else
        report_add_left_over(builder, live, NULL, (DataRules){0});
}

void compare_sets_into(ReportBuilder *builder, const SetInput *input)
{
    Pool *pool = builder->context.pool;
    builder->context.desired_is_complete = true;
    builder->context.live_objects = input->live;
    const json_t *live;
    EACH_ITEM (live, input->live)
        require_live_identity(&builder->context, live);
    size_t count = json_array_size(input->desired);
    Comparison **comparisons = NEW_ARRAY(pool, Comparison *, count);
    for (size_t i = 0; i < count; i++)
        comparisons[i] = compare_one(&builder->context, input, i);
    withhold_dead_ends(comparisons, count);
    for (size_t i = 0; i < count; i++)
        add_desired(builder, comparisons[i]);
    EACH_ITEM (live, input->live)
        add_undesired(builder, input, live);
    report_add_claims(builder);
    report_add_other_workloads(builder, input->owner);
    report_conclude(builder);
}

ReportBuilder *compare_sets(Pool *pool, const SetInput *input)
{
    const specdrift_options *options = checked_options(pool, input->options);
    identity_require(pool, input->owner, "the owner");
    require_list(pool, input->desired, "desired");
    require_list(pool, input->live, "live");
    ReportBuilder *builder = report_builder_new(pool, input->owner, options);
    SetInput of_operator = *input;
    of_operator.leaves_out_data_loss = true;
    compare_sets_into(builder, &of_operator);
    return builder;
}

static ReportBuilder *compare_all_job(Pool *pool, const void *input)
{
    return compare_sets(pool, input);
}

specdrift_status specdrift_compare_all(specdrift_report **out, const json_t *owner,
                                       const json_t *desired, const json_t *live,
                                       const specdrift_options *options, specdrift_error *error)
{
    SetInput input = {owner, desired, live, options};
    return report_publish(out, report_run(out, compare_all_job, &input, error), error);
}
