/* Finds and parses the stored objects that one resource needs for its check. */
#include "inventory/gather.h"

#include "check/for_program.h"
#include "inventory/operators.h"
#include "kinds/shape.h"

typedef struct {
    const Store *store;
    Matches *sources;
    json_t *seen;          /* The sequence numbers of the sources, as the keys of a map. */
    bool anywhere;         /* The resource names no namespace, so its objects may be in any. */
    json_t *names_to_seek; /* From an apiVersion to a kind to names that may be in any namespace. */
} Gathering;

static void add_source(Gathering *gathering, const Stored *stored)
{
    if (!stored)
        return;
    char key[32];
    snprintf(key, sizeof key, "%zx", stored->sequence);
    if (!json_object_get(gathering->seen, key))
        *APPEND(gathering->sources->items, gathering->sources->count) = stored;
    json_object_set_new_nocheck(gathering->seen, key, json_true());
}

/* If `names` is not NULL, an object's name must be among its keys. */
static void add_selected(Gathering *gathering, Identity pattern, const json_t *names)
{
    Matches found = {0};
    store_select(gathering->store, pattern, &found);
    for (size_t i = 0; i < found.count; i++)
        if (!names || json_object_get(names, found.items[i]->name))
            add_source(gathering, found.items[i]);
    free(found.items);
}

static json_t *map_under(json_t *parent, const char *key)
{
    if (!json_object_get(parent, key))
        json_object_set_new_nocheck(parent, key, json_object());
    return json_object_get(parent, key);
}

/* In files, the resource or the object may omit its namespace, and they still match. */
static void add_needed(Gathering *gathering, Identity wanted)
{
    const Stored *exact = wanted.name ? store_find(gathering->store, wanted) : NULL;
    if (exact) {
        add_source(gathering, exact);
    } else if (wanted.name && gathering->anywhere) {
        map_under(map_under(map_under(gathering->names_to_seek, wanted.api_version), wanted.kind),
                  wanted.name);
    } else if (wanted.name) {
        wanted.namespace = "";
        add_source(gathering, store_find(gathering->store, wanted));
    } else {
        if (*wanted.namespace)
            add_selected(gathering, wanted, NULL);
        wanted.namespace = gathering->anywhere || !*wanted.namespace ? NULL : "";
        add_selected(gathering, wanted, NULL);
    }
}

/* A search without a namespace visits the whole kind, so all names of a kind share one search. */
static void add_from_any_namespace(Gathering *gathering)
{
    const char *api_version;
    const char *kind;
    json_t *kinds;
    const json_t *names;
    json_object_foreach (gathering->names_to_seek, api_version, kinds)
        json_object_foreach (kinds, kind, names)
            add_selected(gathering, (Identity){api_version, kind}, names);
}

/* An operator may hand its work down through custom resources of its own, or of other operators. */
static void add_owned_further_down(Gathering *gathering, const Catalog *catalog)
{
    for (size_t i = 0; i < gathering->sources->count; i++) {
        const Stored *owner = gathering->sources->items[i];
        Matches owned = {0};
        const Operator *its_operator = catalog_find(catalog, owner->api_version, owner->kind);
        /* A nested resource that has a spec is audited by itself. */
        if (owner->owner_count && is_custom_group(owner->api_version) &&
            !(its_operator && its_operator->spec))
            store_owned_by(gathering->store, owner->kind, owner->namespace, owner->name, &owned);
        for (size_t j = 0; j < owned.count; j++)
            add_source(gathering, owned.items[j]);
        free(owned.items);
    }
}

static void find_sources(CheckInput *input, const Inventory *inventory, const Stored *resource)
{
    const Store *store = inventory->store;
    const char *namespace = text_at(input->resource, "metadata.namespace");
    Gathering gathering = {store, &input->sources, json_object(),
                           !*namespace && !*input->operator_->objects_in, json_object()};
    Matches owned = {0};
    store_owned_by(store, resource->kind, *namespace ? namespace : NULL, resource->name, &owned);
    if (*namespace)
        store_owned_by(store, resource->kind, "", resource->name, &owned);
    const json_t *need;
    EACH_ITEM (need, input->needs)
        if (!same_text(text_at(need, "role"), "owned"))
            add_needed(&gathering, name_in(need));
    add_from_any_namespace(&gathering);
    EACH_ITEM (need, input->needs)
        for (size_t j = 0; same_text(text_at(need, "role"), "owned") && j < owned.count; j++)
            if (same_text(owned.items[j]->kind, text_at(need, "kind")))
                add_source(&gathering, owned.items[j]);
    /* A workload that nothing describes must at least be named, and so must what leads to one. */
    for (size_t j = 0; j < owned.count; j++)
        if (keeps_running_pods(owned.items[j]->kind) ||
            is_custom_group(owned.items[j]->api_version))
            add_source(&gathering, owned.items[j]);
    add_owned_further_down(&gathering, inventory->catalog);
    free(owned.items);
    json_decref(gathering.seen);
    json_decref(gathering.names_to_seek);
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

static const Recorded *recorded_for(const Inventory *inventory, const Operator *operator_,
                                    const json_t *resource)
{
    static const Recorded none = {NULL, VERDICT_UNCHECKED, "it has no recording"};
    const Recorded *recorded =
        inventory->recorded ? inventory->recorded
                            : find_recorded(operator_, inventory->context, name_of(resource));
    return recorded || operator_->spec ? recorded : &none;
}

json_t *needs_of_resource(const Inventory *inventory, const Operator *operator_,
                          const json_t *resource, specdrift_error *error)
{
    const Recorded *recorded = recorded_for(inventory, operator_, resource);
    if (recorded)
        return needs_of_recording(recorded->recording, text_at(resource, "metadata.namespace"));
    specdrift_options options = catalog_options(inventory->catalog, operator_);
    json_t *needs;
    specdrift_needs(&needs, operator_->spec, resource, &options, error);
    return needs;
}

specdrift_status check_input_run(Report **out, const CheckInput *input, const json_t *objects,
                                 const specdrift_options *options, specdrift_error *error)
{
    if (input->recorded)
        return check_with_recording(out, input->recorded->recording, input->resource, objects,
                                    options, error);
    return check_with_spec(out, input->operator_->spec, input->resource, objects, options, error);
}

/* The library works out a namespace for a spec, but a recording is found by it. */
static void give_namespace(json_t *parsed, const Inventory *inventory, const Operator *operator_,
                           const Stored *resource)
{
    if (*resource->namespace || *operator_->objects_in)
        return;
    Identity name = stored_name(resource);
    if (find_recorded(operator_, inventory->context, name))
        return;
    name.namespace = namespace_for(inventory, name);
    if (inventory->namespace || find_recorded(operator_, inventory->context, name))
        json_object_set_new(dig(parsed, "metadata"), "namespace", json_of_text(name.namespace));
}

bool check_input_gather(CheckInput *input, const Inventory *inventory, const Stored *resource,
                        Failure *failure)
{
    static const Operator without_spec = {.objects_in = ""};
    const Operator *operator_ =
        inventory->recorded
            ? &without_spec
            : catalog_find(inventory->catalog, resource->api_version, resource->kind);
    *input = (CheckInput){.operator_ = operator_, .objects = json_array()};
    if (!(input->resource = store_parse(resource, false, failure)))
        return false;
    give_namespace(input->resource, inventory, operator_, resource);
    input->recorded = recorded_for(inventory, operator_, input->resource);
    specdrift_error error;
    if (!(input->needs = needs_of_resource(inventory, operator_, input->resource, &error))) {
        catalog_hide_cause(inventory->catalog, &error);
        return failed_on_input(failure, input, resource, &error);
    }
    find_sources(input, inventory, resource);
    for (size_t i = 0; i < input->sources.count; i++) {
        const Stored *source = input->sources.items[i];
        json_t *object = store_parse(source, source->is_edited_by_hand || input->recorded, failure);
        if (!object)
            return false;
        json_array_append_new(input->objects, object);
    }
    if (!input->recorded)
        json_array_extend(input->objects, (json_t *)objects_of_operator(inventory, operator_));
    return true;
}

void check_input_free(CheckInput *input)
{
    json_decref(input->resource);
    json_decref(input->needs);
    json_decref(input->objects);
    free(input->sources.items);
}
