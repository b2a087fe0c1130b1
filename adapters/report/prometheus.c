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
    json_t *entry = result_entry(result);
    char *labels = NULL;
    size_t length;
    FILE *out = must(open_memstream(&labels, &length));
    put_label(out, "context", text_at(entry, "context"));
    put_label(out, ",spec", text_at(entry, "spec"));
    /* With no spec, only the API group tells two objects of one kind and name apart. */
    if (!json_at(entry, "spec"))
        put_label(out, ",api_version", text_at(entry, "apiVersion"));
    put_label(out, ",kind", text_at(entry, "kind"));
    put_label(out, ",namespace", text_at(entry, "namespace"));
    put_label(out, ",name", text_at(entry, "name"));
    fclose(out);
    json_decref(entry);
    return labels;
}

static void put_resources(FILE *out, const Results *results)
{
    static const char *const metrics[][2] = {
        {"specdrift_resource_drifted", "1 if the resource's objects differ from what it asks for."},
        {"specdrift_resource_blocked", "1 if the operator refuses the resource."},
        {"specdrift_resource_unhealthy", "1 if one of the resource's objects is not ready."},
    };
    const Result **list = results_list(results);
    char **labels = xcalloc(results->table.count, sizeof *labels);
    for (size_t metric = 0; metric < LENGTH_OF(metrics); metric++) {
        put_heading(out, metrics[metric][0], metrics[metric][1]);
        for (size_t i = 0; list[i]; i++) {
            const Counts *counts = &list[i]->counts;
            const size_t values[] = {counts->drifted, counts->blocked, counts->unhealthy};
            /* A resource that was not compared gets no sample, since 0 would call it clean. */
            if (!counts->in_sync && !counts->drifted && !counts->blocked)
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

/*
 * Read the time of the last success from the existing file, so that a failed run can keep it.
 * Returns 0 if there is none.
 */
static long long earlier_success(const char *path)
{
    struct stat status;
    FILE *file =
        path && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    long long seconds = 0;
    char line[256];
    while (file && fgets(line, sizeof line, file))
        if (has_prefix(line, LAST_SUCCESS " "))
            seconds = strtoll(line + strlen(LAST_SUCCESS), NULL, 10);
    if (file)
        fclose(file);
    return seconds;
}

void write_prometheus(FILE *out, const Results *results, const ReportStyle *style)
{
    Counts counts = results_count(results);
    put_resources(out, results);
    put_heading(out, "specdrift_resources", "The resources, by verdict.");
    const char *const verdicts[] = {"in-sync", "drifted",   "blocked",
                                    "skipped", "unchecked", "error"};
    const size_t by_verdict[] = {
        counts.in_sync, counts.drifted,      counts.blocked,
        counts.skipped, counts.not_compared, counts.errors - json_array_size(results->errors)};
    for (size_t i = 0; i < LENGTH_OF(verdicts); i++)
        fprintf(out, "specdrift_resources{verdict=\"%s\"} %zu\n", verdicts[i], by_verdict[i]);
    put_heading(out, "specdrift_unchecked", "The places that could not be checked.");
    fprintf(out, "specdrift_unchecked %zu\n", counts.unchecked);
    put_heading(out, "specdrift_errors", "What kept the audit from being done in full.");
    fprintf(out, "specdrift_errors %zu\n", counts.errors);
    long long success = counts.errors ? earlier_success(style->output_file) : (long long)time(NULL);
    if (success) {
        put_heading(out, LAST_SUCCESS, "When an audit was last done in full.");
        fprintf(out, LAST_SUCCESS " %lld\n", success);
    }
}
