/* Reads the live objects that edited resources need, and checks a resource as an audit would. */
#include "audit/cluster_inspection.h"
#include "plan/internal.h"

/* A need with no name takes any object of its kind, unless it is only for those that are owned. */
static bool needs_every_config_map(const json_t *needs)
{
    const json_t *need;
    EACH_ITEM (need, needs)
        if (same_text(name_in(need).kind, "ConfigMap") && !name_in(need).name &&
            !same_text(text_at(need, "role"), "owned"))
            return true;
    return false;
}

static void read_need(LiveStore *source, const json_t *need, unsigned flags)
{
    live_read(source, name_in(need).api_version, name_in(need).kind,
              flags | (dig(need, "optional") ? 0 : READ_REQUIRED));
}

/* A kind is listed once, so a Secret that is needed whole comes before one that is not. */
void read_needs(LiveStore *source, const json_t *needs)
{
    const json_t *need;
    char *names = must(json_dumps(needs, JSON_COMPACT));
    live_forget(source);
    source->wanted_names = needs_every_config_map(needs) ? NULL : names;
    EACH_ITEM (need, needs)
        if (!dig(need, "metadataOnly"))
            read_need(source, need, READ_SECRET_DATA);
    EACH_ITEM (need, needs)
        read_need(source, need, 0);
    source->wanted_names = NULL;
    free(names);
}

Inspection inspect_resource(const LiveStore *source, const json_t *resource,
                            const RecordedResource *fresh)
{
    Store *store = store_new();
    const Stored *stored = must((void *)store_json(store, resource));
    Recorded recorded =
        fresh ? (Recorded){fresh->verdict ? NULL : fresh->recording, fresh->verdict, fresh->reason}
              : (Recorded){0};
    Cluster cluster = source->cluster;
    cluster.inventory.recorded = fresh ? &recorded : NULL;
    Inspection inspection = source->is_cluster ? cluster_inspect(&cluster, stored)
                                               : inspect(&cluster.inventory, stored);
    inspection.input.recorded = NULL;
    store_free(store);
    return inspection;
}
