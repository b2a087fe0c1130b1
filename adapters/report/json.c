/* Writes the results as JSON. */
#include "report/formats.h"
#include "support/terminal.h"

/*
 * put_line() escapes the control characters that jansson leaves alone, and its escapes are valid
 * JSON.
 */
void put_json(FILE *out, const json_t *json, size_t flags)
{
    char *text = must(json_dumps(json, flags | JSON_ENCODE_ANY));
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        put_line(out, "%s", line);
    free(text);
}

static void put_member(FILE *out, const char *key, const json_t *value)
{
    char *text = must(json_dumps(value, JSON_ENCODE_ANY));
    put_line(out, " \"%s\": %s,", key, text);
    free(text);
}

/* Each resource takes one line, copied from its stored text without being parsed again. */
void write_json(FILE *out, const Results *results, const ReportStyle *style)
{
    (void)style;
    Counts counts = results_count(results);
    fprintf(out,
            "{\"version\": 1, \"needsUpdating\": %s,\n"
            " \"summary\": {\"resources\": %zu, \"inSync\": %zu, \"drifted\": %zu, "
            "\"blocked\": %zu, \"skipped\": %zu, \"errors\": %zu, \"unchecked\": %zu, "
            "\"waived\": %zu, \"notCompared\": %zu, \"foreign\": %zu, \"withoutManagedFields\": "
            "%zu},\n",
            counts.drifted ? "true" : "false", counts.resources, counts.in_sync, counts.drifted,
            counts.blocked, counts.skipped, counts.errors, counts.unchecked, counts.waived,
            counts.not_compared, counts.foreign, counts.without_managed_fields);
    put_member(out, "errors", results->errors);
    put_member(out, "warnings", results->warnings);
    if (json_array_size(results->waiver_warnings))
        put_member(out, "waiverWarnings", results->waiver_warnings);
    if (json_array_size(results->unaudited))
        put_member(out, "unaudited", results->unaudited);
    fputs(" \"resources\": [", out);
    const Result **list = results_list(results);
    Buffer text = {0};
    for (const Result **result = list; *result; result++) {
        text.length = 0;
        decompress_text((*result)->text, &text);
        fputs(result == list ? "\n  " : ",\n  ", out);
        put_visible(out, text.bytes);
    }
    fputs("]}\n", out);
    buffer_free(&text);
    free(list);
}
