/* Writes a table with a line for each resource, in the manner of `kubectl get`. */
#include "report/formats.h"
#include "support/terminal.h"

enum { CONTEXT, NAMESPACE, KIND, NAME, VERDICT, FINDINGS, UNCHECKED, HEALTH, BECAUSE, COLUMNS };
enum { GAP = 3, MOST_FIELDS = 3 };

typedef struct {
    char *cells[COLUMNS];
} Row;

/* The text as it will be shown, since that decides its width. */
static char *cell(const char *text)
{
    char *visible = NULL;
    size_t length;
    FILE *out = must(open_memstream(&visible, &length));
    put_visible(out, *text ? text : "-");
    fclose(out);
    return visible;
}

/* Collects the fields behind a report's findings, and returns the number of findings. */
static size_t collect_causes(const Report *report, json_t *fields)
{
    size_t count = 0;
    json_t *field;
    EACH_IN (object, report->objects)
        EACH_IN (finding, object->findings) {
            count++;
            EACH_ITEM (field, finding->because)
                if (json_array_size(fields) <= MOST_FIELDS && !has_item(fields, field))
                    json_array_append(fields, field);
        }
    return count;
}

static char *cause_cell(const Report *report, const json_t *fields)
{
    Buffer text = {0};
    size_t i;
    const json_t *field;
    buffer_add_text(&text, report->reason);
    json_array_foreach (fields, i, field)
        buffer_printf(&text, "%s%s", i ? "," : "",
                      i < MOST_FIELDS ? json_string_value(field) : "...");
    char *shown = cell(text.length ? text.bytes : "");
    buffer_free(&text);
    return shown;
}

static Row row_of(const Result *result)
{
    Report *report = result_report(result);
    json_t *fields = json_array();
    size_t findings = collect_causes(report, fields);
    Row row = {{cell(report->context), cell(report->identity.namespace),
                cell(report->identity.kind), cell(report->identity.name),
                cell(verdict_words[report->verdict]), xprintf("%zu", findings),
                xprintf("%zu", result->counts.unchecked),
                cell(result->counts.errors ? "" : health_words[report->health.level]),
                cause_cell(report, fields)}};
    json_decref(fields);
    specdrift_report_free(report);
    return row;
}

static size_t width_of(const char *text)
{
    size_t characters = 0;
    for (; *text; text++)
        characters += (*text & 0xC0) != 0x80;
    return characters;
}

static void put_rows(FILE *out, const Row *rows, size_t count, size_t first_column)
{
    size_t widths[COLUMNS] = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t column = 0; column < COLUMNS; column++)
            if (width_of(rows[i].cells[column]) > widths[column])
                widths[column] = width_of(rows[i].cells[column]);
    for (size_t i = 0; i < count; i++) {
        for (size_t column = first_column; column < BECAUSE; column++)
            fprintf(out, "%s%*s", rows[i].cells[column],
                    (int)(widths[column] - width_of(rows[i].cells[column]) + GAP), "");
        fprintf(out, "%s\n", rows[i].cells[BECAUSE]);
    }
}

void write_table(FILE *out, const Results *results, const ReportStyle *style)
{
    (void)style;
    size_t count = results->table.count;
    const Result **list = results_list(results);
    Row *rows = xcalloc(count + 1, sizeof *rows);
    rows[0] = (Row){{"CONTEXT", "NAMESPACE", "KIND", "NAME", "VERDICT", "FINDINGS", "UNCHECKED",
                     "HEALTH", "BECAUSE"}};
    for (size_t i = 0; i < count; i++)
        rows[i + 1] = row_of(list[i]);
    put_rows(out, rows, count + 1, json_array_size(results->contexts) > 1 ? CONTEXT : NAMESPACE);
    for (size_t i = 1; i <= count; i++)
        for (size_t column = 0; column < COLUMNS; column++)
            free(rows[i].cells[column]);
    free(rows);
    free(list);
}
