/* Follows owner references down from a resource, to the workloads that nothing describes. */
#include "check/other_workloads.h"

/* Owner references could form a circle. */
enum { MOST_LEVELS = 8 };

/* Marks the live workloads that the report has already. */
static void mark_compared(const ReportBuilder *builder, bool *is_seen)
{
    Pool *pool = builder->context.pool;
    json_t *compared = new_object(pool);
    for (size_t i = 0; i < builder->count; i++) {
        Identity identity = builder->comparisons[i]->identity;
        if (identity.name && keeps_running_pods(identity.kind))
            put(pool, compared, format_text(pool, "%s/%s", identity.kind, identity.name),
                json_true());
    }
    const json_t *object;
    EACH_ITEM (object, builder->context.live_objects) {
        Identity identity = identity_of(object);
        is_seen[object_index] =
            identity.name && keeps_running_pods(identity.kind) &&
            field_of(compared, format_text(pool, "%s/%s", identity.kind, identity.name));
    }
}

static void add_workload(ReportBuilder *builder, const json_t *workload, const json_t *owner,
                         int level)
{
    Pool *pool = builder->context.pool;
    Comparison *comparison = comparison_new(&builder->context, identity_of(workload), workload);
    Place root = comparison_root(comparison, NULL);
    if (note_if_waived(comparison, &root)) {
        report_add_compared(builder, comparison);
        return;
    }
    Identity through = identity_of(owner);
    report_add_unread(builder, comparison->identity, true,
                      level ? format_text(pool,
                                          "it belongs to the resource through the %s %s, and "
                                          "nothing says what it should be",
                                          through.kind, through.name)
                            : "it belongs to the resource, and nothing says what it should be");
}

static void add_owned_by(ReportBuilder *builder, const json_t *owner, bool *is_seen, int level)
{
    const json_t *object;
    EACH_ITEM (object, level < MOST_LEVELS ? builder->context.live_objects : NULL) {
        Identity identity = identity_of(object);
        if (is_seen[object_index] || !identity.name || !identity.api_version ||
            !is_owned_by(object, owner))
            continue;
        is_seen[object_index] = true;
        if (!keeps_running_pods(identity.kind) && is_custom_group(identity.api_version))
            add_owned_by(builder, object, is_seen, level + 1);
        else if (keeps_running_pods(identity.kind))
            add_workload(builder, object, owner, level);
    }
}

void report_add_other_workloads(ReportBuilder *builder, const json_t *resource)
{
    const CompareContext *context = &builder->context;
    if (!context->options->audits)
        return;
    bool *is_seen = NEW_ARRAY(context->pool, bool, json_array_size(context->live_objects));
    mark_compared(builder, is_seen);
    add_owned_by(builder, resource, is_seen, 0);
}
