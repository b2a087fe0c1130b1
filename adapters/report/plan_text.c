/* Writes what an edit would change, which pods it would restart, and what data it could lose. */
#include "report/plan_text.h"

#include "support/terminal.h"

typedef struct {
    size_t changes; /* These three count objects. */
    size_t restarts;
    size_t losses;
    size_t never_made; /* Findings that the operator does not apply. */
    size_t unknown;    /* Resources whose objects were not compared. */
} Totals;

static bool is_of_operator(const json_t *note)
{
    return equal(text_at(note, "type"), "operator");
}

static bool is_never_made(const json_t *finding)
{
    return json_is_false(json_at(finding, "operatorApplies"));
}

static Totals totals_of(const json_t *object)
{
    Totals totals = {.restarts = json_is_true(json_at(object, "restartsPods"))};
    size_t i;
    const json_t *each;
    json_array_foreach (json_at(object, "findings"), i, each) {
        totals.never_made += is_never_made(each);
        totals.changes |= !is_never_made(each);
        totals.losses |= !is_never_made(each) && json_at(each, "destructive");
    }
    json_array_foreach (json_at(object, "notes"), i, each)
        totals.changes |= is_of_operator(each) && !totals.never_made;
    totals.changes |= totals.restarts;
    return totals;
}

static void add_totals(Totals *sum, const json_t *entry)
{
    const char *verdict = text_at(entry, "verdict");
    size_t i;
    const json_t *object;
    sum->unknown += !equal(verdict, "drifted") && !equal(verdict, "in-sync");
    json_array_foreach (json_at(entry, "objects"), i, object) {
        Totals one = totals_of(object);
        sum->changes += one.changes;
        sum->restarts += one.restarts;
        sum->losses += one.losses;
        sum->never_made += one.never_made;
    }
}

static void put_notes(FILE *out, const char *indent, const json_t *holder, bool all)
{
    size_t i;
    const json_t *note;
    json_array_foreach (json_at(holder, "notes"), i, note) {
        const char *path = text_at(note, "path");
        if (all || is_always_shown(note) || is_of_operator(note))
            put_line(out, "%s%-9s %s%s%s", indent, text_at(note, "type"), path, *path ? ": " : "",
                     text_at(note, "message"));
    }
}

static const char *fate_of(const char *action, Totals totals)
{
    if (equal(action, "create"))
        return totals.changes ? "is created"
                              : "should be created, but the operator never does that";
    if (equal(action, "delete"))
        return totals.changes ? "is deleted" : "is left over, and the operator never deletes it";
    if (!totals.changes)
        return totals.never_made ? "should change, but the operator leaves it" : "does not change";
    return equal(action, "recreate") ? "must be deleted and made anew" : "changes";
}

static void put_object(FILE *out, const json_t *object, const ReportStyle *style)
{
    Totals totals = totals_of(object);
    if (!totals.changes && !totals.never_made && !style->verbose)
        return;
    put_line(out, "  %s %s %s.%s%s", text_at(object, "kind"), text_at(object, "name"),
             fate_of(text_at(object, "action"), totals),
             totals.restarts ? " Its pods restart." : "",
             totals.losses ? " Data could be lost." : "");
    size_t i;
    const json_t *finding;
    json_array_foreach (json_at(object, "findings"), i, finding) {
        if (!*text_at(finding, "path"))
            continue;
        write_text_finding(out, finding, style);
        if (is_never_made(finding))
            put_line(out, "      never   The operator does not make this change.");
    }
    put_notes(out, "    ", object, style->verbose);
}

static void put_entry(FILE *out, const json_t *entry, const ReportStyle *style)
{
    Totals totals = {0};
    add_totals(&totals, entry);
    char *label = label_of(entry);
    if (totals.unknown)
        put_line(out, "%s: %s: %s", label, text_at(entry, "verdict"), text_at(entry, "reason"));
    else
        put_line(out, "%s%s", label, totals.changes || totals.never_made ? "" : ": no change");
    free(label);
    put_notes(out, "  ", entry, style->verbose);
    size_t i;
    const json_t *object;
    json_array_foreach (json_at(entry, "objects"), i, object)
        put_object(out, object, style);
    fputc('\n', out);
}

static void put_summary(FILE *out, Totals totals, Counts counts, const ReportStyle *style)
{
    Buffer line = {0};
    buffer_printf(&line, "%zu object%s would change", totals.changes, plural_s(totals.changes));
    if (totals.changes)
        buffer_printf(&line, ": %zu with a restart of pods, %zu with a risk to data",
                      totals.restarts, totals.losses);
    if (totals.never_made)
        buffer_printf(&line, "; %zu change%s the operator never makes", totals.never_made,
                      plural_s(totals.never_made));
    if (totals.unknown)
        buffer_printf(&line, "; %zu resource%s not compared", totals.unknown,
                      plural_s(totals.unknown));
    if (counts.unchecked)
        buffer_printf(&line, "; %zu place%s unchecked%s", counts.unchecked,
                      plural_s(counts.unchecked), style->verbose ? "" : " (-v tells more)");
    put_line(out, "%s.", line.bytes);
    buffer_free(&line);
}

/* With no `out` it only counts. */
static Totals go_through(FILE *out, const Results *results, const ReportStyle *style)
{
    Totals totals = {0};
    const Result **list = results_list(results);
    for (const Result **each = list; *each; each++) {
        json_t *entry = result_entry(*each);
        add_totals(&totals, entry);
        if (out)
            put_entry(out, entry, style);
        json_decref(entry);
    }
    free(list);
    return totals;
}

void write_plan_text(FILE *out, const Results *results, const ReportStyle *style)
{
    Counts counts = results_count(results);
    if (counts.resources)
        put_summary(out, go_through(out, results, style), counts, style);
    else
        write_text(out, results, style);
}

bool plan_has_changes(const Results *results)
{
    return go_through(NULL, results, NULL).changes > 0;
}
