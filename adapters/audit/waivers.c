/* Finds the waivers that have expired, that match nothing, or that hide what a resource sets. */
#include "audit/waivers.h"

#include "report/formats.h"

#include <time.h>

#define RULES_ANNOTATION "specdrift/ignore"

/* To find a waiver's line, its file is read again. Later ones are named by their number alone. */
enum { MOST_LOCATED = 50 };

static const json_t *waivers_of(const Catalog *catalog)
{
    return dig(catalog->rules, "waivers");
}

static bool has_expired(const json_t *waiver)
{
    char today[sizeof "2030-12-31"] = "";
    struct tm parts;
    strftime(today, sizeof today, "%Y-%m-%d", gmtime_r(&(time_t){time(NULL)}, &parts));
    return dig(waiver, "expires") && strcmp(text_at(waiver, "expires"), today) < 0;
}

/* The caller frees the text. */
static char *why_unused(const Catalog *catalog, const json_t *waiver)
{
    Buffer text = {0};
    if (has_expired(waiver))
        buffer_printf(&text, "expired on %s", text_at(waiver, "expires"));
    else
        buffer_add_text(&text, "matches nothing in this run");
    if (!catalog->hide_values)
        buffer_printf(&text, " (%s)", text_at(waiver, "reason"));
    return buffer_take(&text);
}

/* `used` has a flag for each of `count` waivers, the first of which has the position `first`. */
static void mark_used(const Report *report, bool *used, size_t first, size_t count)
{
    EACH_IN (object, report->objects)
        EACH_IN (note, object->notes)
            if (note->waiver > first && note->waiver - first <= count)
                used[note->waiver - first - 1] = true;
}

/* ---- A resource's own waivers ---- */

static void add_own_warning(Report *report, size_t index, char *why)
{
    if (!report->waiver_warnings)
        report->waiver_warnings = new_array(&report->pool);
    json_array_append_new(report->waiver_warnings,
                          json_sprintf("waiver %zu of its annotation %s", index + 1, why));
    free(why);
}

void review_own_waivers(Report *report, const Catalog *catalog, const json_t *resource)
{
    const char *annotation =
        json_string_value(json_object_get(dig(resource, "metadata.annotations"), RULES_ANNOTATION));
    if (!annotation || !was_compared(report))
        return;
    json_t *rules = json_loads(annotation, 0, NULL);
    const json_t *waivers = dig(rules, "waivers"), *waiver;
    bool *used = xcalloc(json_array_size(waivers) + 1, sizeof *used);
    mark_used(report, used, json_array_size(waivers_of(catalog)), json_array_size(waivers));
    size_t i;
    json_array_foreach (waivers, i, waiver)
        if (!used[i])
            add_own_warning(report, i, why_unused(catalog, waiver));
    free(used);
    json_decref(rules);
}

/* ---- The warnings of a run ---- */

static void warn(Results *results, const char *format, ...) PRINTF_LIKE(2);

static void warn(Results *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(results->waiver_warnings, json_of_text(text));
    free(text);
}

static void warn_of_resource(Results *results, const Report *report)
{
    char *label = label_in_context(report);
    const json_t *warning;
    EACH_ITEM (warning, report->waiver_warnings)
        warn(results, "%s: %s", label, json_string_value(warning));
    EACH_IN (object, report->objects)
        EACH_IN (note, object->notes) {
            char *fields = because_of(note->because);
            if (*fields && note->type == NOTE_WAIVED)
                warn(results, "%s: a manager's waiver hides that %s does not reach %s of %s %s",
                     label, fields, note->path, object->identity.kind, object->identity.name);
            free(fields);
        }
    free(label);
}

/* A waiver for a resource that was not selected had no chance to match. */
static bool is_in_reach(const Selection *selection, const json_t *waiver)
{
    const char *namespace = text_at(waiver, "namespace"), *name = text_at(waiver, "resource");
    Selection by_namespace = {selection->namespace,
                              .excluded_namespaces = selection->excluded_namespaces};
    bool picks_resources = selection->names.count || selection->selector;
    /* A resource that is named without its namespace may be in one that was left out. */
    if (*name && !*namespace && (selection->namespace || selection->excluded_namespaces.count))
        return false;
    return selection_includes(&by_namespace, (Identity){.namespace = namespace}) &&
           !(picks_resources && (*name || *namespace));
}

static void warn_of_unused(Results *results, const Catalog *catalog, size_t position)
{
    const json_t *origin = json_array_get(catalog->waiver_origins, position);
    const char *file = text_at(origin, "file");
    size_t index = (size_t)json_integer_value(dig(origin, "index"));
    char *pointer = xprintf("/waivers/%zu", index);
    char *why = why_unused(catalog, json_array_get(waivers_of(catalog), position));
    int line = json_array_size(results->waiver_warnings) < MOST_LOCATED
                   ? document_locate(file, (Position){0}, pointer, -1).line
                   : 0;
    if (line)
        warn(results, "%s:%d: this waiver %s", file, line, why);
    else
        warn(results, "%s: waiver %zu %s", file, index + 1, why);
    free(why);
    free(pointer);
}

void review_waivers(Results *results, const Catalog *catalog, const Selection *selection)
{
    size_t count = json_array_size(waivers_of(catalog)), i;
    bool *used = xcalloc(count + 1, sizeof *used), has_compared = false;
    json_array_clear(results->waiver_warnings);
    const Result **list = results_list(results);
    for (const Result **each = list; *each; each++) {
        const Counts *counts = &(*each)->counts;
        has_compared |= counts->in_sync || counts->drifted;
        Report *report = counts->waived || counts->waiver_warnings ? result_report(*each) : NULL;
        if (!report)
            continue;
        mark_used(report, used, 0, count);
        warn_of_resource(results, report);
        specdrift_report_free(report);
    }
    const json_t *waiver;
    json_array_foreach (waivers_of(catalog), i, waiver)
        if (has_compared && !used[i] && is_in_reach(selection, waiver))
            warn_of_unused(results, catalog, i);
    free(list);
    free(used);
}
