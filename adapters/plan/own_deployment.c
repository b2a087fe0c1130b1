/* Reports an edit of the operator's own Deployment, which bears on all its resources. */
#include "plan/internal.h"

#include "base/path.h"
#include "derive/installed.h"

typedef struct {
    const Catalog *catalog;
    const json_t *deployment;
} Question;

static json_t *kind_job(Pool *pool, const void *context)
{
    const Question *question = context;
    for (size_t i = 0; i < question->catalog->count; i++) {
        const Operator *operator_ = &question->catalog->operators[i];
        if (operator_->spec && operator_container(pool, operator_->spec, question->deployment))
            return new_text(pool, operator_->kind);
    }
    return json_null();
}

json_t *kind_served_by(const LiveStore *source, const Recorder *recorder, const json_t *object)
{
    if (!same_text(name_of(object).kind, "Deployment"))
        return NULL;
    if (recorder && same_text(name_of(object).name, name_of(recorder->deployment).name))
        return json_incref(dig(json_array_get(recorder->kinds, 0), "kind"));
    json_t *kind = NULL;
    pool_run_json(&kind, kind_job, &(Question){source->cluster.inventory.catalog, object}, NULL);
    return json_is_string(kind) ? kind : NULL;
}

static bool runs_no_pod(const json_t *deployment)
{
    const json_t *replicas = dig(deployment, "spec.replicas");
    return !deployment || (replicas && !json_integer_value(replicas));
}

/* The live one has the server's defaults, which only the library can tell from differences. */
static bool differs_from_live(const json_t *file, const json_t *live)
{
    Report *report;
    if (specdrift_compare(&report, file, live, NULL, NULL) != SPECDRIFT_OK)
        return true;
    bool differs = false;
    EACH_IN (finding, report->objects.items->findings)
        differs |= path_is_within(finding->path, "spec.template.spec");
    specdrift_report_free(report);
    return differs;
}

static bool changes_pods(const json_t *file, const json_t *base, const json_t *live)
{
    if (base)
        return !same_json(dig(file, "spec.template.spec"), dig(base, "spec.template.spec"));
    return !live || differs_from_live(file, live);
}

/* It has no message if the edit does nothing to the operator. */
static Effect effect_of(const json_t *file, const json_t *base, const json_t *live)
{
    const json_t *today = live ? live : base;
    bool was_stopped = today && runs_no_pod(today);
    if (runs_no_pod(file))
        return (Effect){EFFECT_STOPS_OPERATOR, file ? "spec.replicas" : "",
                        was_stopped ? NULL : "no resource is kept up to date any more"};
    if (was_stopped && dig(file, "spec.replicas"))
        return (Effect){EFFECT_CHANGES_OPERATOR, "spec.replicas",
                        "it starts again, and carries out what was edited meanwhile"};
    return (Effect){EFFECT_CHANGES_OPERATOR, "spec.template.spec",
                    !changes_pods(file, base, live) ? NULL
                    : today
                        ? "any object may change; `plan -A --operator-files` shows which"
                        : "the live one was not found; --base shows whether the edit changes it"};
}

void predict_operator_edit(const LiveStore *source, const json_t *kind, const json_t *file,
                           const json_t *base)
{
    Identity name = name_of(file ? file : base);
    json_t *live = live_get(source, name, &(Failure){0});
    Effect effect = effect_of(file, base, live);
    if (effect.message) {
        Report *report = report_with_verdict(name, VERDICT_SKIPPED, "");
        report->operator_of = json_string_value(kind);
        report->edited = pack(&report->pool, "[s]", "the operator");
        *ADD_TO(&report->pool, report->effects) = effect;
        results_put(source->cluster.results, report);
        specdrift_report_free(report);
    }
    json_decref(live);
}
