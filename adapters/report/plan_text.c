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

static void put_notes(FILE *out, const char *indent, const json_t *holder, bool all)
{
    const json_t *note;
    EACH_ITEM (note, json_at(holder, "notes")) {
        const char *path = text_at(note, "path");
        if (all || is_always_shown(note) || is_operators_note(note))
            put_line(out, "%s%-9s %s%s%s", indent, text_at(note, "type"), path, *path ? ": " : "",
                     text_at(note, "message"));
    }
}

static void put_doubts(FILE *out, const char *indent, const json_t *holder, const char *whole)
{
    const json_t *doubt;
    EACH_ITEM (doubt, json_at(holder, "mayChange")) {
        const char *path = text_at(doubt, "path");
        char *because = because_of(doubt);
        put_line(out, "%smay change %s", indent, *path ? path : whole);
        if (*because)
            put_line(out, "%s  because %s", indent, because);
        if (json_at(doubt, "message"))
            put_line(out, "%s  note    %s", indent, text_at(doubt, "message"));
        free(because);
    }
}

static void put_change(FILE *out, const json_t *finding, const ReportStyle *style)
{
    json_t *change = json_copy((json_t *)finding);
    json_object_set_new(change, "type", json_string(verb_of(finding)));
    if (!is_about_the_change(finding))
        json_object_del(change, "message");
    write_text_finding(out, change, style);
    if (is_never_made(finding))
        put_line(out, "      never   The operator does not make this change.");
    json_decref(change);
}

static void put_object(FILE *out, const json_t *object, const ReportStyle *style)
{
    PlanTotals totals = plan_totals_of_object(object);
    if (!has_any_change(totals) && !style->verbose)
        return;
    char *fate = fate_of_object(object);
    put_line(out, "  %s %s %s", text_at(object, "kind"), text_at(object, "name"), fate);
    free(fate);
    const json_t *finding;
    EACH_ITEM (finding, json_at(object, "findings"))
        if (*text_at(finding, "path") && !is_existing(finding))
            put_change(out, finding, style);
    if (has_any_change(totals))
        put_created(out, json_at(object, "desired"));
    put_doubts(out, "    ", object, "the whole object");
    put_notes(out, "    ", object, style->verbose);
}

static void put_existing(FILE *out, const json_t *entry)
{
    const json_t *object, *finding;
    put_line(out, "  Drift that is there already, and that `specdrift audit` explains:");
    EACH_ITEM (object, json_at(entry, "objects"))
        EACH_ITEM (finding, json_at(object, "findings"))
            if (is_existing(finding))
                put_line(out, "    %-9s %s %s%s%s", text_at(finding, "type"),
                         text_at(object, "kind"), text_at(object, "name"),
                         *text_at(finding, "path") ? ": " : "", text_at(finding, "path"));
}

static void put_entry(FILE *out, const json_t *entry, const ReportStyle *style)
{
    char *label = label_of(entry), *fate = fate_of_resource(entry);
    put_line(out, "%s%s%s", label, *fate ? ": " : "", fate);
    const json_t *each;
    EACH_ITEM (each, json_at(entry, "effects"))
        put_line(out, "  %s: %s", text_at(each, "type"),
                 text_at(each, json_at(each, "message") ? "message" : "path"));
    put_doubts(out, "  ", entry, "any of its objects");
    put_notes(out, "  ", entry, style->verbose);
    EACH_ITEM (each, json_at(entry, "objects"))
        put_object(out, each, style);
    if (plan_totals_of(entry).existing)
        put_existing(out, entry);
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
        json_t *entry = result_entry(*each);
        put_entry(out, entry, style);
        json_decref(entry);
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
