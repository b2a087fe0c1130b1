/* Stores each resource's report entry in compressed form, and counts the verdicts. */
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

char *entry_key(const json_t *entry)
{
    return result_key(text_at(entry, "context"), text_at(entry, "kind"),
                      text_at(entry, "namespace"), text_at(entry, "name"));
}

char *context_prefix(const char *context)
{
    return xprintf("context %s: ", context);
}

bool is_always_shown(const json_t *note)
{
    return equal(text_at(note, "type"), "ignored") || equal(text_at(note, "type"), "admitted");
}

bool is_about_operator(const json_t *note)
{
    return equal(text_at(note, "type"), "unverified") || equal(text_at(note, "type"), "operator");
}

static void count_notes(Result *result, const json_t *holder)
{
    size_t i;
    const json_t *note;
    json_array_foreach (json_object_get(holder, "notes"), i, note) {
        result->counts.notes++;
        result->counts.of_operator += is_about_operator(note);
        result->counts.foreign += equal(text_at(note, "type"), "foreign");
        result->counts.unchecked += equal(text_at(note, "type"), "unchecked");
        result->counts.waived += equal(text_at(note, "type"), "waived");
        result->counts.ignored += equal(text_at(note, "type"), "ignored");
        result->is_quiet &= !is_always_shown(note);
    }
}

static void summarise(Result *result, const json_t *entry)
{
    const char *verdict = text_at(entry, "verdict");
    const char *health = text_at(entry, "health.status");
    result->counts = (Counts){
        .resources = 1,
        .in_sync = equal(verdict, "in-sync"),
        .drifted = equal(verdict, "drifted"),
        .blocked = equal(verdict, "blocked"),
        .skipped = equal(verdict, "skipped"),
        .errors = equal(verdict, "error"),
        .not_compared = equal(verdict, "unchecked"),
        .waiver_warnings = json_array_size(json_at(entry, "waiverWarnings")),
        .without_managed_fields =
            (size_t)json_integer_value(json_at(entry, "withoutManagedFields")),
        .unhealthy = *health && !equal(health, "Current"),
    };
    result->is_quiet = result->counts.in_sync && !equal(health, "Failed");
    count_notes(result, entry);
    size_t i;
    const json_t *object;
    json_array_foreach (json_object_get(entry, "objects"), i, object) {
        count_notes(result, object);
        result->is_quiet &= !json_object_get(object, "outcome");
        result->counts.objects += json_object_get(object, "health") != NULL;
    }
}

void results_put_as(Results *results, const char *key, const json_t *entry)
{
    char *text = must(json_dumps(entry, JSON_COMPACT));
    Result *result = xcalloc(1, sizeof *result + strlen(key) + 1);
    memcpy(result->key, key, strlen(key));
    summarise(result, entry);
    pthread_mutex_lock(&results->lock);
    result->text = compress_text(results->compressor, text, strlen(text));
    result_free(table_get(&results->table, key));
    table_set(&results->table, key, result);
    pthread_mutex_unlock(&results->lock);
    free(text);
}

void results_put(Results *results, const json_t *entry)
{
    char *key = entry_key(entry);
    results_put_as(results, key, entry);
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

json_t *result_entry(const Result *result)
{
    Buffer text = {0};
    decompress_text(result->text, &text);
    json_t *entry = json_loadb(text.bytes, text.length, JSON_ALLOW_NUL, NULL);
    buffer_free(&text);
    return entry;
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
