/* Answers the questions about an inventory that are the same for files and for a cluster. */
#include "inventory/inventory.h"

void inventory_free(Inventory *inventory)
{
    store_free(inventory->store);
    json_decref(inventory->unreadable_kinds);
    json_decref(inventory->crds);
    json_decref(inventory->operators);
}

Matches inventory_resources(const Inventory *inventory)
{
    Matches resources = {0};
    for (size_t i = 0; i < inventory->catalog->count; i++) {
        const Operator *operator_ = &inventory->catalog->operators[i];
        store_select(inventory->store, (Identity){operator_->api_version, operator_->kind},
                     &resources);
    }
    return resources;
}

bool is_selected(const Selection *selection, const Operator *operator_, Identity resource)
{
    return selection_includes(selection, resource) &&
           !has_word(selection->excluded_namespaces, operator_->objects_in);
}

specdrift_options inventory_options(const Inventory *inventory, const Operator *operator_)
{
    specdrift_options options = catalog_options(inventory->catalog, operator_);
    options.complete = inventory->complete;
    options.unreadable_kinds = inventory->unreadable_kinds;
    options.crds = inventory->crds ? inventory->crds : options.crds;
    return options;
}

const char *namespace_for(const Inventory *inventory, Identity resource)
{
    if (inventory->namespace)
        return inventory->namespace;
    Matches found = {0};
    const char *theirs = "default";
    store_owned_by(inventory->store, resource.kind, NULL, resource.name, &found);
    for (size_t i = 0; i < found.count; i++)
        theirs = *found.items[i]->namespace ? found.items[i]->namespace : theirs;
    free(found.items);
    return theirs;
}

bool is_nested(const Catalog *catalog, const Operator *operator_, const OwnerReference *owners,
               size_t count)
{
    for (size_t i = 0; !operator_->spec && i < count; i++)
        for (const Operator *each = catalog->operators; each < catalog->operators + catalog->count;
             each++)
            if (each->recorded.count && same_text(owners[i].kind, each->kind))
                return true;
    return false;
}
