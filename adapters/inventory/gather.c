/* Finds and parses the stored objects that one resource needs for its check. */
#include "inventory/gather.h"

/* `seen` is a set of sequence numbers, for a resource may own thousands of objects. */
static void add_source(Matches *sources, json_t *seen, const Stored *stored)
{
    char key[32];
    snprintf(key, sizeof key, "%zx", stored->sequence);
    if (json_object_get(seen, key))
        return;
    json_object_set_new_nocheck(seen, key, json_true());
    *APPEND(sources->items, sources->count) = stored;
}

/* In files, the resource or the object may omit its namespace, and they still match. */
static void find_needed(const Store *store, ObjectName wanted, bool anywhere, Matches *found)
{
    const Stored *exact = wanted.name ? store_find(store, wanted) : NULL;
    if (exact) {
        *APPEND(found->items, found->count) = exact;
        return;
    }
    if (!wanted.name && *wanted.namespace)
        store_select(store, wanted, found);
    if (wanted.name && !anywhere) {
        wanted.namespace = "";
        if ((exact = store_find(store, wanted)))
            *APPEND(found->items, found->count) = exact;
        return;
    }
    wanted.namespace = anywhere || !*wanted.namespace ? NULL : "";
    store_select(store, wanted, found);
}

static void find_sources(CheckInput *input, const Store *store, const Stored *resource)
{
    const char *namespace = text_at(input->resource, "metadata.namespace");
    bool anywhere = !*namespace && !*input->operator_->objects_in;
    Matches owned = {0};
    json_t *seen = json_object();
    store_owned_by(store, resource->kind, *namespace ? namespace : NULL, resource->name, &owned);
    if (*namespace)
        store_owned_by(store, resource->kind, "", resource->name, &owned);
    size_t i;
    const json_t *need;
    json_array_foreach (input->needs, i, need) {
        Matches found = {0};
        bool by_owner = equal(text_at(need, "role"), "owned");
        if (!by_owner)
            find_needed(store, name_in(need), anywhere, &found);
        for (size_t j = 0; j < found.count; j++)
            add_source(&input->sources, seen, found.items[j]);
        for (size_t j = 0; by_owner && j < owned.count; j++)
            if (equal(owned.items[j]->kind, text_at(need, "kind")))
                add_source(&input->sources, seen, owned.items[j]);
        free(found.items);
    }
    free(owned.items);
    json_decref(seen);
}

bool failed_on_input(Failure *failure, const CheckInput *input, const Stored *resource,
                     const specdrift_error *error)
{
    size_t index;
    const Stored *at_fault = is_live_object_error(error, &index) && index < input->sources.count
                                 ? input->sources.items[index]
                                 : resource;
    return failed_in_file(failure, at_fault->file, at_fault->position, error);
}

bool check_input_gather(CheckInput *input, const Inventory *inventory, const Stored *resource,
                        Failure *failure)
{
    const Operator *operator_ =
        catalog_find(inventory->catalog, resource->api_version, resource->kind);
    *input = (CheckInput){.operator_ = operator_, .objects = json_array()};
    if (!(input->resource = store_parse(resource, false, failure)))
        return false;
    if (inventory->namespace && !*resource->namespace && !*operator_->objects_in)
        json_object_set_new(json_at(input->resource, "metadata"), "namespace",
                            json_of_text(inventory->namespace));
    specdrift_options options = inventory_options(inventory, operator_);
    specdrift_error error;
    if (specdrift_needs(&input->needs, operator_->spec, input->resource, &options, &error)) {
        catalog_hide_cause(inventory->catalog, &error);
        return failed_on_input(failure, input, resource, &error);
    }
    find_sources(input, inventory->store, resource);
    for (size_t i = 0; i < input->sources.count; i++) {
        json_t *object = store_parse(input->sources.items[i], false, failure);
        if (!object)
            return false;
        json_array_append_new(input->objects, object);
    }
    return true;
}

void check_input_free(CheckInput *input)
{
    json_decref(input->resource);
    json_decref(input->needs);
    json_decref(input->objects);
    free(input->sources.items);
}
