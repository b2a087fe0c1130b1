/* Writes the text report: the resources that need attention, CRD warnings, and a summary. */
#include "report/formats.h"
#include "support/terminal.h"

static void add_count(Buffer *line, size_t count, const char *what)
{
    if (count)
        buffer_printf(line, "%s%zu %s", line->length ? ", " : "", count, what);
}

static void put_summary(FILE *out, const Results *results, const ReportStyle *style)
{
    Counts counts = results_count(results);
    Buffer line = {0};
    if (counts.resources == 0) {
        put_line(out, "Nothing was checked%s%s.", results->empty_reason ? ": " : "",
                 results->empty_reason ? results->empty_reason : "");
        return;
    }
    add_count(&line, counts.in_sync, "in sync");
    add_count(&line, counts.drifted, "drifted");
    add_count(&line, counts.blocked, "blocked");
    add_count(&line, counts.skipped, "skipped");
    add_count(&line, counts.not_compared, "not compared");
    add_count(&line, counts.errors, counts.errors == 1 ? "error" : "errors");
    if (counts.unchecked)
        buffer_printf(&line, "; %zu place%s unchecked", counts.unchecked,
                      plural_s(counts.unchecked));
    else if (!counts.without_managed_fields)
        buffer_add_text(&line, "; nothing unchecked");
    if (counts.without_managed_fields)
        buffer_printf(
            &line,
            "; hand edits cannot be seen in %zu object%s (export with --show-managed-fields)",
            counts.without_managed_fields, plural_s(counts.without_managed_fields));
    if (counts.foreign)
        buffer_printf(&line, "; %zu addition%s by others kept", counts.foreign,
                      plural_s(counts.foreign));
    if (counts.waived)
        buffer_printf(&line, "; %zu finding%s waived", counts.waived, plural_s(counts.waived));
    if (counts.unhealthy)
        buffer_printf(&line, "; %zu not ready", counts.unhealthy);
    put_line(out, "Checked %zu resource%s with %zu object%s: %s%s.", counts.resources,
             plural_s(counts.resources), counts.objects, plural_s(counts.objects), line.bytes,
             !style->verbose && (counts.notes || counts.unhealthy) ? " (-v tells more)" : "");
    buffer_free(&line);
}

static void count_operator_notes(json_t *lines, const Report *report, bool only_stopped)
{
    EACH_IN (note, report->notes) {
        if (!is_about_operator(note) || (only_stopped && note->type != NOTE_OPERATOR))
            continue;
        const char *message = note->message;
        const char *without_values = note->type == NOTE_OPERATOR
                                         ? "the operator is not running"
                                         : "this release of the operator is not verified";
        char *line = xprintf("%s: %s", report->spec, *message ? message : without_values);
        json_object_set_new(lines, line,
                            json_integer(json_integer_value(json_object_get(lines, line)) + 1));
        free(line);
    }
}

/* All of an operator's resources share its release and its state, so one line speaks for them all.
 */
static void put_operator_notes(FILE *out, const Result **results, bool only_stopped)
{
    json_t *lines = json_object();
    for (; *results; results++) {
        Report *report = (*results)->counts.of_operator ? result_report(*results) : NULL;
        if (report)
            count_operator_notes(lines, report, only_stopped);
        specdrift_report_free(report);
    }
    const char *line;
    json_t *count;
    json_object_foreach (lines, line, count) {
        size_t resources = (size_t)json_integer_value(count);
        put_line(out, "note      %s (%zu resource%s)", line, resources, plural_s(resources));
        fputc('\n', out);
    }
    json_decref(lines);
}

void write_blind_spots(FILE *out, const Results *results)
{
    const json_t *each;
    EACH_ITEM (each, results->waiver_warnings)
        put_line(out, "warning   %s", json_string_value(each));
    if (json_array_size(results->waiver_warnings))
        fputc('\n', out);
    EACH_ITEM (each, results->unaudited) {
        const char *context = text_at(each, "context");
        size_t workloads = (size_t)json_integer_value(dig(each, "workloads"));
        put_line(out, "unaudited %s of %s%s%s owns %zu workload%s, and has no spec",
                 text_at(each, "kind"), text_at(each, "apiVersion"), *context ? " in " : "",
                 context, workloads, plural_s(workloads));
        put_line(out, "  next      %s", text_at(each, "command"));
        fputc('\n', out);
    }
}

void write_stopped_operators(FILE *out, const Results *results)
{
    const Result **list = results_list(results);
    put_operator_notes(out, list, true);
    free(list);
}

static void put_crd_warnings(FILE *out, const Results *results)
{
    const json_t *warning;
    EACH_ITEM (warning, results->warnings) {
        put_line(out, "warning   CRD %s, version %s: %s", text_at(warning, "crd"),
                 text_at(warning, "version"), text_at(warning, "message"));
        put_line(out, "  next      %s", text_at(warning, "remedy"));
        fputc('\n', out);
    }
}

void write_text(FILE *out, const Results *results, const ReportStyle *style)
{
    const Result **list = results_list(results);
    for (const Result **each = list; *each; each++) {
        const Result *result = *each;
        if (result->is_quiet && !style->verbose &&
            !(style->shows_health && result->counts.unhealthy))
            continue;
        Report *report = result_report(result);
        write_text_resource(out, report, style);
        fputc('\n', out);
        specdrift_report_free(report);
    }
    put_operator_notes(out, list, false);
    free(list);
    put_crd_warnings(out, results);
    write_blind_spots(out, results);
    put_summary(out, results, style);
}
