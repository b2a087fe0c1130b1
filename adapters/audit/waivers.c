/* Finds the waivers that have expired, that match nothing, or that hide what a resource sets. */
#include "audit/waivers.h"

#include "report/formats.h"

#include <time.h>

#define RULES_ANNOTATION "specdrift/ignore"

/* To find a waiver's line, its file is read again. Later ones are named by their number alone. */
enum { MOST_LOCATED = 50 };

static const json_t *waivers_of(const Catalog *catalog)
{
    return json_at(catalog->rules, "waivers");
}

static bool has_expired(const json_t *waiver)
{
    char today[sizeof "2030-12-31"] = "";
    struct tm parts;
    strftime(today, sizeof today, "%Y-%m-%d", gmtime_r(&(time_t){time(NULL)}, &parts));
    return json_at(waiver, "expires") && strcmp(text_at(waiver, "expires"), today) < 0;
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
static void mark_used(const json_t *entry, bool *used, size_t first, size_t count)
{
    size_t i, j;
    const json_t *object, *note;
    json_array_foreach (json_at(entry, "objects"), i, object)
        json_array_foreach (json_at(object, "notes"), j, note) {
            size_t position = (size_t)json_integer_value(json_at(note, "waiver"));
            if (json_at(note, "waiver") && position >= first && position - first < count)
                used[position - first] = true;
        }
}

/* ---- A resource's own waivers ---- */

static void add_own_warning(json_t *entry, size_t index, char *why)
{
    if (!json_at(entry, "waiverWarnings"))
        json_object_set_new(entry, "waiverWarnings", json_array());
    json_array_append_new(json_at(entry, "waiverWarnings"),
                          json_sprintf("waiver %zu of its annotation %s", index + 1, why));
    free(why);
}

void review_own_waivers(json_t *entry, const Catalog *catalog, const json_t *resource)
{
    const char *annotation = json_string_value(
        json_object_get(json_at(resource, "metadata.annotations"), RULES_ANNOTATION));
    const char *verdict = text_at(entry, "verdict");
    if (!annotation || !(equal(verdict, "in-sync") || equal(verdict, "drifted")))
        return;
    json_t *rules = json_loads(annotation, 0, NULL);
    const json_t *waivers = json_at(rules, "waivers"), *waiver;
    bool *used = xcalloc(json_array_size(waivers) + 1, sizeof *used);
    mark_used(entry, used, json_array_size(waivers_of(catalog)), json_array_size(waivers));
    size_t i;
    json_array_foreach (waivers, i, waiver)
        if (!used[i])
            add_own_warning(entry, i, why_unused(catalog, waiver));
    free(used);
    json_decref(rules);
}

/* ---- The warnings of a run ---- */

static void warn(Results *results, const char *format, ...) FORMATTED(2);

static void warn(Results *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(results->waiver_warnings, json_of_text(text));
    free(text);
}

static void warn_of_entry(Results *results, const json_t *entry)
{
    char *label = label_in_context(entry);
    size_t i, j;
    const json_t *object, *note, *warning;
    json_array_foreach (json_at(entry, "waiverWarnings"), i, warning)
        warn(results, "%s: %s", label, json_string_value(warning));
    json_array_foreach (json_at(entry, "objects"), i, object)
        json_array_foreach (json_at(object, "notes"), j, note) {
            char *fields = because_of(note);
            if (*fields && equal(text_at(note, "type"), "waived"))
                warn(results, "%s: a manager's waiver hides that %s does not reach %s of %s %s",
                     label, fields, text_at(note, "path"), text_at(object, "kind"),
                     text_at(object, "name"));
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
    return selection_includes(&by_namespace, (ObjectName){.namespace = namespace}) &&
           !(picks_resources && (*name || *namespace));
}

static void warn_of_unused(Results *results, const Catalog *catalog, size_t position)
{
    const json_t *origin = json_array_get(catalog->waiver_origins, position);
    const char *file = text_at(origin, "file");
    size_t index = (size_t)json_integer_value(json_at(origin, "index"));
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
        json_t *entry = counts->waived || counts->waiver_warnings ? result_entry(*each) : NULL;
        mark_used(entry, used, 0, count);
        if (entry)
            warn_of_entry(results, entry);
        json_decref(entry);
    }
    const json_t *waiver;
    json_array_foreach (waivers_of(catalog), i, waiver)
        if (has_compared && !used[i] && is_in_reach(selection, waiver))
            warn_of_unused(results, catalog, i);
    free(list);
    free(used);
}
