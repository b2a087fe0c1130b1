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
    const json_t *findings = json_at(object, "findings"), *finding;
    const json_t *first = json_array_get(findings, 0);
    const char *message = text_at(object, "message");
    if (first && !*text_at(first, "path"))
        message = equal(text_at(first, "type"), "extra")
                      ? "it stays, and a fresh installation has none"
                      : "only a fresh installation has it";
    put_line(out, "  %s %s%s%s", text_at(object, "kind"), text_at(object, "name"),
             *message ? ": " : "", message);
    size_t i;
    json_array_foreach (findings, i, finding) {
        if (!*text_at(finding, "path") || i >= MOST_FINDINGS)
            continue;
        put_line(out, "    %s", text_at(finding, "path"));
        put_labelled(out, "      ", "has", json_at(finding, "actual"));
        put_labelled(out, "      ", "fresh", json_at(finding, "expected"));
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
    char *fields = joined(json_at(fault, "edited"));
    bool is_edit = *fields;
    put_line(out, "%-9s%s", text_at(fault, "type"), is_edit ? fields : THE_SAMPLE);
    free(fields);
    if (json_at(fault, "circumstance"))
        put_line(out, "  when   %s", text_at(fault, "circumstance"));
    json_array_foreach (json_at(fault, "earlier"), i, part)
        put_labelled(out, "  ", i ? "then" : "first", part);
    if (is_edit) {
        put_labelled(out, "  ", "from", json_at(fault, "from"));
        put_labelled(out, "  ", "to", json_at(fault, "to"));
    }
    if (json_at(fault, "stored")) {
        put_labelled(out, "  ", "stored", json_at(fault, "stored"));
        put_line(out,
                 "  The operator stored these defaults earlier; a fresh installation does not.");
    }
    json_array_foreach (json_at(fault, "objects"), i, part)
        put_object(out, part);
    if (json_at(fault, "log"))
        put_crash(out, fault);
    json_t *others = json_copy(json_at(fault, "fields"));
    for (i = 0; i < json_array_size(json_at(fault, "edited")); i++)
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
        char *fields = joined(json_at(entry, "fields")), *description = describe_undecided(entry);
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
        char *value = must(json_dumps(json_at(entry, "value"), JSON_ENCODE_ANY));
        fputs(i ? "" : "Not judged, since even a fresh installation fails with the value:\n", out);
        put_line(out, "  %s: %s", text_at(entry, "field"), value);
        if (!json_equal(json_at(entry, "reason"),
                        json_at(json_array_get(entries, i + 1), "reason")))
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
    size_t i;
    json_array_foreach (names, i, name) {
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
    const json_t *faults = json_at(report, "faults"), *fault;
    size_t i;
    json_array_foreach (faults, i, fault) {
        put_fault(out, fault);
        fputc('\n', out);
    }
    put_undecided(out, json_at(report, "undecided"));
    put_invalid(out, json_at(report, "invalid"));
    put_names(out, "Fields that changed no object:", json_at(report, "unreached"));
    put_names(out, "Fields that were not tried:", json_at(report, "untried"));
    size_t fields = (size_t)json_integer_value(json_at(report, "summary.fields"));
    put_line(out, "%zu fault%s in %s; %lld of %zu field%s tried.%s", json_array_size(faults),
             plural_s(json_array_size(faults)), text_at(report, "kind"),
             json_integer_value(json_at(report, "summary.tried")), fields, plural_s(fields),
             json_is_true(json_at(report, "summary.finished"))
                 ? ""
                 : " The budget ran out; a larger --budget tries more edits.");
    if (json_at(report, "verification")) {
        fputc('\n', out);
        write_verification_text(out, json_at(report, "verification"));
    }
}

/* ---- JUnit: one test case for each field ---- */

static bool is_about(const json_t *entry, const json_t *field)
{
    const json_t *name;
    size_t i;
    json_array_foreach (json_at(entry, "fields"), i, name)
        if (json_equal(name, field))
            return true;
    if (equal(json_string_value(field), THE_SAMPLE))
        return json_at(entry, "fields") && !json_array_size(json_at(entry, "fields"));
    return json_equal(entry, field) || json_equal(json_at(entry, "field"), field);
}

static const json_t *first_about(const json_t *report, const char *key, const json_t *field)
{
    const json_t *entry;
    size_t i;
    json_array_foreach (json_at(report, key), i, entry)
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
    size_t length = 0, i;
    FILE *out = must(open_memstream(&text, &length));
    const json_t *fault;
    json_array_foreach (json_at(report, "faults"), i, fault)
        if (is_about(fault, field))
            put_fault(out, fault);
    fclose(out);
    return text;
}

void write_probe_junit(FILE *out, const void *report)
{
    json_t *fields = json_copy(json_at(report, "tried")), *field;
    json_array_extend(fields, json_at(report, "untried"));
    json_t *sample = json_string(THE_SAMPLE);
    if (case_for(report, sample).element)
        json_array_append(fields, sample);
    json_decref(sample);
    const json_t *verification = json_at(report, "verification");
    JunitCounts counts = {json_array_size(fields) + (verification != NULL),
                          .failures = json_array_size(json_at(verification, "falseAlarms")) > 0};
    size_t i;
    json_array_foreach (fields, i, field) {
        const char *element = case_for(report, field).element;
        counts.failures += equal(element, "failure");
        counts.skipped += equal(element, "skipped");
    }
    junit_begin(out, "specdrift probe", counts);
    json_array_foreach (fields, i, field) {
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
