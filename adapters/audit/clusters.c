/* Audits each cluster, waits for the operators to settle, and checks what had drifted again. */
#include "audit/clusters.h"

#include "support/terminal.h"

static void open_context(Clusters *clusters, const ClustersOptions *options, const char *context,
                         Results *results)
{
    if (context && clusters_find(clusters, context))
        return;
    json_t *name = context ? json_of_text(context) : NULL;
    if (name && !has_item(results->contexts, name))
        json_array_append(results->contexts, name);
    json_decref(name);
    ClientOptions client = options->client;
    client.context = context;
    Cluster *cluster = APPEND(clusters->items, clusters->count);
    if (!cluster_open(cluster, options->catalog, &client, &options->selection, results)) {
        cluster_close(cluster);
        clusters->count--;
    }
}

Clusters clusters_open(const ClustersOptions *options, Results *results)
{
    Clusters clusters = {0};
    if (!options->all_contexts) {
        for (size_t i = 0; i == 0 || i < options->contexts.count; i++)
            open_context(&clusters, options,
                         options->contexts.count ? options->contexts.items[i] : NULL, results);
        return clusters;
    }
    Failure failure = {"the kubeconfig has no contexts"};
    json_t *contexts = client_contexts(&options->client, &failure);
    size_t i;
    const json_t *context;
    json_array_foreach (contexts, i, context)
        open_context(&clusters, options, json_string_value(context), results);
    if (!json_array_size(contexts))
        results_add_error(results, "%s", failure.message);
    json_decref(contexts);
    return clusters;
}

void clusters_close(Clusters *clusters)
{
    for (size_t i = 0; i < clusters->count; i++)
        cluster_close(&clusters->items[i]);
    free(clusters->items);
}

Cluster *clusters_find(const Clusters *clusters, const char *context)
{
    for (size_t i = 0; i < clusters->count; i++)
        if (same_text(clusters->items[i].inventory.context, context))
            return &clusters->items[i];
    return NULL;
}

void wait_to_settle(double seconds)
{
    show_progress("Waiting %g s for the operators to settle", seconds);
    pause_unless(NULL, seconds);
    show_progress("%s", "");
}

/* A resource that was drifted or blocked in the first pass. */
typedef struct {
    char *key;
    json_int_t generation;
    bool is_seen_again;
} Recheck;

static json_int_t generation_of(const Stored *resource)
{
    Failure ignored;
    json_t *parsed = store_parse(resource, false, &ignored);
    json_int_t generation = json_integer_value(dig(parsed, "metadata.generation"));
    json_decref(parsed);
    return generation;
}

static bool is_drifted_or_blocked(const Results *results, const char *key)
{
    const Result *result = table_get(&results->table, key);
    return result && (result->counts.drifted || result->counts.blocked);
}

static bool has_listed_all_resources(const Cluster *cluster)
{
    const Catalog *catalog = cluster->inventory.catalog;
    for (size_t i = 0; i < catalog->count; i++)
        if (cluster_is_unreadable(cluster, catalog->operators[i].kind))
            return false;
    return true;
}

static void first_pass(Cluster *cluster, Table *rechecks)
{
    Matches resources = cluster_list(cluster, NULL);
    cluster_inspect_all(cluster, resources);
    cluster_inspect_crds(cluster);
    if (!resources.count)
        cluster_explain_nothing(cluster);
    if (has_listed_all_resources(cluster))
        require_names(&cluster->selection, resources, cluster->prefix, "", cluster->results);
    for (size_t i = 0; rechecks && i < resources.count; i++) {
        char *key = cluster_key(cluster, resources.items[i]);
        if (!is_drifted_or_blocked(cluster->results, key)) {
            free(key);
            continue;
        }
        Recheck *recheck = xcalloc(1, sizeof *recheck);
        *recheck = (Recheck){key, generation_of(resources.items[i])};
        table_set(rechecks, key, recheck);
    }
    free(resources.items);
}

static void report_as_edited(const Cluster *cluster, const char *key)
{
    Report *compared = result_report(table_get(&cluster->results->table, key));
    Report *skipped =
        report_with_verdict(compared->identity, VERDICT_SKIPPED,
                            "it was edited during the audit, so its operator may still be at work");
    skipped->spec = compared->spec;
    skipped->context = compared->context;
    results_put(cluster->results, skipped);
    specdrift_report_free(skipped);
    specdrift_report_free(compared);
}

static void inspect_again(const Cluster *cluster, Matches resources, const Table *rechecks)
{
    cluster_inspect_all(cluster, resources);
    for (size_t i = 0; i < resources.count; i++) {
        char *key = cluster_key(cluster, resources.items[i]);
        Recheck *recheck = table_get(rechecks, key);
        recheck->is_seen_again = true;
        if (is_drifted_or_blocked(cluster->results, key) &&
            generation_of(resources.items[i]) != recheck->generation)
            report_as_edited(cluster, key);
        free(key);
    }
}

static void remove_deleted(const Cluster *cluster, const Table *rechecks)
{
    void **all = table_values(rechecks);
    for (size_t i = 0; i < rechecks->count; i++) {
        const Recheck *recheck = all[i];
        if (!recheck->is_seen_again)
            results_remove(cluster->results, recheck->key);
    }
    free(all);
}

/*
 * If a kind became unreadable since the first pass, the first verdicts stand: objects that can't be
 * seen are no proof that the drift is gone.
 */
static void second_pass(Cluster *cluster, const Table *rechecks)
{
    size_t list_failures = cluster->list_failures;
    Matches resources = cluster_list(cluster, rechecks);
    if (cluster->list_failures == list_failures) {
        inspect_again(cluster, resources, rechecks);
        remove_deleted(cluster, rechecks);
    }
    free(resources.items);
}

static void free_rechecks(Table *rechecks)
{
    void **all = table_values(rechecks);
    for (size_t i = 0; i < rechecks->count; i++) {
        free(((Recheck *)all[i])->key);
        free(all[i]);
    }
    free(all);
    table_clear(rechecks);
}

void clusters_audit(const Clusters *clusters, double settle)
{
    Table *rechecks = xcalloc(clusters->count, sizeof *rechecks);
    bool any = false;
    for (size_t i = 0; i < clusters->count; i++) {
        first_pass(&clusters->items[i], settle > 0 ? &rechecks[i] : NULL);
        any |= rechecks[i].count > 0;
    }
    if (any)
        wait_to_settle(settle);
    for (size_t i = 0; i < clusters->count; i++) {
        if (rechecks[i].count)
            second_pass(&clusters->items[i], &rechecks[i]);
        free_rechecks(&rechecks[i]);
    }
    free(rechecks);
}
