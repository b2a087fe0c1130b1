/* Copies a report for --hide-values, leaving out all that could quote an object or the server. */
#include "report/hidden_values.h"

static void copy_warnings(Results *copy, const Results *results)
{
    static const char *const shown_keys[] = {"context", "spec", "crd", "version", "code"};
    const json_t *warning;
    EACH_ITEM (warning, results->warnings) {
        json_t *shown = json_object();
        for (size_t i = 0; i < COUNT_OF(shown_keys); i++)
            json_object_set(shown, shown_keys[i], dig(warning, shown_keys[i]));
        json_object_set(shown, "message", dig(warning, "code"));
        json_object_set_new(shown, "remedy", json_string("`specdrift doctor` tells more."));
        json_array_append_new(copy->warnings, shown);
    }
}

void write_without_values(FILE *out, Format write, const Results *results, const ReportStyle *style)
{
    Results copy;
    results_init(&copy);
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++) {
        Report *report = result_report(*result);
        report->showing = SHOW_NO_VALUES;
        results_put_as(&copy, (*result)->key, report);
        specdrift_report_free(report);
    }
    free(list);
    copy_warnings(&copy, results);
    json_array_extend(copy.errors, results->errors);
    json_array_extend(copy.waiver_warnings, results->waiver_warnings);
    json_array_extend(copy.unaudited, results->unaudited);
    json_array_extend(copy.contexts, results->contexts);
    copy.empty_reason = results->empty_reason ? xstrdup(results->empty_reason) : NULL;
    ReportStyle hiding = *style;
    hiding.hides_values = true;
    write(out, &copy, &hiding);
    results_free(&copy);
}
