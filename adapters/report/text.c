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
    else
        buffer_add_text(&line, "; nothing unchecked");
    if (counts.unhealthy)
        buffer_printf(&line, "; %zu not ready", counts.unhealthy);
    put_line(out, "Checked %zu resource%s with %zu object%s: %s%s.", counts.resources,
             plural_s(counts.resources), counts.objects, plural_s(counts.objects), line.bytes,
             !style->verbose && (counts.notes || counts.unhealthy) ? " (-v tells more)" : "");
    buffer_free(&line);
}

void write_text(FILE *out, const Results *results, const ReportStyle *style)
{
    const Result **list = results_list(results);
    for (const Result **each = list; *each; each++) {
        const Result *result = *each;
        if (result->is_quiet && !style->verbose &&
            !(style->shows_health && result->counts.unhealthy))
            continue;
        json_t *entry = result_entry(result);
        write_text_entry(out, entry, style);
        fputc('\n', out);
        json_decref(entry);
    }
    free(list);
    size_t i;
    const json_t *warning;
    json_array_foreach (results->warnings, i, warning) {
        put_line(out, "warning   CRD %s, version %s: %s", text_at(warning, "crd"),
                 text_at(warning, "version"), text_at(warning, "message"));
        put_line(out, "  next      %s", text_at(warning, "remedy"));
        fputc('\n', out);
    }
    put_summary(out, results, style);
}
