/* Writes a List of the policy working group's reports (wgpolicyk8s.io), one for each namespace. */
#include "report/formats.h"
#include "support/terminal.h"

#include <time.h>

static json_t *new_report(const char *namespace)
{
    return json_pack("{ss ss s{ss so* s{ss}} s{si si si si si} s[]}", "apiVersion",
                     "wgpolicyk8s.io/v1alpha2", "kind",
                     *namespace ? "PolicyReport" : "ClusterPolicyReport", "metadata", "name",
                     "specdrift", "namespace", *namespace ? json_string(namespace) : NULL, "labels",
                     "app.kubernetes.io/managed-by", "specdrift", "summary", "pass", 0, "fail", 0,
                     "warn", 0, "error", 0, "skip", 0, "results");
}

static json_t *reference_to(const json_t *entry)
{
    const char *namespace = text_at(entry, "namespace");
    return json_pack("{ss ss ss* ss}", "apiVersion", text_at(entry, "apiVersion"), "kind",
                     text_at(entry, "kind"), "namespace", *namespace ? namespace : NULL, "name",
                     text_at(entry, "name"));
}

/* Returns the result, which the report owns. An error of the whole run has no entry. */
static json_t *add_result(json_t *report, const json_t *entry, const char *outcome,
                          const char *rule, const char *message)
{
    json_t *count = json_object_get(json_at(report, "summary"), outcome);
    json_integer_set(count, json_integer_value(count) + 1);
    const char *policy = text_at(entry, json_at(entry, "spec") ? "spec" : "kind");
    json_t *result = json_pack(
        "{ss ss ss ss ss sb so so* s{sI si}}", "source", "specdrift", "category", "Drift", "policy",
        entry ? policy : "audit", "rule", rule, "result", outcome, "scored", true, "message",
        json_of_text(message), "resources", entry ? json_pack("[o]", reference_to(entry)) : NULL,
        "timestamp", "seconds", (json_int_t)time(NULL), "nanos", 0);
    json_array_append_new(json_at(report, "results"), result);
    return result;
}

static void add_findings(json_t *report, const json_t *entry)
{
    size_t i, j;
    const json_t *object, *finding;
    json_array_foreach (json_at(entry, "objects"), i, object)
        json_array_foreach (json_at(object, "findings"), j, finding) {
            char *message = finding_sentence(object, finding);
            json_t *result = add_result(report, entry, "fail", text_at(finding, "type"), message);
            json_object_set_new(
                result, "properties",
                json_pack("{so ss ss}", "object",
                          json_sprintf("%s/%s", text_at(object, "kind"), text_at(object, "name")),
                          "path", text_at(finding, "path"), "action", text_at(object, "action")));
            free(message);
        }
}

static void add_resource(json_t *report, const json_t *entry, const Counts *counts)
{
    const char *verdict = text_at(entry, "verdict");
    const char *outcome = counts->in_sync   ? "pass"
                          : counts->blocked ? "fail"
                          : counts->errors  ? "error"
                                            : "skip";
    Buffer message = {0};
    buffer_add_text(&message, json_at(entry, "reason") ? text_at(entry, "reason") : verdict);
    if (counts->in_sync && counts->unchecked)
        buffer_printf(&message, "; %zu place%s unchecked", counts->unchecked,
                      plural_s(counts->unchecked));
    if (counts->drifted)
        add_findings(report, entry);
    else
        add_result(report, entry, outcome, verdict, message.bytes);
    buffer_free(&message);
}

/* What could not be read may be in any namespace, so no report may look complete. */
static void add_errors(json_t *reports, const json_t *errors)
{
    if (json_array_size(errors) && !json_array_size(reports))
        json_array_append_new(reports, new_report(""));
    size_t i, j;
    json_t *report;
    const json_t *error;
    json_array_foreach (reports, i, report)
        json_array_foreach (errors, j, error)
            add_result(report, NULL, "error", "error", json_string_value(error));
}

void write_policy_reports(FILE *out, const Results *results, const ReportStyle *style)
{
    (void)style;
    json_t *by_namespace = json_object(), *items = json_array();
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++) {
        json_t *entry = result_entry(*result);
        const char *namespace = text_at(entry, "namespace");
        if (!json_object_get(by_namespace, namespace)) {
            json_object_set_new(by_namespace, namespace, new_report(namespace));
            json_array_append(items, json_object_get(by_namespace, namespace));
        }
        add_resource(json_object_get(by_namespace, namespace), entry, &(*result)->counts);
        json_decref(entry);
    }
    add_errors(items, results->errors);
    json_t *whole = json_pack("{ss ss so}", "apiVersion", "v1", "kind", "List", "items", items);
    put_json(out, whole, JSON_INDENT(2));
    json_decref(whole);
    json_decref(by_namespace);
    free(list);
}
