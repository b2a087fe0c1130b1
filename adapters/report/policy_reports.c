/* Writes a List of the policy working group's reports (wgpolicyk8s.io), by namespace. */
#include "report/formats.h"
#include "support/terminal.h"

#include <time.h>

/*
 * etcd refuses an object of more than 1.5 MiB. A report's results stay well below that, which
 * leaves room for what the server adds. No single result can reach the limit, as its texts are cut.
 */
enum { MOST_BYTES_OF_RESULTS = 1024 * 1024, LONGEST_TEXT = 32 * 1024 };

/* The first part has no number, so a namespace's report keeps its name when it grows or shrinks. */
static json_t *name_of_part(size_t index)
{
    return index ? json_sprintf("specdrift-%zu", index + 1) : json_string("specdrift");
}

static json_t *new_policy_report(const char *namespace, size_t index)
{
    return json_pack("{ss ss s{so so* s{ss}} s{si si si si si} s[]}", "apiVersion",
                     "wgpolicyk8s.io/v1alpha2", "kind",
                     *namespace ? "PolicyReport" : "ClusterPolicyReport", "metadata", "name",
                     name_of_part(index), "namespace", *namespace ? json_string(namespace) : NULL,
                     "labels", "app.kubernetes.io/managed-by", "specdrift", "summary", "pass", 0,
                     "fail", 0, "warn", 0, "error", 0, "skip", 0, "results");
}

static json_t *reference_to(const Report *report)
{
    const char *namespace = report->identity.namespace;
    return json_pack("{ss ss ss* ss}", "apiVersion", report->identity.api_version, "kind",
                     report->identity.kind, "namespace", *namespace ? namespace : NULL, "name",
                     report->identity.name);
}

static json_t *cut_to_fit(const char *text)
{
    size_t length = strlen(text);
    if (length <= LONGEST_TEXT)
        return json_of_text(text);
    for (length = LONGEST_TEXT; length && ((unsigned char)text[length] & 0xC0) == 0x80;)
        length--;
    char *start = xprintf("%.*s...", (int)length, text);
    json_t *cut = json_of_text(start);
    free(start);
    return cut;
}

/* Returns the result, which `list` owns. An error of the whole run has no report. */
static json_t *add_result(json_t *list, const Report *report, const char *outcome, const char *rule,
                          const char *message)
{
    const char *policy = !report ? "audit" : *report->spec ? report->spec : report->identity.kind;
    json_t *result = json_pack("{ss ss ss ss ss sb so so* s{sI si}}", "source", "specdrift",
                               "category", "Drift", "policy", policy, "rule", rule, "result",
                               outcome, "scored", true, "message", cut_to_fit(message), "resources",
                               report ? json_pack("[o]", reference_to(report)) : NULL, "timestamp",
                               "seconds", (json_int_t)time(NULL), "nanos", 0);
    json_array_append_new(list, result);
    return result;
}

static void add_findings(json_t *list, const Report *report)
{
    EACH_IN (object, report->objects)
        EACH_IN (finding, object->findings) {
            char *message = finding_sentence(object, finding);
            json_t *result =
                add_result(list, report, "fail", finding_words[finding->type], message);
            json_object_set_new(
                result, "properties",
                json_pack("{so so ss}", "object",
                          json_sprintf("%s/%s", object->identity.kind, object->identity.name),
                          "path", cut_to_fit(finding->path), "action",
                          action_words[object->action]));
            free(message);
        }
}

static void add_resource(json_t *list, const Report *report, const Counts *counts)
{
    const char *verdict = verdict_words[report->verdict];
    const char *outcome = counts->in_sync   ? "pass"
                          : counts->blocked ? "fail"
                          : counts->errors  ? "error"
                                            : "skip";
    Buffer message = {0};
    buffer_add_text(&message, *report->reason ? report->reason : verdict);
    if (counts->in_sync && counts->unchecked)
        buffer_printf(&message, "; %zu place%s unchecked", counts->unchecked,
                      plural_s(counts->unchecked));
    if (counts->drifted)
        add_findings(list, report);
    else
        add_result(list, report, outcome, verdict, message.bytes);
    buffer_free(&message);
}

/* The server writes <, > and & as escapes of six bytes, and likewise U+2028 and U+2029. */
static size_t stored_size(const json_t *result)
{
    char *text = must(json_dumps(result, JSON_COMPACT));
    size_t size = strlen(",");
    for (const char *at = text; *at; at++)
        size += strchr("<>&\xE2", *at) ? strlen("\\u0000") : 1;
    free(text);
    return size;
}

/* Gives a new array of arrays, each with as many of the results as fit into one report. */
static json_t *split_by_size(const json_t *list)
{
    json_t *parts = json_array(), *part = NULL, *result;
    size_t size = 0;
    EACH_ITEM (result, list) {
        size_t own_size = stored_size(result);
        if (!part || size + own_size > MOST_BYTES_OF_RESULTS) {
            part = json_array();
            json_array_append_new(parts, part);
            size = 0;
        }
        json_array_append(part, result);
        size += own_size;
    }
    return parts;
}

static json_t *policy_report_of(const char *namespace, size_t index, json_t *part)
{
    json_t *report = new_policy_report(namespace, index);
    const json_t *result;
    EACH_ITEM (result, part) {
        json_t *count = json_object_get(dig(report, "summary"), text_at(result, "result"));
        json_integer_set(count, json_integer_value(count) + 1);
    }
    json_object_set(report, "results", part);
    return report;
}

/*
 * What could not be read may be in any namespace, so no report may look complete. The errors end
 * each namespace's results, and a part that has none of them says where they are.
 */
static void add_reports(json_t *reports, const char *namespace, json_t *list, const json_t *errors)
{
    size_t i;
    const json_t *error;
    json_array_foreach (errors, i, error)
        add_result(list, NULL, "error", "error", json_string_value(error));
    json_t *parts = split_by_size(list), *part;
    json_array_foreach (parts, i, part) {
        const json_t *last = json_array_get(part, json_array_size(part) - 1);
        if (json_array_size(errors) && dig(last, "resources"))
            add_result(part, NULL, "error", "error",
                       "the audit is incomplete; the last part of this report has the errors");
        json_array_append_new(reports, policy_report_of(namespace, i, part));
    }
    json_decref(parts);
}

/* Gives a new map from each namespace to the array of its results. */
static json_t *results_by_namespace(const Results *results)
{
    json_t *by_namespace = json_object();
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++) {
        Report *report = result_report(*result);
        const char *namespace = report->identity.namespace;
        if (!json_object_get(by_namespace, namespace))
            json_object_set_new(by_namespace, namespace, json_array());
        add_resource(json_object_get(by_namespace, namespace), report, &(*result)->counts);
        specdrift_report_free(report);
    }
    free(list);
    return by_namespace;
}

void write_policy_reports(FILE *out, const Results *results, const ReportStyle *style)
{
    (void)style;
    json_t *by_namespace = results_by_namespace(results), *items = json_array(), *list;
    if (json_array_size(results->errors) && !json_object_size(by_namespace))
        json_object_set_new(by_namespace, "", json_array());
    const char *namespace;
    json_object_foreach (by_namespace, namespace, list)
        add_reports(items, namespace, list, results->errors);
    json_t *whole = json_pack("{ss ss so}", "apiVersion", "v1", "kind", "List", "items", items);
    put_json(out, whole, JSON_INDENT(2));
    json_decref(whole);
    json_decref(by_namespace);
}
