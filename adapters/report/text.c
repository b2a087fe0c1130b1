#include "report/formats.h"
#include "support/terminal.h"

static void add_count(Buffer *line, size_t count, const char *what)
{
    if (count)
        buffer_printf(line, "%s%zu %s", line->length ? ", " : "", count, what);
}

static void put_summary(FILE *out, const Results *results, const ReportStyle *style)
{
    Tally tally = results_tally(results);
    Buffer line = {0};
    if (tally.resources == 0) {
        put_line(out, "Nothing was checked%s%s.", results->remark ? ": " : "",
                 results->remark ? results->remark : "");
        return;
    }
    add_count(&line, tally.in_sync, "in sync");
    add_count(&line, tally.drifted, "drifted");
    add_count(&line, tally.blocked, "blocked");
    add_count(&line, tally.skipped, "skipped");
    add_count(&line, tally.unjudged, "not compared");
    add_count(&line, tally.errors, tally.errors == 1 ? "error" : "errors");
    if (tally.unchecked)
        buffer_printf(&line, "; %zu place%s unchecked", tally.unchecked, plural_s(tally.unchecked));
    else
        buffer_add_text(&line, "; nothing unchecked");
    if (tally.unhealthy)
        buffer_printf(&line, "; %zu not ready", tally.unhealthy);
    put_line(out, "Checked %zu resource%s with %zu object%s: %s%s.", tally.resources,
             plural_s(tally.resources), tally.objects, plural_s(tally.objects), line.bytes,
             !style->verbose && (tally.notes || tally.unhealthy) ? " (-v tells more)" : "");
    buffer_free(&line);
}

void write_text(FILE *out, const Results *results, const ReportStyle *style)
{
    const Result **list = results_list(results);
    for (const Result **each = list; *each; each++) {
        const Result *result = *each;
        if (result->is_plain && !style->verbose &&
            !(style->shows_health && result->tally.unhealthy))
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
