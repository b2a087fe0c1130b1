/* Builds a report's JSON from comparisons, and decides each action and the verdict. */
#include "check/report.h"
#include "compare/patch.h"
#include "compare/safety.h"
#include "plan/plan.h"

ReportBuilder *report_builder_new(Pool *pool, const json_t *resource,
                                  const specdrift_options *options)
{
    ReportBuilder *builder = NEW(pool, ReportBuilder);
    json_t *managers = new_array(pool);
    if (options->manager && *options->manager)
        append(pool, managers, new_text(pool, options->manager));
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
    put(pool, json, "destructive", finding->destructive ? json_true() : NULL);
    return json;
}

static void add_entry(ReportBuilder *builder, Comparison *comparison, const char *action,
                      bool restarts)
{
    Pool *pool = builder->context.pool;
    json_t *entry = identity_json(pool, comparison->identity);
    json_t *findings = new_array(pool);
    for (size_t i = 0; i < comparison->finding_count; i++)
        append(pool, findings, finding_json(pool, comparison->findings[i]));
    put_text(pool, entry, "action", comparison->finding_count ? action : "none");
    put(pool, entry, "restartsPods", json_boolean(restarts));
    put(pool, entry, "findings", findings);
    put(pool, entry, "notes", comparison->notes);
    put(pool, entry, "patch", deep_copy(pool, patch_build(comparison)));
    size_t count = json_array_size(builder->objects);
    *PUSH(pool, builder->comparisons, count) = comparison;
    append(pool, builder->objects, entry);
    builder->needs_updating |= comparison->finding_count > 0;
}

void report_add_compared(ReportBuilder *builder, Comparison *comparison, bool restart_loses_data)
{
    static const char *const actions[] = {
        [REMEDY_PATCH] = "patch", [REMEDY_MANUAL] = "manual", [REMEDY_RECREATE] = "recreate"};
    Remedy remedy = REMEDY_PATCH;
    bool restarts = false;
    for (size_t i = 0; i < comparison->finding_count; i++) {
        Finding *finding = comparison->findings[i];
        bool restarting = restarts_pods(comparison, finding);
        remedy = finding->remedy > remedy ? finding->remedy : remedy;
        restarts |= restarting && finding->remedy == REMEDY_PATCH;
        finding->destructive |=
            restart_loses_data && (restarting || finding->remedy == REMEDY_RECREATE);
    }
    builder->compared++;
    add_entry(builder, comparison, actions[remedy], restarts);
}

static void add_whole(ReportBuilder *builder, Comparison *comparison, const char *type,
                      const Trace *because)
{
    Value nothing = {.because = because};
    Place root = comparison_root(comparison, &nothing);
    root.live = NULL;
    Finding *finding = add_finding(comparison, &root, type);
    if (finding && comparison->live)
        finding->destructive = same_text(comparison->identity.kind, "PersistentVolumeClaim");
    builder->compared++;
    add_entry(builder, comparison, comparison->live ? "delete" : "create", false);
}

void report_add_missing(ReportBuilder *builder, Comparison *comparison, const Trace *because)
{
    add_whole(builder, comparison, "missing", because);
}

void report_add_left_over(ReportBuilder *builder, const json_t *live, const Trace *because)
{
    if (dig(live, "metadata.deletionTimestamp"))
        report_add_noted(builder, identity_of(live), "unchecked", "it is being deleted");
    else
        add_whole(builder, comparison_new(&builder->context, identity_of(live), live), "extra",
                  because);
}

void report_add_noted(ReportBuilder *builder, Identity identity, const char *type,
                      const char *message)
{
    Pool *pool = builder->context.pool;
    Comparison *comparison = comparison_new(&builder->context, identity, NULL);
    append(pool, comparison->notes, new_note(pool, type, "", message));
    builder->not_compared++;
    add_entry(builder, comparison, "none", false);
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
    if (builder->needs_updating)
        put(pool, builder->json, "plan",
            plan_build(pool, builder->comparisons, json_array_size(builder->objects)));
}
