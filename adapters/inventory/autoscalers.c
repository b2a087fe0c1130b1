/* Finds the autoscalers that users have pointed at an operator's workloads. */
#include "inventory/autoscalers.h"

#define AUTOSCALER_VERSION "autoscaling/v2"
#define AUTOSCALER_KIND "HorizontalPodAutoscaler"

static bool has_replica_drift(const ReportObject *object)
{
    EACH_IN (finding, object->findings)
        if (same_text(finding->path, "spec.replicas"))
            return true;
    return false;
}

const char *namespace_of_replica_drift(const Report *report)
{
    EACH_IN (object, report->objects)
        if (has_replica_drift(object))
            return object->identity.namespace;
    return NULL;
}

static bool is_among(const json_t *objects, const Stored *autoscaler)
{
    const json_t *object;
    EACH_ITEM (object, objects)
        if (same_text(text_at(object, "kind"), autoscaler->kind) &&
            same_text(text_at(object, "metadata.name"), autoscaler->name))
            return true;
    return false;
}

/* In files, the workload or its autoscaler may omit the namespace, and they still match. */
static void add_autoscalers_of(json_t *objects, const Store *store, Identity workload)
{
    Matches found = {0};
    Identity pattern = {AUTOSCALER_VERSION, AUTOSCALER_KIND,
                        *workload.namespace ? workload.namespace : NULL};
    store_select(store, pattern, &found);
    if (pattern.namespace)
        store_select(store, (Identity){AUTOSCALER_VERSION, AUTOSCALER_KIND, ""}, &found);
    for (size_t i = 0; i < found.count; i++) {
        Failure ignored;
        json_t *autoscaler = store_parse(found.items[i], false, &ignored);
        if (same_text(text_at(autoscaler, "spec.scaleTargetRef.name"), workload.name) &&
            !is_among(objects, found.items[i]))
            json_array_append(objects, autoscaler);
        json_decref(autoscaler);
    }
    free(found.items);
}

bool add_autoscalers(json_t *objects, const Inventory *inventory, const Report *report)
{
    const Store *store = inventory->autoscalers ? inventory->autoscalers : inventory->store;
    size_t before = json_array_size(objects);
    EACH_IN (object, report->objects)
        if (has_replica_drift(object))
            add_autoscalers_of(objects, store, object->identity);
    return json_array_size(objects) > before;
}

Inventory inventory_with_autoscalers(const Cluster *cluster, const char *namespace)
{
    Inventory inventory = cluster->inventory;
    inventory.autoscalers = store_new();
    Target target = {AUTOSCALER_VERSION, AUTOSCALER_KIND, .namespace = namespace};
    ListHandler handler = {keep_in_store, NULL, inventory.autoscalers};
    inventory.may_lack_autoscalers = !cluster_list_target(cluster, target, &handler, &(Failure){0});
    return inventory;
}

void note_unlisted_autoscalers(json_t **unavailable, const Inventory *inventory)
{
    if (!inventory->may_lack_autoscalers)
        return;
    *unavailable = *unavailable ? *unavailable : json_array();
    json_array_append_new(*unavailable, json_pack("{ss}", "kind", AUTOSCALER_KIND));
}
