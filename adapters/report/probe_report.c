/* Writes the probe command's report: as text to paste into a bug report, and as JUnit XML. */
#include "report/probe_report.h"

#include "report/junit.h"
#include "report/verification_report.h"
#include "support/terminal.h"

/* It stands in for the fields of what goes wrong without an edit. */
#define THE_SAMPLE "the sample"

enum { LINE_WIDTH = 100, MOST_FINDINGS = 12 };

static char *joined(const json_t *names)
{
    Buffer text = {0};
    const json_t *name;
    size_t i;
    json_array_foreach (names, i, name)
        buffer_printf(&text, "%s%s", i ? ", " : "", json_string_value(name));
    return buffer_take(&text);
}

static void put_labelled(FILE *out, const char *indent, const char *label, const json_t *value)
{
    char *text = value ? must(json_dumps(value, JSON_ENCODE_ANY)) : xstrdup("nothing");
    put_line(out, "%s%-7s%s", indent, label, text);
    free(text);
}

/* ---- Faults ---- */

static void put_object(FILE *out, const json_t *object)
{
    const json_t *findings = dig(object, "findings"), *finding;
    const json_t *first = json_array_get(findings, 0);
    const char *message = text_at(object, "message");
    if (first && !*text_at(first, "path"))
        message = same_text(text_at(first, "type"), "extra")
                      ? "it stays, and a fresh installation has none"
                      : "only a fresh installation has it";
    put_line(out, "  %s %s%s%s", text_at(object, "kind"), text_at(object, "name"),
             *message ? ": " : "", message);
    size_t i;
    json_array_foreach (findings, i, finding) {
        if (!*text_at(finding, "path") || i >= MOST_FINDINGS)
            continue;
        put_line(out, "    %s", text_at(finding, "path"));
        put_labelled(out, "      ", "has", dig(finding, "actual"));
        put_labelled(out, "      ", "fresh", dig(finding, "expected"));
    }
    if (json_array_size(findings) > MOST_FINDINGS)
        put_line(out, "    and %zu more, which -o json lists",
                 json_array_size(findings) - MOST_FINDINGS);
}

static void put_crash(FILE *out, const json_t *fault)
{
    const char *site = text_at(fault, "site");
    put_line(out, "  The operator crashed%s%s: %s", *site ? " at " : "", site,
             text_at(fault, "message"));
    for (const char *line = text_at(fault, "log"); *line;) {
        size_t length = strcspn(line, "\n");
        put_line(out, "    %.*s", (int)length, line);
        line += length + (line[length] != '\0');
    }
}

static void put_fault(FILE *out, const json_t *fault)
{
    const json_t *part;
    size_t i;
    char *fields = joined(dig(fault, "edited"));
    bool is_edit = *fields;
    put_line(out, "%-9s%s", text_at(fault, "type"), is_edit ? fields : THE_SAMPLE);
    free(fields);
    if (dig(fault, "circumstance"))
        put_line(out, "  when   %s", text_at(fault, "circumstance"));
    json_array_foreach (dig(fault, "earlier"), i, part)
        put_labelled(out, "  ", i ? "then" : "first", part);
    if (is_edit) {
        put_labelled(out, "  ", "from", dig(fault, "from"));
        put_labelled(out, "  ", "to", dig(fault, "to"));
    }
    if (dig(fault, "stored")) {
        put_labelled(out, "  ", "stored", dig(fault, "stored"));
        put_line(out,
                 "  The operator stored these defaults earlier; a fresh installation does not.");
    }
    json_array_foreach (dig(fault, "objects"), i, part)
        put_object(out, part);
    if (dig(fault, "log"))
        put_crash(out, fault);
    json_t *others = json_copy(dig(fault, "fields"));
    for (i = 0; i < json_array_size(dig(fault, "edited")); i++)
        json_array_remove(others, 0);
    fields = joined(others);
    if (*fields)
        put_line(out, "  The same goes wrong with %s", fields);
    free(fields);
    json_decref(others);
}

/* ---- The rest ---- */

static char *describe_undecided(const json_t *entry)
{
    const char *kind = text_at(entry, "kind"), *path = text_at(entry, "path");
    if (!*kind)
        return xstrdup(text_at(entry, "reason"));
    return xprintf("%s %s%s%s: %s", kind, text_at(entry, "name"), *path ? ", " : "", path,
                   text_at(entry, "reason"));
}

static void put_undecided(FILE *out, const json_t *entries)
{
    const json_t *entry;
    size_t i;
    json_array_foreach (entries, i, entry) {
        char *fields = joined(dig(entry, "fields")), *description = describe_undecided(entry);
        fputs(i ? "" : "Undecided:\n", out);
        put_line(out, "  %s: %s", *fields ? fields : THE_SAMPLE, description);
        free(description);
        free(fields);
    }
    fputs(json_array_size(entries) ? "\n" : "", out);
}

static void put_invalid(FILE *out, const json_t *entries)
{
    const json_t *entry;
    size_t i;
    json_array_foreach (entries, i, entry) {
        char *value = must(json_dumps(dig(entry, "value"), JSON_ENCODE_ANY));
        fputs(i ? "" : "Not judged, since even a fresh installation fails with the value:\n", out);
        put_line(out, "  %s: %s", text_at(entry, "field"), value);
        if (!json_equal(dig(entry, "reason"), dig(json_array_get(entries, i + 1), "reason")))
            put_line(out, "    %s", text_at(entry, "reason"));
        free(value);
    }
    fputs(json_array_size(entries) ? "\n" : "", out);
}

static void put_names(FILE *out, const char *heading, const json_t *names)
{
    if (!json_array_size(names))
        return;
    put_line(out, "%s", heading);
    Buffer line = {0};
    const json_t *name;
    EACH_ITEM (name, names) {
        if (line.length && line.length + json_string_length(name) + 3 > LINE_WIDTH) {
            put_line(out, " %s", line.bytes);
            line.length = 0;
        }
        buffer_printf(&line, " %s", json_string_value(name));
    }
    put_line(out, " %s", line.bytes);
    fputc('\n', out);
    buffer_free(&line);
}

void write_probe_text(FILE *out, const void *report)
{
    const json_t *faults = dig(report, "faults"), *fault;
    EACH_ITEM (fault, faults) {
        put_fault(out, fault);
        fputc('\n', out);
    }
    put_undecided(out, dig(report, "undecided"));
    put_invalid(out, dig(report, "invalid"));
    put_names(out, "Fields that changed no object:", dig(report, "unreached"));
    put_names(out, "Fields that were not tried in full:", dig(report, "untried"));
    size_t fields = (size_t)json_integer_value(dig(report, "summary.fields"));
    put_line(out, "%zu fault%s in %s; %lld of %zu field%s tried.%s", json_array_size(faults),
             plural_s(json_array_size(faults)), text_at(report, "kind"),
             json_integer_value(dig(report, "summary.tried")), fields, plural_s(fields),
             json_is_true(dig(report, "summary.finished"))
                 ? ""
                 : " The budget ran out; a larger --budget tries more edits.");
    if (dig(report, "verification")) {
        fputc('\n', out);
        write_verification_text(out, dig(report, "verification"));
    }
}

/* ---- JUnit: one test case for each field ---- */

static bool is_about(const json_t *entry, const json_t *field)
{
    const json_t *name;
    EACH_ITEM (name, dig(entry, "fields"))
        if (json_equal(name, field))
            return true;
    if (same_text(json_string_value(field), THE_SAMPLE))
        return dig(entry, "fields") && !json_array_size(dig(entry, "fields"));
    return json_equal(entry, field) || json_equal(dig(entry, "field"), field);
}

static const json_t *first_about(const json_t *report, const char *key, const json_t *field)
{
    const json_t *entry;
    EACH_ITEM (entry, dig(report, key))
        if (is_about(entry, field))
            return entry;
    return NULL;
}

/* It has no detail yet. */
static JunitCase case_for(const json_t *report, const json_t *field)
{
    JunitCase test = {text_at(report, "kind"), json_string_value(field), "skipped", "", ""};
    const json_t *fault = first_about(report, "faults", field);
    const json_t *excuse = first_about(report, "undecided", field);
    excuse = excuse ? excuse : first_about(report, "invalid", field);
    if (fault)
        return (JunitCase){test.group, test.name, "failure", text_at(fault, "type"), ""};
    if (excuse)
        test.message = text_at(excuse, "reason");
    else if (first_about(report, "untried", field))
        test.message = "it was not tried";
    else if (first_about(report, "unreached", field))
        test.message = "it changed no object";
    else
        test.element = NULL;
    return test;
}

static char *faults_as_text(const json_t *report, const json_t *field)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = must(open_memstream(&text, &length));
    const json_t *fault;
    EACH_ITEM (fault, dig(report, "faults"))
        if (is_about(fault, field))
            put_fault(out, fault);
    fclose(out);
    return text;
}

void write_probe_junit(FILE *out, const void *report)
{
    json_t *fields = json_copy(dig(report, "tried")), *field;
    json_array_extend(fields, dig(report, "untried"));
    json_t *sample = json_string(THE_SAMPLE);
    if (case_for(report, sample).element)
        json_array_append(fields, sample);
    json_decref(sample);
    const json_t *verification = dig(report, "verification");
    JunitCounts counts = {json_array_size(fields) + (verification != NULL),
                          .failures = json_array_size(dig(verification, "falseAlarms")) > 0};
    EACH_ITEM (field, fields) {
        const char *element = case_for(report, field).element;
        counts.failures += same_text(element, "failure");
        counts.skipped += same_text(element, "skipped");
    }
    junit_begin(out, "specdrift probe", counts);
    EACH_ITEM (field, fields) {
        JunitCase test = case_for(report, field);
        char *detail = faults_as_text(report, field);
        test.detail = detail;
        junit_case(out, test);
        free(detail);
    }
    if (verification)
        write_verification_case(out, verification);
    junit_end(out);
    json_decref(fields);
}
