/* Builds a report's JSON from comparisons, and decides each action and the verdict. */
#include "check/report.h"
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
        .json = identity_json(pool, identity_of(resource)),
        .notes = new_array(pool),
        .objects = new_array(pool),
    };
    return builder;
}

/*
 * The waiver covers only what this tool writes there, so the operator's own faults still show. It
 * can name no tool if several have written the place.
 */
static void describe_hand_edit(Comparison *comparison, const Finding *finding, json_t *json)
{
    Pool *pool = comparison->pool;
    bool has_one_writer = count_editors(comparison, finding->place) <= 1;
    if (finding->manager)
        put_text(pool, json, "time", time_of_write(comparison, finding->manager));
    put(pool, json, "acceptWith",
        pack(pool, "{sssssOss*ss}", "kind", comparison->identity.kind, "name",
             comparison->identity.name, "path", field_of(json, "path"), "manager",
             has_one_writer ? finding->manager : NULL, "reason", "set by hand on purpose"));
}

static json_t *finding_json(Comparison *comparison, const Finding *finding)
{
    Pool *pool = comparison->pool;
    json_t *json = new_object(pool);
    put_text(pool, json, "type", finding->type);
    put_text(pool, json, "path", place_path(pool, finding->place));
    put(pool, json, "because", finding->because);
    put(pool, json, "expected", finding->expected);
    /* A copy, so that the report shares nothing with the caller's objects. */
    put(pool, json, "actual", deep_copy(pool, finding->actual));
    put_text(pool, json, "manager", finding->manager);
    if (comparison->context->options->audits &&
        (is_persons_tool(finding->manager) ||
         is_scaled_without_manager(comparison, finding->place)))
        describe_hand_edit(comparison, finding, json);
    put_text(pool, json, "message", finding->message);
    put(pool, json, "destructive", finding->data_loss ? json_true() : NULL);
    put_text(pool, json, "dataLoss", finding->data_loss);
    return json;
}

static json_t *entry_json(Pool *pool, Step *step)
{
    Comparison *comparison = step->comparison;
    json_t *entry = identity_json(pool, comparison->identity);
    json_t *findings = new_array(pool);
    for (size_t i = 0; i < comparison->finding_count; i++)
        append(pool, findings, finding_json(comparison, comparison->findings[i]));
    put_text(pool, entry, "action", action_name(step->action));
    put(pool, entry, "restartsPods", json_boolean(step_restarts_pods(step)));
    put(pool, entry, "findings", findings);
    put(pool, entry, "notes", comparison->notes);
    put(pool, entry, "patch", deep_copy(pool, step_patch(step)));
    return entry;
}

static void add_comparison(ReportBuilder *builder, Comparison *comparison)
{
    *PUSH(builder->context.pool, builder->comparisons, builder->count) = comparison;
    builder->needs_updating |= comparison->finding_count > 0;
}

void report_add_compared(ReportBuilder *builder, Comparison *comparison)
{
    mark_data_loss(comparison);
    builder->compared++;
    builder->has_compared_workload |= is_workload_kind(comparison->identity.kind);
    add_comparison(builder, comparison);
}

static void add_whole(ReportBuilder *builder, Comparison *comparison, const char *type,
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
    add_whole(builder, comparison, "missing", because);
}

void report_add_left_over(ReportBuilder *builder, const json_t *live, const Trace *because,
                          DataRules data)
{
    if (dig(live, "metadata.deletionTimestamp")) {
        report_add_noted(builder, identity_of(live), "unchecked", "it is being deleted");
        return;
    }
    Comparison *comparison = comparison_new(&builder->context, identity_of(live), live);
    comparison->data = data;
    bool had_compared_workload = builder->has_compared_workload;
    add_whole(builder, comparison, "extra", because);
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
    report_add_noted(builder, identity, "unchecked", message);
    if (has_text_item(builder->context.options->unreadable_kinds, identity.kind) &&
        !builder->unreadable)
        builder->unreadable = format_text(pool, "its %s could not be read", identity.kind);
    const char **slot = exists ? &builder->uncompared_workload : &builder->absent_workload;
    if (is_workload_kind(identity.kind) && !*slot)
        *slot = format_text(pool, "its %s %s was not compared: %s", identity.kind, identity.name,
                            message);
}

void report_add_noted(ReportBuilder *builder, Identity identity, const char *type,
                      const char *message)
{
    Pool *pool = builder->context.pool;
    Comparison *comparison = comparison_new(&builder->context, identity, NULL);
    append(pool, comparison->notes, new_note(pool, type, "", message));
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
    append(pool, builder->notes, new_note(pool, "operator", "", message));
}

void report_clear_objects(ReportBuilder *builder)
{
    *builder = (ReportBuilder){.context = builder->context,
                               .json = builder->json,
                               .notes = builder->notes,
                               .objects = new_array(builder->context.pool)};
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

static const char *verdict_of_objects(const ReportBuilder *builder, const char **reason)
{
    if (builder->needs_updating)
        return "drifted";
    if (!(*reason = why_not_in_sync(builder)))
        return "in-sync";
    return *reason == builder->unreadable ? "error" : "unchecked";
}

void report_conclude(ReportBuilder *builder, const char *verdict, const char *reason)
{
    Pool *pool = builder->context.pool;
    if (!verdict)
        verdict = verdict_of_objects(builder, &reason);
    put_text(pool, builder->json, "verdict", verdict);
    put_text(pool, builder->json, "reason", reason);
    put(pool, builder->json, "needsUpdating", json_boolean(builder->needs_updating));
    put(pool, builder->json, "notes", builder->notes);
    put(pool, builder->json, "objects", builder->objects);
    Step *steps = plan_steps(pool, builder->comparisons, builder->count);
    if (builder->needs_updating)
        put(pool, builder->json, "plan", plan_build(pool, steps, builder->count));
    for (size_t i = 0; i < builder->count; i++)
        append(pool, builder->objects, entry_json(pool, &steps[i]));
}
