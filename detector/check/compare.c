/* Implements specdrift_compare(), which compares a desired object with a live one. */
#include "check/check.h"
#include "check/claims.h"
#include "check/expectations.h"
#include "plan/references.h"

static const char *either(const char *a, const char *b)
{
    return a ? a : b;
}

/* A typed Go object often has no kind, so what one side lacks is taken from the other. */
static Identity shared_identity(Pool *pool, const json_t *desired, const json_t *live)
{
    if (!json_is_object(desired) || (live && !json_is_object(live)))
        pool_fail_at(pool, json_is_object(desired) ? "/live/0" : "", -1,
                     "the desired and the live object must be maps");
    Identity a = identity_of(desired);
    Identity b = identity_of(live);
    Identity shared = {either(a.api_version, b.api_version), either(a.kind, b.kind),
                       either(b.namespace, a.namespace), either(either(b.name, a.name), "")};
    if (!shared.kind || !shared.api_version)
        pool_fail(pool, "neither object has a kind and an apiVersion");
    if (!same_text(shared.kind, either(b.kind, shared.kind)) ||
        !same_text(shared.api_version, either(b.api_version, shared.api_version)))
        pool_fail(pool, "the desired object is a %s of %s, and the live one a %s of %s",
                  shared.kind, shared.api_version, either(b.kind, shared.kind),
                  either(b.api_version, shared.api_version));
    return shared;
}

ReportBuilder *compare_objects(Pool *pool, const CheckInput *input)
{
    const json_t *desired = input->resource;
    const json_t *live = json_is_null(input->objects) ? NULL : input->objects;
    Identity identity = shared_identity(pool, desired, live);
    ReportBuilder *builder =
        report_builder_new(pool, desired, checked_options(pool, input->options));
    builder->report.identity = identity;
    builder->obstacle = input->neighbours.obstacle;
    builder->context.desired_is_complete = true;
    builder->context.live_objects = input->neighbours.claims;
    if (live) {
        Comparison *comparison = comparison_new(&builder->context, identity, live);
        comparison_run(comparison, with_expectations(comparison, desired,
                                                     value_from_object(pool, desired, NULL)));
        keep_keys_of_waiting_users(comparison, input->neighbours.users);
        report_add_compared(builder, comparison);
        report_add_claims(builder);
    } else {
        report_add_missing(builder, comparison_new(&builder->context, identity, NULL), NULL);
    }
    report_conclude(builder);
    return builder;
}

static ReportBuilder *compare_job(Pool *pool, const void *input)
{
    return compare_objects(pool, input);
}

specdrift_status compare_beside(Report **out, const json_t *desired, const json_t *live,
                                Neighbours neighbours, const specdrift_options *options,
                                specdrift_error *error)
{
    return report_run(out, compare_job,
                      &(CheckInput){NULL, desired, live, options, false, neighbours}, error);
}

specdrift_status specdrift_compare(specdrift_report **out, const json_t *desired,
                                   const json_t *live, const specdrift_options *options,
                                   specdrift_error *error)
{
    return report_publish(out, compare_beside(out, desired, live, (Neighbours){0}, options, error),
                          error);
}
