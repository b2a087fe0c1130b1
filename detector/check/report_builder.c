/* Builds a report from comparisons, and decides its verdict. */
#include "check/report_builder.h"
#include "compare/autoscalers.h"
#include "compare/data_loss.h"
#include "compare/edited_places.h"
#include "compare/owners.h"
#include "kinds/managers.h"
#include "plan/plan.h"

ReportBuilder *report_builder_new(Pool *pool, const json_t *resource,
                                  const specdrift_options *options)
{
    ReportBuilder *builder = NEW(pool, ReportBuilder);
    json_t *managers = new_array(pool);
    if (options->manager && *options->manager)
        append(pool, managers, new_text(pool, options->manager));
    const json_t *manager;
    EACH_ITEM (manager, options->managers)
        append(pool, managers, json_is_string(manager) ? deep_copy(pool, manager) : NULL);
    *builder = (ReportBuilder){
        .context = {.pool = pool,
                    .options = options,
                    .rules = rules_read(pool, options, resource),
                    .managers = managers,
                    .secrets = new_object(pool)},
        .report = {identity_of(resource),
                   .showing = options->hide_values ? SHOW_NO_VALUES : SHOW_MASKED},
    };
    return builder;
}

/*
 * The waiver covers only what this tool writes there, so the operator's own faults still show. It
 * can name no tool if several have written the place.
 */
static void describe_hand_edit(Comparison *comparison, const Finding *finding,
                               ReportFinding *reported)
{
    Pool *pool = comparison->pool;
    bool has_one_writer = count_editors(comparison, finding->place) <= 1;
    if (finding->manager)
        reported->time = time_of_write(comparison, finding->manager);
    reported->accept_with =
        pack(pool, "{ssssssss*ss}", "kind", comparison->identity.kind, "name",
             comparison->identity.name, "path", reported->path, "manager",
             has_one_writer ? finding->manager : NULL, "reason", "set by hand on purpose");
}

static ReportFinding reported_finding(Comparison *comparison, const Finding *finding)
{
    Pool *pool = comparison->pool;
    ReportFinding reported = {
        finding->type, place_path(pool, finding->place), finding->because,
        (json_t *)finding->expected,
        /* A copy, so that the report shares nothing with the caller's objects. */
        deep_copy(pool, finding->actual), finding->manager, .message = finding->message,
        .is_immutable = finding->is_immutable, .is_destructive = finding->data_loss != NULL,
        .data_loss = finding->data_loss};
    if (comparison->context->options->audits &&
        (is_persons_tool(finding->manager) ||
         is_scaled_without_manager(comparison, finding->place)))
        describe_hand_edit(comparison, finding, &reported);
    return reported;
}

static ReportObject reported_object(Pool *pool, Step *step)
{
    Comparison *comparison = step->comparison;
    ReportObject object = {comparison->identity, step->action, step_restarts_pods(step),
                           .patch = deep_copy(pool, step_patch(step)),
                           .pods_hold_data = comparison->data.is_in_pods};
    for (size_t i = 0; i < comparison->finding_count; i++) {
        ReportFinding finding = reported_finding(comparison, comparison->findings[i]);
        *ADD_TO(pool, object.findings) = finding;
    }
    object.notes = comparison->notes;
    return object;
}

static void add_comparison(ReportBuilder *builder, Comparison *comparison)
{
    *PUSH(builder->context.pool, builder->comparisons, builder->count) = comparison;
    builder->report.needs_updating |= comparison->finding_count > 0;
}

void report_add_compared(ReportBuilder *builder, Comparison *comparison)
{
    mark_data_loss(comparison);
    builder->compared++;
    builder->has_compared_workload |= is_workload_kind(comparison->identity.kind);
    add_comparison(builder, comparison);
}

static void add_whole(ReportBuilder *builder, Comparison *comparison, FindingType type,
                      const Trace *because)
{
    Value nothing = {.because = because};
    Place root = comparison_root(comparison, &nothing);
    root.live = NULL;
    add_finding(comparison, &root, type);
    report_add_compared(builder, comparison);
}

void report_add_missing(ReportBuilder *builder, Comparison *comparison, const Trace *because)
{
    add_whole(builder, comparison, FINDING_MISSING, because);
}

void report_add_left_over(ReportBuilder *builder, const json_t *live, const Trace *because,
                          DataRules data)
{
    if (dig(live, "metadata.deletionTimestamp")) {
        report_add_noted(builder, identity_of(live), NOTE_UNCHECKED, "it is being deleted");
        return;
    }
    Comparison *comparison = comparison_new(&builder->context, identity_of(live), live);
    comparison->data = data;
    bool had_compared_workload = builder->has_compared_workload;
    add_whole(builder, comparison, FINDING_EXTRA, because);
    if (!builder->context.why_dismissed || comparison->finding_count ||
        !is_workload_kind(comparison->identity.kind))
        return;
    /* A run that stopped early lacks the very workload that it should have been compared with. */
    builder->has_compared_workload = had_compared_workload;
    builder->absent_workload =
        format_text(comparison->pool, "its %s %s was not compared, since the fresh run lacks it",
                    comparison->identity.kind, comparison->identity.name);
}

void report_add_unread(ReportBuilder *builder, Identity identity, bool exists, const char *message)
{
    Pool *pool = builder->context.pool;
    report_add_noted(builder, identity, NOTE_UNCHECKED, message);
    if (has_text_item(builder->context.options->unreadable_kinds, identity.kind) &&
        !builder->unreadable)
        builder->unreadable = format_text(pool, "its %s could not be read", identity.kind);
    const char **slot = exists ? &builder->uncompared_workload : &builder->absent_workload;
    if (is_workload_kind(identity.kind) && !*slot)
        *slot = format_text(pool, "its %s %s was not compared: %s", identity.kind, identity.name,
                            message);
}

void report_add_noted(ReportBuilder *builder, Identity identity, NoteType type, const char *message)
{
    Pool *pool = builder->context.pool;
    Comparison *comparison = comparison_new(&builder->context, identity, NULL);
    add_note_to(pool, &comparison->notes, type, "", message);
    builder->not_compared++;
    add_comparison(builder, comparison);
}

void report_note_stopped_operator(ReportBuilder *builder, const json_t *deployment)
{
    if (!deployment)
        return;
    Pool *pool = builder->context.pool;
    Identity stopped = identity_of(deployment);
    const char *message = format_text(
        pool, "the operator is not running: its Deployment %s%s%s has no available pod",
        stopped.namespace ? stopped.namespace : "", stopped.namespace ? "/" : "", stopped.name);
    add_note_to(pool, &builder->report.notes, NOTE_OPERATOR, "", message);
}

void report_clear_objects(ReportBuilder *builder)
{
    builder->report.needs_updating = false;
    *builder = (ReportBuilder){builder->context, builder->report};
}

/*
 * "In sync" is a claim that we looked. Files often hold only some of a resource's workloads, and
 * the report names the others; but one at least must be there, and all that are there must be
 * compared.
 */
static const char *why_not_in_sync(const ReportBuilder *builder)
{
    if (builder->not_compared && !builder->compared)
        return "none of its objects could be compared";
    if (!builder->context.options->audits)
        return NULL;
    if (builder->unreadable || builder->uncompared_workload)
        return builder->unreadable ? builder->unreadable : builder->uncompared_workload;
    return builder->has_compared_workload ? NULL : builder->absent_workload;
}

void report_conclude_early(ReportBuilder *builder, Verdict verdict, const char *reason)
{
    builder->report.verdict = verdict;
    builder->report.reason = reason;
    builder->report.secrets = builder->context.secrets;
    builder->report.lacks_managed_fields = builder->context.lacks_managed_fields;
}

void report_conclude(ReportBuilder *builder)
{
    Pool *pool = builder->context.pool;
    Report *report = &builder->report;
    Step *steps = plan_steps(pool, builder->comparisons, builder->count);
    if (report->needs_updating)
        report->plan = plan_build(pool, steps, builder->count, builder->obstacle);
    for (size_t i = 0; i < builder->count; i++) {
        ReportObject object = reported_object(pool, &steps[i]);
        *ADD_TO(pool, report->objects) = object;
    }
    const char *reason = report->needs_updating ? NULL : why_not_in_sync(builder);
    report_conclude_early(builder,
                          report->needs_updating          ? VERDICT_DRIFTED
                          : !reason                       ? VERDICT_IN_SYNC
                          : reason == builder->unreadable ? VERDICT_ERROR
                                                          : VERDICT_UNCHECKED,
                          reason);
}

typedef struct {
    Report **out;
    ReportJob job;
    const void *context;
} ReportCall;

static void report_job(Pool *pool, void *context)
{
    const ReportCall *call = context;
    if (!(*call->out = report_keep(&call->job(pool, call->context)->report, NULL)))
        pool_out_of_memory(pool);
}

specdrift_status report_run(Report **out, ReportJob job, const void *context,
                            specdrift_error *error)
{
    *out = NULL;
    return pool_run(report_job, &(ReportCall){out, job, context}, error);
}
