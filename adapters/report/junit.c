/* Writes JUnit XML, with one test case for each resource. */
#include "report/junit.h"

#include "report/formats.h"
#include "support/terminal.h"

/* XML has no way to write a control character, U+FFFE, U+FFFF or a byte that is not UTF-8. */
static void put_escaped(FILE *out, const char *raw)
{
    json_t *valid = json_of_text(raw);
    for (const char *text = json_string_value(valid); *text;) {
        unsigned code_point;
        size_t length = control_length(text, &code_point);
        if (starts_with(text, "\xEF\xBF\xBE") || starts_with(text, "\xEF\xBF\xBF")) {
            code_point = text[2] == '\xBE' ? 0xFFFE : 0xFFFF;
            length = 3;
        }
        if (length && *text != '\n')
            fprintf(out, "\\u%04x", code_point);
        else if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
        text += length ? length : 1;
    }
    json_decref(valid);
}

static void put_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    put_escaped(out, value);
    fputc('"', out);
}

void junit_begin(FILE *out, const char *suite, JunitCounts counts)
{
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "<testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
            "skipped=\"%zu\">\n",
            suite, counts.tests, counts.failures, counts.errors, counts.skipped);
}

void junit_case(FILE *out, JunitCase test)
{
    fputs("  <testcase", out);
    put_attribute(out, "classname", test.group);
    put_attribute(out, "name", test.name);
    if (!test.element) {
        fputs("/>\n", out);
        return;
    }
    fprintf(out, "><%s", test.element);
    put_attribute(out, "message", test.message);
    fputc('>', out);
    put_escaped(out, test.detail ? test.detail : "");
    fprintf(out, "</%s></testcase>\n", test.element);
}

void junit_end(FILE *out)
{
    fputs("</testsuite>\n</testsuites>\n", out);
}

static void put_resource(FILE *out, const Result *result, const ReportStyle *style)
{
    const Counts *counts = &result->counts;
    Report *report = result_report(result);
    char *detail = NULL;
    size_t length;
    FILE *text = must(open_memstream(&detail, &length));
    write_text_resource(text, report, style);
    fclose(text);
    const char *context = report->context;
    char *group = xprintf("%s%s%s", context, *context ? "." : "",
                          *report->spec ? report->spec : report->identity.kind);
    char *label = label_of(report->identity);
    const char *element = counts->errors                            ? "error"
                          : counts->drifted || counts->blocked      ? "failure"
                          : counts->skipped || counts->not_compared ? "skipped"
                                                                    : NULL;
    junit_case(out, (JunitCase){group, label, element,
                                *report->reason ? report->reason : verdict_words[report->verdict],
                                detail});
    free(label);
    free(group);
    free(detail);
    specdrift_report_free(report);
}

void write_junit(FILE *out, const Results *results, const ReportStyle *style)
{
    Counts counts = results_count(results);
    junit_begin(out, "specdrift",
                (JunitCounts){counts.resources + json_array_size(results->errors),
                              counts.drifted + counts.blocked, counts.errors,
                              counts.skipped + counts.not_compared});
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++)
        put_resource(out, *result, style);
    free(list);
    const json_t *error;
    EACH_ITEM (error, results->errors)
        junit_case(out, (JunitCase){"specdrift", json_string_value(error), "error",
                                    json_string_value(error)});
    junit_end(out);
}
