/* Makes reports outside a library call, and converts them to JSON and back. */
#include "report/copies.h"

const char *text_in(Report *report, const char *text)
{
    return json_string_value(pool_keep(&report->pool, json_of_text(text)));
}

Report *report_with_verdict(Identity resource, Verdict verdict, const char *reason)
{
    Report *report = must(report_keep(&(Report){.verdict = verdict, .showing = SHOW_ALL}, NULL));
    report->identity =
        (Identity){text_in(report, resource.api_version), text_in(report, resource.kind),
                   text_in(report, resource.namespace), text_in(report, resource.name)};
    report->reason = text_in(report, reason);
    return report;
}

typedef struct {
    const Report *report;
    Showing showing;
} Writing;

static json_t *write_job(Pool *pool, const void *context)
{
    const Writing *writing = context;
    return report_to_json(pool, writing->report, writing->showing);
}

json_t *json_of_report(const Report *report, Showing showing)
{
    json_t *json;
    pool_run_json(&json, write_job, &(Writing){report, showing}, NULL);
    return must(json);
}

Report *report_of_json(json_t *json)
{
    Report *report = must(report_keep(&(Report){0}, NULL));
    report_read(&report->pool, report, json);
    json_decref(json);
    return report;
}

Report *report_as_shown(const Report *report, Showing showing)
{
    return report_of_json(json_of_report(report, showing));
}
