/* Shows what goes with a resource that the edit removes or renames. */
#include "plan/internal.h"

#include "check/report_builder.h"
#include "recording/objects.h"

typedef struct {
    const Inventory *inventory;
    const json_t *resource;
    const json_t *objects;
    const CheckInput *input; /* NULL if there is no spec. */
} Removal;

/* The cluster keeps an object as long as one of its owners is left. */
static bool has_only_owners_among(const json_t *object, const json_t *going)
{
    const json_t *owner;
    EACH_ITEM (owner, dig(object, "metadata.ownerReferences"))
        if (!find_named(going, name_in(owner)))
            return false;
    return true;
}

/* The resource, and then all that the cluster deletes with it. */
static json_t *objects_that_go(const LiveStore *source, const json_t *resource)
{
    json_t *going = json_pack("[O]", resource), *owner, *object;
    EACH_ITEM (owner, going) {
        json_t *owned = live_owned_by(source, owner);
        EACH_ITEM (object, owned)
            if (has_only_owners_among(object, going) && !find_named(going, name_of(object)))
                json_array_append(going, object);
        json_decref(owned);
    }
    return going;
}

static ReportBuilder *removal_job(Pool *pool, const void *context)
{
    const Removal *removal = context;
    specdrift_options options = inventory_options(removal->inventory, NULL);
    ReportBuilder *builder =
        report_builder_new(pool, removal->resource, checked_options(pool, &options));
    builder->context.live_objects = removal->objects;
    const json_t *object;
    EACH_ITEM (object, removal->objects) {
        bool holds_data = removal->input && is_workload_kind(name_of(object).kind) &&
                          pods_hold_data(removal->inventory, removal->input, object);
        report_add_left_over(builder, object, NULL, (DataRules){.is_in_pods = holds_data});
    }
    report_conclude(builder);
    return builder;
}

/* A new resource beside it with the same kind, if there is just one. */
static const char *new_name_of(const ResourceEdit *removed, ResourceEdits edits)
{
    Identity old = name_of(removed->resource);
    const char *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < edits.count; i++) {
        Identity name = name_of(edits.items[i].resource);
        if (!edits.items[i].live && same_text(name.kind, old.kind) &&
            same_text(name.namespace, old.namespace)) {
            found = name.name;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

static void predict_removal(const LiveStore *source, const ResourceEdit *edit, const char *new_name)
{
    const json_t *resource = edit->resource;
    const Inventory *inventory = &source->cluster.inventory;
    Identity name = name_of(resource);
    Store *store = store_new();
    CheckInput input = {0};
    bool has_spec = catalog_find(inventory->catalog, name.api_version, name.kind) &&
                    check_input_gather(&input, inventory, must((void *)store_json(store, resource)),
                                       &(Failure){0});
    json_t *objects = objects_that_go(source, resource);
    Report *report = NULL;
    specdrift_error error;
    Removal removal = {inventory, resource, objects, has_spec ? &input : NULL};
    if (report_run(&report, removal_job, &removal, &error) == SPECDRIFT_OK) {
        complete_report(report, inventory, NULL);
        describe_edit(report, edit);
        report->is_removed = true;
        report->replaced_by = new_name;
        results_put(source->cluster.results, report);
    } else {
        catalog_hide_cause(inventory->catalog, &error);
        results_add_error(source->cluster.results, "%s %s: %s", name.kind, name.name,
                          error.message);
    }
    specdrift_report_free(report);
    json_decref(objects);
    check_input_free(&input);
    store_free(store);
}

void predict_removals(LiveStore *source, ResourceEdits edits)
{
    source->wanted_names = "";
    for (size_t i = 0; i < edits.count; i++) {
        if (!edits.items[i].is_removed)
            continue;
        live_read(source, "v1", "PersistentVolumeClaim", READ_REQUIRED);
        live_read_common_kinds(source);
        predict_removal(source, &edits.items[i], new_name_of(&edits.items[i], edits));
    }
    source->wanted_names = NULL;
}
