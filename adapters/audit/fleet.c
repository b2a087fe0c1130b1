#include "audit/fleet.h"

#include "support/terminal.h"

static void open_context(Fleet *fleet, const FleetOptions *options, const char *context,
                         Results *results)
{
    if (context && fleet_survey(fleet, context))
        return;
    ClientOptions client = options->client;
    client.context = context;
    Survey *survey = APPEND(fleet->surveys, fleet->count);
    if (!survey_open(survey, options->catalog, &client, &options->selection, results)) {
        survey_close(survey);
        fleet->count--;
    }
}

Fleet fleet_open(const FleetOptions *options, Results *results)
{
    Fleet fleet = {0};
    if (!options->all_contexts) {
        for (size_t i = 0; i == 0 || i < options->contexts.count; i++)
            open_context(&fleet, options,
                         options->contexts.count ? options->contexts.items[i] : NULL, results);
        return fleet;
    }
    Failure failure = {"the kubeconfig has no contexts"};
    json_t *contexts = client_contexts(&options->client, &failure);
    size_t i;
    const json_t *context;
    json_array_foreach (contexts, i, context)
        open_context(&fleet, options, json_string_value(context), results);
    if (!json_array_size(contexts))
        results_add_error(results, "%s", failure.message);
    json_decref(contexts);
    return fleet;
}

void fleet_close(Fleet *fleet)
{
    for (size_t i = 0; i < fleet->count; i++)
        survey_close(&fleet->surveys[i]);
    free(fleet->surveys);
}

Survey *fleet_survey(const Fleet *fleet, const char *context)
{
    for (size_t i = 0; i < fleet->count; i++)
        if (equal(fleet->surveys[i].inventory.context, context))
            return &fleet->surveys[i];
    return NULL;
}

void wait_to_settle(double seconds)
{
    show_progress("Waiting %g s for the operators to settle", seconds);
    pause_unless(NULL, seconds);
    show_progress("%s", "");
}

/* A resource that is to be looked at again. */
typedef struct {
    char *key;
    json_int_t generation;
    bool is_seen_again;
} Suspect;

static json_int_t generation_of(const Stored *resource)
{
    Failure ignored;
    json_t *parsed = store_parse(resource, NULL, false, &ignored);
    json_int_t generation = json_integer_value(json_at(parsed, "metadata.generation"));
    json_decref(parsed);
    return generation;
}

static bool is_amiss(const Results *results, const char *key)
{
    const Result *result = table_get(&results->table, key);
    return result && (result->tally.drifted || result->tally.blocked);
}

static bool has_listed_all_resources(const Survey *survey)
{
    const Catalog *catalog = survey->inventory.catalog;
    for (size_t i = 0; i < catalog->count; i++)
        if (survey_is_unreadable(survey, catalog->operators[i].kind))
            return false;
    return true;
}

static void look_first(Survey *survey, Table *suspects)
{
    Matches resources = survey_read(survey, NULL);
    survey_inspect_all(survey, resources);
    survey_inspect_crds(survey);
    if (!resources.count)
        survey_explain_nothing(survey);
    if (has_listed_all_resources(survey))
        require_names(survey->selection.names, resources, survey->prefix, "", survey->results);
    for (size_t i = 0; suspects && i < resources.count; i++) {
        char *key = survey_key(survey, resources.items[i]);
        if (!is_amiss(survey->results, key)) {
            free(key);
            continue;
        }
        Suspect *suspect = xcalloc(1, sizeof *suspect);
        *suspect = (Suspect){key, generation_of(resources.items[i])};
        table_set(suspects, key, suspect);
    }
    free(resources.items);
}

static void report_as_busy(const Survey *survey, const Stored *resource, const char *key)
{
    json_t *entry = result_entry(table_get(&survey->results->table, key));
    json_t *skipped =
        entry_with_verdict(resource, "skipped",
                           "it was edited during the audit, so its operator may still be at work");
    json_object_del(entry, "health");
    json_object_update(entry, skipped);
    results_put(survey->results, entry);
    json_decref(skipped);
    json_decref(entry);
}

static void judge_again(const Survey *survey, Matches resources, const Table *suspects)
{
    survey_inspect_all(survey, resources);
    for (size_t i = 0; i < resources.count; i++) {
        char *key = survey_key(survey, resources.items[i]);
        Suspect *suspect = table_get(suspects, key);
        suspect->is_seen_again = true;
        if (is_amiss(survey->results, key) &&
            generation_of(resources.items[i]) != suspect->generation)
            report_as_busy(survey, resources.items[i], key);
        free(key);
    }
}

static void remove_deleted(const Survey *survey, const Table *suspects)
{
    void **all = table_values(suspects);
    for (size_t i = 0; i < suspects->count; i++) {
        const Suspect *suspect = all[i];
        if (!suspect->is_seen_again)
            results_remove(survey->results, suspect->key);
    }
    free(all);
}

/* A second look that sees less than the first clears nobody. */
static void look_again(Survey *survey, const Table *suspects)
{
    size_t losses = survey->losses;
    Matches resources = survey_read(survey, suspects);
    if (survey->losses == losses) {
        judge_again(survey, resources, suspects);
        remove_deleted(survey, suspects);
    }
    free(resources.items);
}

static void free_suspects(Table *suspects)
{
    void **all = table_values(suspects);
    for (size_t i = 0; i < suspects->count; i++) {
        free(((Suspect *)all[i])->key);
        free(all[i]);
    }
    free(all);
    table_clear(suspects);
}

void fleet_audit(const Fleet *fleet, double settle)
{
    Table *suspects = xcalloc(fleet->count, sizeof *suspects);
    bool any = false;
    for (size_t i = 0; i < fleet->count; i++) {
        look_first(&fleet->surveys[i], settle > 0 ? &suspects[i] : NULL);
        any |= suspects[i].count > 0;
    }
    if (any)
        wait_to_settle(settle);
    for (size_t i = 0; i < fleet->count; i++) {
        if (suspects[i].count)
            look_again(&fleet->surveys[i], &suspects[i]);
        free_suspects(&suspects[i]);
    }
    free(suspects);
}
