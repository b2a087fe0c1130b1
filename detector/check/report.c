/* Implements the public report type: its accessors and its masked form. */
#include "check/report.h"

#include "check/masked_report.h"

struct specdrift_report {
    json_t *json;
    json_t *secrets;
    bool lacks_managed_fields;
    bool hides_values;
};

typedef struct {
    specdrift_report **out;
    ReportJob job;
    const void *context;
} ReportCall;

static void report_job(Pool *pool, void *context)
{
    const ReportCall *call = context;
    const ReportBuilder *builder = call->job(pool, call->context);
    specdrift_report *report = heap_alloc(sizeof *report);
    if (!report)
        pool_out_of_memory(pool);
    *report = (specdrift_report){json_incref(builder->json), json_incref(builder->context.secrets),
                                 builder->context.lacks_managed_fields,
                                 builder->context.options->hide_values};
    *call->out = report;
}

specdrift_status report_run(specdrift_report **out, ReportJob job, const void *context,
                            specdrift_error *error)
{
    *out = NULL;
    return pool_run(report_job, &(ReportCall){out, job, context}, error);
}

bool specdrift_report_needs_updating(const specdrift_report *report)
{
    return json_is_true(json_object_get(report->json, "needsUpdating"));
}

const json_t *specdrift_report_json(const specdrift_report *report)
{
    return report->json;
}

bool specdrift_report_lacks_managed_fields(const specdrift_report *report)
{
    return report->lacks_managed_fields;
}

void specdrift_report_free(specdrift_report *report)
{
    if (report) {
        json_decref(report->json);
        json_decref(report->secrets);
    }
    heap_free(report);
}

static json_t *mask_job(Pool *pool, const void *context)
{
    const specdrift_report *report = context;
    return report->hides_values ? report_without_values(pool, report->json)
                                : report_without_secrets(pool, report->json, report->secrets);
}

specdrift_status specdrift_report_masked(json_t **out, const specdrift_report *report,
                                         specdrift_error *error)
{
    return pool_run_json(out, mask_job, report, error);
}
