/* Audits edited resources against today's objects, going by their specs. */
#include "audit/cluster_inspection.h"
#include "plan/internal.h"

/* A malformed resource needs nothing, and is reported when it is checked. */
static json_t *needs_of(const Source *source, const json_t *edits)
{
    const Inventory *inventory = &source->cluster.inventory;
    json_t *all = json_array(), *resource;
    EACH_ITEM (resource, edits) {
        const Operator *operator_ =
            catalog_find(inventory->catalog, name_of(resource).api_version, name_of(resource).kind);
        specdrift_options options = inventory_options(inventory, operator_);
        json_t *needs;
        specdrift_needs(&needs, operator_->spec, resource, &options, NULL);
        json_array_extend(all, needs);
        json_decref(needs);
    }
    return all;
}

/* A kind is listed once, so a Secret that is needed whole comes before one that is not. */
static void read_needs(Source *source, const json_t *needs)
{
    const json_t *need;
    EACH_ITEM (need, needs)
        source_add_namespace(source, name_in(need).namespace);
    source_forget(source);
    EACH_ITEM (need, needs)
        if (!json_at(need, "metadataOnly"))
            source_read(source, name_in(need).api_version, name_in(need).kind,
                        READ_REQUIRED | READ_SECRET_DATA);
    EACH_ITEM (need, needs)
        source_read(source, name_in(need).api_version, name_in(need).kind, READ_REQUIRED);
}

typedef struct {
    Store *store;
    Matches resources;
} Keeping;

static bool keep_resource(const RawObject *object, void *context, Failure *failure)
{
    (void)failure;
    Keeping *keeping = context;
    *APPEND(keeping->resources.items, keeping->resources.count) = store_put(keeping->store, object);
    return true;
}

void predict_with_specs(Source *source, const json_t *edits)
{
    json_t *needs = needs_of(source, edits), *resource, *kept = json_object();
    read_needs(source, needs);
    Keeping keeping = {source->cluster.inventory.store};
    EACH_ITEM (resource, edits) {
        ObjectName name = name_of(resource);
        char *key = result_key("", name.kind, name.namespace, name.name);
        Failure failure;
        if (json_object_get(kept, key))
            results_add_error(source->cluster.results, "%s %s is edited twice", name.kind,
                              name.name);
        else if (!raw_object_of(resource, keep_resource, &keeping, &failure))
            cluster_fail(&source->cluster, &failure);
        json_object_set_new(kept, key, json_true());
        free(key);
    }
    if (source->is_cluster)
        cluster_inspect_all(&source->cluster, keeping.resources);
    else
        inspect_all(&source->cluster.inventory, keeping.resources, source->cluster.results);
    free(keeping.resources.items);
    json_decref(kept);
    json_decref(needs);
}
