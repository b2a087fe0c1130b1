/* Finds the parts of a report, keeps it beyond its call, and implements its public accessors. */
#include "report/report.h"

const char *const verdict_words[] = {"",        "in-sync",   "drifted", "blocked",
                                     "skipped", "unchecked", "error",   NULL};
const char *const finding_words[] = {"missing", "changed", "extra", NULL};
const char *const note_words[] = {"unchecked", "foreign",    "trusted",  "waived", "admitted",
                                  "ignored",   "unverified", "operator", NULL};
const char *const action_words[] = {"none",   "patch",  "manual", "recreate",
                                    "create", "delete", NULL};
const char *const outcome_words[] = {"",        "planned",  "withheld", "accepted", "applied",
                                     "refused", "reverted", "unknown",  NULL};
const char *const effect_words[] = {"invalid",        "moves-to-empty-claim", "loses-field",
                                    "changes-host",   "deletes-claim",        "conflict",
                                    "stops-operator", "changes-operator",     NULL};

/* ---- Parts ---- */

void add_note_to(Pool *pool, Notes *notes, NoteType type, const char *path, const char *message)
{
    *ADD_TO(pool, *notes) = (Note){type, path, message};
}

bool was_compared(const Report *report)
{
    return report->verdict == VERDICT_IN_SYNC || report->verdict == VERDICT_DRIFTED;
}

bool has_patch(const ReportObject *object)
{
    return object && (object->patch || object->is_patch_hidden);
}

bool is_same_object(Identity a, Identity b)
{
    bool names_both_namespaces = a.namespace && *a.namespace && b.namespace && *b.namespace;
    return same_text(a.name, b.name) && same_text(a.kind, b.kind) &&
           same_text(a.api_version, b.api_version) &&
           (!names_both_namespaces || same_text(a.namespace, b.namespace));
}

ReportObject *report_object(const Report *report, Identity identity)
{
    for (size_t i = 0; report && i < report->objects.count; i++)
        if (is_same_object(report->objects.items[i].identity, identity))
            return &report->objects.items[i];
    return NULL;
}

const ReportStep *step_for(const Report *report, Identity identity)
{
    const ReportObject *object = report_object(report, identity);
    for (size_t i = 0; object && i < report->plan.count; i++)
        if (&report->objects.items[report->plan.items[i].object] == object)
            return &report->plan.items[i];
    return NULL;
}

/* ---- Keeping ---- */

typedef struct {
    Report *kept;
    const Report *original;
} Keeping;

static void keep_job(Pool *pool, void *context)
{
    const Keeping *keeping = context;
    report_copy(pool, keeping->kept, keeping->original);
}

Report *report_keep(const Report *report, specdrift_error *error)
{
    Report *kept = heap_alloc(sizeof *kept);
    if (!kept) {
        no_memory(error);
        return NULL;
    }
    *kept = (Report){.showing = report->showing,
                     .secrets = json_incref(report->secrets),
                     .lacks_managed_fields = report->lacks_managed_fields,
                     .holders = 1};
    if (pool_try(&kept->pool, keep_job, &(Keeping){kept, report}, error) == SPECDRIFT_OK)
        return kept;
    specdrift_report_free(kept);
    return NULL;
}

Report *report_hold(Report *report)
{
    if (report)
        report->holders++;
    return report;
}

void specdrift_report_free(specdrift_report *report)
{
    if (!report || --report->holders)
        return;
    json_decref(report->json);
    json_decref(report->secrets);
    pool_release(&report->pool);
    heap_free(report);
}

/* ---- The public functions ---- */

static json_t *whole_job(Pool *pool, const void *report)
{
    return report_to_json(pool, report, SHOW_ALL);
}

specdrift_status report_publish(Report **report, specdrift_status status, specdrift_error *error)
{
    if (status == SPECDRIFT_OK)
        status = pool_run_json(&(*report)->json, whole_job, *report, error);
    if (status != SPECDRIFT_OK) {
        specdrift_report_free(*report);
        *report = NULL;
    }
    return status;
}

bool specdrift_report_needs_updating(const specdrift_report *report)
{
    return report->needs_updating;
}

const json_t *specdrift_report_json(const specdrift_report *report)
{
    return report->json;
}

bool specdrift_report_lacks_managed_fields(const specdrift_report *report)
{
    return report->lacks_managed_fields;
}

/* The caller may change the result, so it must share no value with the report. */
static json_t *masked_job(Pool *pool, const void *context)
{
    const Report *report = context;
    return deep_copy(pool, report_to_json(pool, report, report->showing));
}

specdrift_status specdrift_report_masked(json_t **out, const specdrift_report *report,
                                         specdrift_error *error)
{
    return pool_run_json(out, masked_job, report, error);
}
