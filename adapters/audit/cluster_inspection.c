/* Checks the resources and CRDs of one cluster. */
#include "audit/cluster_inspection.h"

#include "inventory/autoscalers.h"
#include "inventory/crds.h"

Inspection cluster_inspect(const Cluster *cluster, const Stored *resource)
{
    Inspection inspection = inspect(&cluster->inventory, resource);
    const char *namespace = namespace_of_replica_drift(inspection.report);
    if (namespace) {
        Inventory inventory = inventory_with_autoscalers(cluster, namespace);
        inspection_free(&inspection);
        inspection = inspect(&inventory, resource);
        store_free(inventory.autoscalers);
    }
    return inspection;
}

/* The namespace in which a checked resource's replicas differ, or NULL. The caller frees it. */
static char *where_replicas_differ(const Cluster *cluster, const Stored *resource)
{
    char *key = cluster_key(cluster, resource);
    const Result *result = table_get(&cluster->results->table, key);
    Report *report = result && result->counts.drifted ? result_report(result) : NULL;
    const char *namespace = report ? namespace_of_replica_drift(report) : NULL;
    char *copy = namespace ? xstrdup(namespace) : NULL;
    specdrift_report_free(report);
    free(key);
    return copy;
}

/* One list serves all the resources, so it covers every namespace if they are in several. */
static void inspect_again_with_autoscalers(const Cluster *cluster, Matches resources)
{
    Matches scaled = {0};
    char *namespace = NULL;
    bool in_several = false;
    for (size_t i = 0; i < resources.count; i++) {
        char *own = where_replicas_differ(cluster, resources.items[i]);
        if (!own)
            continue;
        *APPEND(scaled.items, scaled.count) = resources.items[i];
        in_several |= namespace && !same_text(namespace, own);
        free(namespace);
        namespace = own;
    }
    if (scaled.count) {
        Inventory inventory = inventory_with_autoscalers(cluster, in_several ? NULL : namespace);
        inspect_all(&inventory, scaled, cluster->results);
        store_free(inventory.autoscalers);
    }
    free(scaled.items);
    free(namespace);
}

void cluster_inspect_all(const Cluster *cluster, Matches resources)
{
    inspect_all(&cluster->inventory, resources, cluster->results);
    inspect_again_with_autoscalers(cluster, resources);
}

void cluster_inspect_crds(const Cluster *cluster)
{
    const Catalog *catalog = cluster->inventory.catalog;
    for (size_t i = 0; i < catalog->count; i++) {
        const Operator *operator_ = &catalog->operators[i];
        json_t *crd = cluster_get_crd(cluster, operator_);
        if (crd)
            inspect_crd(operator_, crd, cluster->inventory.context, cluster->results);
        json_decref(crd);
    }
}
