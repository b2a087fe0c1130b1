/* A desired object against the live one, with no spec. */
#include "check/check.h"
#include "check/expectations.h"

static const char *either(const char *a, const char *b)
{
    return a ? a : b;
}

/* A typed object often has no kind, so each side may lend the other what it lacks. */
static Identity shared_identity(Pool *pool, const json_t *desired, const json_t *live)
{
    if (!json_is_object(desired) || (live && !json_is_object(live)))
        pool_fail(pool, "the desired and the live object must be maps");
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

Draft *compare_objects(Pool *pool, const Subject *subject)
{
    const json_t *desired = subject->resource;
    const json_t *live = json_is_null(subject->objects) ? NULL : subject->objects;
    Identity identity = shared_identity(pool, desired, live);
    Draft *draft = draft_new(pool, desired, checked_options(pool, subject->options));
    draft->json = identity_json(pool, identity);
    draft->judge.desired_is_complete = true;
    if (live) {
        Comparison *comparison = comparison_new(&draft->judge, identity, live);
        comparison_run(comparison, with_expectations(comparison, desired,
                                                     value_from_object(pool, desired, NULL)));
        draft_add_compared(draft, comparison, false);
    } else {
        draft_add_missing(draft, identity, NULL);
    }
    draft_conclude(draft, NULL, NULL);
    return draft;
}

static Draft *compare_job(Pool *pool, const void *subject)
{
    return compare_objects(pool, subject);
}

specdrift_status specdrift_compare(specdrift_report **out, const json_t *desired,
                                   const json_t *live, const specdrift_options *options,
                                   specdrift_error *error)
{
    return report_run(out, compare_job, &(Subject){NULL, desired, live, options}, error);
}
