/* Writes what an edit would change, which pods it would restart, and what data it could lose. */
#include "report/plan_text.h"

#include "base/json.h"
#include "manifest/document.h"
#include "report/plan_totals.h"
#include "support/terminal.h"

json_t *yaml_lines(const json_t *value)
{
    json_t *lines = json_array();
    char *text = NULL;
    size_t length = 0;
    FILE *yaml = must(open_memstream(&text, &length));
    if (value)
        document_write(yaml, value);
    fclose(yaml);
    char *rest = text;
    for (const char *line; (line = strsep(&rest, "\n")) && (rest || *line);)
        json_array_append_new(lines, json_of_text(line));
    free(text);
    return lines;
}

static void put_created(FILE *out, const json_t *desired)
{
    json_t *lines = yaml_lines(desired), *line;
    EACH_ITEM (line, lines)
        put_line(out, "    + %s", json_string_value(line));
    json_decref(lines);
}

static void put_notes(FILE *out, const char *indent, Notes notes, bool all)
{
    EACH_IN (note, notes)
        if (all || is_always_shown(note) || note->type == NOTE_OPERATOR)
            put_line(out, "%s%-9s %s%s%s", indent, note_words[note->type], note->path,
                     *note->path ? ": " : "", note->message);
}

static void put_possible_changes(FILE *out, const char *indent, PossibleChanges changes,
                                 const char *whole)
{
    EACH_IN (change, changes) {
        char *because = because_of(change->because);
        put_line(out, "%smay change %s", indent, *change->path ? change->path : whole);
        if (*because)
            put_line(out, "%s  because %s", indent, because);
        if (*change->message)
            put_line(out, "%s  note    %s", indent, change->message);
        free(because);
    }
}

static void put_change(FILE *out, const ReportFinding *finding, const ReportStyle *style)
{
    ReportFinding change = *finding;
    change.message = why_server_refuses(finding);
    write_text_finding(out, verb_of(finding), &change, style);
    if (finding->is_never_made)
        put_line(out, "      never   The operator does not make this change.");
}

static void put_object(FILE *out, const ReportObject *object, const ReportStyle *style)
{
    PlanTotals totals = plan_totals_of_object(object);
    if (!has_any_change(totals) && !style->verbose)
        return;
    char *fate = fate_of_object(object);
    put_line(out, "  %s %s %s", object->identity.kind, object->identity.name, fate);
    free(fate);
    EACH_IN (finding, object->findings)
        if (*finding->path && !finding->is_existing)
            put_change(out, finding, style);
    if (has_any_change(totals))
        put_created(out, object->desired);
    put_possible_changes(out, "    ", object->may_change, "the whole object");
    put_notes(out, "    ", object->notes, style->verbose);
}

static void put_existing(FILE *out, const Report *report)
{
    put_line(out, "  Drift that is there already, and that `specdrift audit` explains:");
    EACH_IN (object, report->objects)
        EACH_IN (finding, object->findings)
            if (finding->is_existing)
                put_line(out, "    %-9s %s %s%s%s", finding_words[finding->type],
                         object->identity.kind, object->identity.name, *finding->path ? ": " : "",
                         finding->path);
}

static void put_resource(FILE *out, const Report *report, const ReportStyle *style)
{
    char *label = label_of(report->identity), *fate = fate_of_resource(report);
    put_line(out, "%s%s%s", label, *fate ? ": " : "", fate);
    EACH_IN (each, report->effects)
        put_line(out, "  %s: %s", effect_words[each->type],
                 *each->message ? each->message : each->path);
    put_possible_changes(out, "  ", report->may_change, "any of its objects");
    put_notes(out, "  ", report->notes, style->verbose);
    EACH_IN (each, report->objects)
        put_object(out, each, style);
    if (plan_totals_of(report).existing)
        put_existing(out, report);
    fputc('\n', out);
    free(fate);
    free(label);
}

void write_plan_text(FILE *out, const Results *results, const ReportStyle *style)
{
    Counts counts = results_count(results);
    if (!counts.resources) {
        write_text(out, results, style);
        return;
    }
    const Result **list = results_list(results);
    for (const Result **each = list; *each; each++) {
        Report *report = result_report(*each);
        put_resource(out, report, style);
        specdrift_report_free(report);
    }
    free(list);
    char *summary = plan_summary(results);
    if (counts.unchecked)
        put_line(out, "%s; %zu place%s unchecked%s.", summary, counts.unchecked,
                 plural_s(counts.unchecked), style->verbose ? "" : " (-v tells more)");
    else
        put_line(out, "%s.", summary);
    free(summary);
}
