/* Builds a report's JSON from comparisons, and decides each action and the verdict. */
#include "check/report.h"
#include "compare/data_loss.h"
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

static json_t *finding_json(Pool *pool, const Finding *finding)
{
    json_t *json = new_object(pool);
    put_text(pool, json, "type", finding->type);
    put_text(pool, json, "path", place_path(pool, finding->place));
    put(pool, json, "because", finding->because);
    put(pool, json, "expected", finding->expected);
    /* A copy, so that the report shares nothing with the caller's objects. */
    put(pool, json, "actual", deep_copy(pool, finding->actual));
    put_text(pool, json, "manager", finding->manager);
    put_text(pool, json, "message", finding->message);
    put(pool, json, "destructive", finding->data_loss ? json_true() : NULL);
    put_text(pool, json, "dataLoss", finding->data_loss);
    return json;
}

static json_t *entry_json(Pool *pool, Step *step)
{
    const Comparison *comparison = step->comparison;
    json_t *entry = identity_json(pool, comparison->identity);
    json_t *findings = new_array(pool);
    for (size_t i = 0; i < comparison->finding_count; i++)
        append(pool, findings, finding_json(pool, comparison->findings[i]));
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
    add_whole(builder, comparison, "extra", because);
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

void report_clear_objects(ReportBuilder *builder)
{
    *builder = (ReportBuilder){.context = builder->context,
                               .json = builder->json,
                               .notes = builder->notes,
                               .objects = new_array(builder->context.pool)};
}

void report_conclude(ReportBuilder *builder, const char *verdict, const char *reason)
{
    Pool *pool = builder->context.pool;
    if (!verdict && builder->not_compared && !builder->compared) {
        verdict = "unchecked";
        reason = "none of its objects could be compared";
    }
    put_text(pool, builder->json, "verdict",
             verdict                   ? verdict
             : builder->needs_updating ? "drifted"
                                       : "in-sync");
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
