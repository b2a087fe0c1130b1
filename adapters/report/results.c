/* Stores each resource's report in compressed form, and counts the verdicts. */
#include "report/results.h"

#include "support/terminal.h"

void results_init(Results *results)
{
    *results = (Results){.compressor = compressor_new(),
                         .errors = json_array(),
                         .warnings = json_array(),
                         .waiver_warnings = json_array(),
                         .unaudited = json_array(),
                         .contexts = json_array()};
    pthread_mutex_init(&results->lock, NULL);
}

static void result_free(Result *result)
{
    if (result)
        free(result->text);
    free(result);
}

void results_free(Results *results)
{
    void **all = table_values(&results->table);
    for (size_t i = 0; i < results->table.count; i++)
        result_free(all[i]);
    free(all);
    table_clear(&results->table);
    compressor_free(results->compressor);
    json_decref(results->errors);
    json_decref(results->warnings);
    json_decref(results->waiver_warnings);
    json_decref(results->unaudited);
    json_decref(results->contexts);
    free(results->empty_reason);
    pthread_mutex_destroy(&results->lock);
}

char *result_key(const char *context, const char *kind, const char *namespace, const char *name)
{
    return xprintf("%s\t%s\t%s\t%s", context, namespace, name, kind);
}

char *report_key(const Report *report)
{
    return result_key(report->context, report->identity.kind, report->identity.namespace,
                      report->identity.name);
}

char *context_prefix(const char *context)
{
    return xprintf("context %s: ", context);
}

bool is_always_shown(const Note *note)
{
    return note->type == NOTE_IGNORED || note->type == NOTE_ADMITTED;
}

bool is_about_operator(const Note *note)
{
    return note->type == NOTE_UNVERIFIED || note->type == NOTE_OPERATOR;
}

static void count_notes(Result *result, Notes notes)
{
    EACH_IN (note, notes) {
        result->counts.notes++;
        result->counts.of_operator += is_about_operator(note);
        result->counts.foreign += note->type == NOTE_FOREIGN;
        result->counts.unchecked += note->type == NOTE_UNCHECKED;
        result->counts.waived += note->type == NOTE_WAIVED;
        result->counts.ignored += note->type == NOTE_IGNORED;
        result->is_quiet &= !is_always_shown(note);
    }
}

static void summarise(Result *result, const Report *report)
{
    Verdict verdict = result->verdict = report->verdict;
    result->counts = (Counts){
        .resources = 1,
        .in_sync = verdict == VERDICT_IN_SYNC,
        .drifted = verdict == VERDICT_DRIFTED,
        .blocked = verdict == VERDICT_BLOCKED,
        .skipped = verdict == VERDICT_SKIPPED,
        .errors = verdict == VERDICT_ERROR,
        .not_compared = verdict == VERDICT_UNCHECKED,
        .waiver_warnings = json_array_size(report->waiver_warnings),
        .without_managed_fields = report->without_managed_fields,
        .unhealthy = report->health.level > HEALTH_CURRENT,
    };
    result->is_quiet = verdict == VERDICT_IN_SYNC && report->health.level != HEALTH_FAILED;
    count_notes(result, report->notes);
    EACH_IN (object, report->objects) {
        count_notes(result, object->notes);
        result->is_quiet &= !object->outcome;
        result->counts.objects += object->health.level != HEALTH_NONE;
    }
}

void results_put_as(Results *results, const char *key, const Report *report)
{
    json_t *json = json_of_report(report, report->showing);
    char *text = must(json_dumps(json, JSON_COMPACT));
    json_decref(json);
    Result *result = xcalloc(1, sizeof *result + strlen(key) + 1);
    memcpy(result->key, key, strlen(key));
    summarise(result, report);
    pthread_mutex_lock(&results->lock);
    result->text = compress_text(results->compressor, text, strlen(text));
    result_free(table_get(&results->table, key));
    table_set(&results->table, key, result);
    pthread_mutex_unlock(&results->lock);
    free(text);
}

void results_put(Results *results, const Report *report)
{
    char *key = report_key(report);
    results_put_as(results, key, report);
    free(key);
}

void results_remove(Results *results, const char *key)
{
    pthread_mutex_lock(&results->lock);
    Result *result = table_get(&results->table, key);
    table_remove(&results->table, key);
    result_free(result);
    pthread_mutex_unlock(&results->lock);
}

void results_add_error(Results *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvprintf(format, arguments);
    va_end(arguments);
    json_t *message = json_of_text(text);
    pthread_mutex_lock(&results->lock);
    size_t count = json_array_size(results->errors);
    size_t at = 0;
    while (at < count && !json_equal(json_array_get(results->errors, at), message))
        at++;
    if (at == count) {
        json_array_append(results->errors, message);
        complain("%s", text);
    }
    pthread_mutex_unlock(&results->lock);
    json_decref(message);
    free(text);
}

const Result **results_list(const Results *results)
{
    size_t count = results->table.count;
    const Result **list = xrealloc(table_values(&results->table), count + 1, sizeof *list);
    list[count] = NULL;
    return list;
}

Report *result_report(const Result *result)
{
    Buffer text = {0};
    decompress_text(result->text, &text);
    json_t *json = json_loadb(text.bytes, text.length, JSON_ALLOW_NUL, NULL);
    buffer_free(&text);
    return report_of_json(json);
}

Counts results_count(const Results *results)
{
    Counts sum = {.errors = json_array_size(results->errors)};
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++) {
        const Counts *one = &(*result)->counts;
        sum.resources += one->resources;
        sum.in_sync += one->in_sync;
        sum.drifted += one->drifted;
        sum.blocked += one->blocked;
        sum.skipped += one->skipped;
        sum.errors += one->errors;
        sum.unchecked += one->unchecked;
        sum.not_compared += one->not_compared;
        sum.objects += one->objects;
        sum.notes += one->notes;
        sum.waived += one->waived;
        sum.ignored += one->ignored;
        sum.waiver_warnings += one->waiver_warnings;
        sum.unhealthy += one->unhealthy;
        sum.of_operator += one->of_operator;
        sum.foreign += one->foreign;
        sum.without_managed_fields += one->without_managed_fields;
    }
    free(list);
    return sum;
}
