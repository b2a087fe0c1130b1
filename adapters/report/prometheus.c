/* Writes Prometheus metrics, for node_exporter's textfile collector or a Pushgateway. */
#include "report/formats.h"
#include "support/terminal.h"

#include <sys/stat.h>
#include <time.h>

#define LAST_SUCCESS "specdrift_last_success_timestamp_seconds"

static void put_heading(FILE *out, const char *name, const char *help)
{
    fprintf(out, "# HELP %s %s\n# TYPE %s gauge\n", name, help, name);
}

static void put_label(FILE *out, const char *opening, const char *value)
{
    fprintf(out, "%s=\"", opening);
    while (*value) {
        unsigned code_point;
        size_t length = control_length(value, &code_point);
        if (*value == '\n')
            fputs("\\n", out);
        else if (length)
            fprintf(out, "\\\\u%04x", code_point);
        else
            fprintf(out, "%s%c", *value == '"' || *value == '\\' ? "\\" : "", *value);
        value += length ? length : 1;
    }
    fputc('"', out);
}

/* The labels are formatted once for each resource, and reused for each of its metrics. */
static char *labels_of(const Result *result)
{
    Report *report = result_report(result);
    char *labels = NULL;
    size_t length;
    FILE *out = must(open_memstream(&labels, &length));
    put_label(out, "context", report->context);
    put_label(out, ",spec", report->spec);
    /* With no spec, only the API group tells two objects of one kind and name apart. */
    if (!*report->spec)
        put_label(out, ",api_version", report->identity.api_version);
    put_label(out, ",kind", report->identity.kind);
    put_label(out, ",namespace", report->identity.namespace);
    /*
     * Prometheus drops an empty label, and may then put the namespace of the scraped pod in its
     * place. This label lets an alert tell that from the resource's own.
     */
    if (!*report->identity.namespace)
        put_label(out, ",no_namespace", "true");
    put_label(out, ",name", report->identity.name);
    fclose(out);
    specdrift_report_free(report);
    return labels;
}

static void put_resources(FILE *out, const Results *results)
{
    enum { UNCHECKED = 3 };
    static const char *const metrics[][2] = {
        {"specdrift_resource_drifted", "1 if the resource's objects differ from what it asks for."},
        {"specdrift_resource_blocked", "1 if the operator refuses the resource."},
        {"specdrift_resource_unhealthy", "1 if one of the resource's objects is not ready."},
        [UNCHECKED] = {"specdrift_resource_unchecked", "1 if the resource could not be compared."},
    };
    const Result **list = results_list(results);
    char **labels = xcalloc(results->table.count, sizeof *labels);
    for (size_t metric = 0; metric < COUNT_OF(metrics); metric++) {
        put_heading(out, metrics[metric][0], metrics[metric][1]);
        for (size_t i = 0; list[i]; i++) {
            const Counts *counts = &list[i]->counts;
            const size_t values[] = {counts->drifted, counts->blocked, counts->unhealthy,
                                     counts->not_compared};
            /* A resource that was not compared gets no 0, since that would call it clean. */
            bool is_known = counts->in_sync || counts->drifted || counts->blocked;
            if (!is_known && !(metric == UNCHECKED && counts->not_compared))
                continue;
            labels[i] = labels[i] ? labels[i] : labels_of(list[i]);
            fprintf(out, "%s{%s} %zu\n", metrics[metric][0], labels[i], values[metric]);
        }
    }
    for (size_t i = 0; list[i]; i++)
        free(labels[i]);
    free(labels);
    free(list);
}

/* One of the clusters of a run that has several, or else the whole run. */
typedef struct {
    char *labels; /* With their braces; "" for the whole run. */
    size_t errors;
} Part;

/* An error that names none of the contexts, such as an interruption, counts for each. */
static bool concerns(const char *error, const char *context, const json_t *contexts)
{
    bool names_any = false, names_this = false;
    const json_t *each;
    EACH_ITEM (each, contexts) {
        char *prefix = context_prefix(json_string_value(each));
        names_any |= starts_with(error, prefix);
        names_this |= starts_with(error, prefix) && same_text(json_string_value(each), context);
        free(prefix);
    }
    return names_this || !names_any;
}

static Part part_for(const Results *results, const char *context)
{
    Part part = {0};
    size_t i;
    FILE *labels = must(open_memstream(&part.labels, &i));
    put_label(labels, "{context", context);
    fputc('}', labels);
    fclose(labels);
    const json_t *error;
    json_array_foreach (results->errors, i, error)
        part.errors += concerns(json_string_value(error), context, results->contexts);
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++) {
        Report *report = (*result)->counts.errors ? result_report(*result) : NULL;
        part.errors += report && same_text(report->context, context);
        specdrift_report_free(report);
    }
    free(list);
    return part;
}

/*
 * Read the time of the last success from the existing file, so that a failed run can keep it.
 * Returns 0 if there is none.
 */
static long long earlier_success(const char *path, const Part *part)
{
    struct stat status;
    FILE *file =
        path && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    long long seconds = 0;
    char *start = xprintf(LAST_SUCCESS "%s ", part->labels);
    char line[1024];
    while (file && fgets(line, sizeof line, file))
        if (starts_with(line, start))
            seconds = strtoll(line + strlen(start), NULL, 10);
    if (file)
        fclose(file);
    free(start);
    return seconds;
}

static void put_parts(FILE *out, const Part *parts, size_t count, const ReportStyle *style)
{
    put_heading(out, "specdrift_errors", "What kept the audit from being done in full.");
    for (size_t i = 0; i < count; i++)
        fprintf(out, "specdrift_errors%s %zu\n", parts[i].labels, parts[i].errors);
    bool has_heading = false;
    for (size_t i = 0; i < count; i++) {
        long long success = !parts[i].errors      ? (long long)time(NULL)
                            : style->last_success ? (long long)style->last_success
                                                  : earlier_success(style->output_file, &parts[i]);
        if (success && !has_heading)
            put_heading(out, LAST_SUCCESS, "When an audit was last done in full.");
        if (success)
            fprintf(out, LAST_SUCCESS "%s %lld\n", parts[i].labels, success);
        has_heading |= success != 0;
    }
}

static void put_completeness(FILE *out, const Results *results, const ReportStyle *style)
{
    size_t count = json_array_size(results->contexts);
    if (count < 2) {
        put_parts(out, &(Part){"", results_count(results).errors}, 1, style);
        return;
    }
    Part *parts = xcalloc(count, sizeof *parts);
    for (size_t i = 0; i < count; i++)
        parts[i] = part_for(results, json_string_value(json_array_get(results->contexts, i)));
    put_parts(out, parts, count, style);
    for (size_t i = 0; i < count; i++)
        free(parts[i].labels);
    free(parts);
}

void write_prometheus(FILE *out, const Results *results, const ReportStyle *style)
{
    Counts counts = results_count(results);
    put_resources(out, results);
    put_heading(out, "specdrift_resources", "The resources, by verdict.");
    const size_t by_verdict[] = {
        counts.in_sync, counts.drifted,      counts.blocked,
        counts.skipped, counts.not_compared, counts.errors - json_array_size(results->errors)};
    for (size_t i = 0; i < COUNT_OF(by_verdict); i++)
        fprintf(out, "specdrift_resources{verdict=\"%s\"} %zu\n",
                verdict_words[VERDICT_IN_SYNC + i], by_verdict[i]);
    put_heading(out, "specdrift_unchecked", "The places that could not be checked.");
    fprintf(out, "specdrift_unchecked %zu\n", counts.unchecked);
    put_completeness(out, results, style);
}
