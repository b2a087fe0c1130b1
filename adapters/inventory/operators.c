/* Finds what shows an operator's release and params: its own Deployment, and its CRD. */
#include "inventory/operators.h"

#include "derive/installed.h"
#include "inventory/crds.h"

/* Where Deployments cannot be listed across the cluster, this many namespaces are tried. */
enum { MOST_NAMESPACES = 12 };

static bool names_deployment(const Operator *operator_)
{
    const specdrift_spec *spec = operator_->spec;
    return spec && (spec->operator_deployment.name || spec->operator_deployment.labels);
}

static Matches resources_of(const Inventory *inventory, const Operator *operator_)
{
    Matches resources = {0};
    store_select(inventory->store, (Identity){operator_->api_version, operator_->kind}, &resources);
    return resources;
}

static bool has_resources(const Inventory *inventory, const Operator *operator_)
{
    Matches resources = resources_of(inventory, operator_);
    free(resources.items);
    return resources.count > 0;
}

static const json_t *record_of(const Inventory *inventory, const Operator *operator_)
{
    return json_object_get(inventory->operators, operator_->name);
}

const json_t *objects_of_operator(const Inventory *inventory, const Operator *operator_)
{
    return dig(record_of(inventory, operator_), "objects");
}

static void remember(Inventory *inventory, const Operator *operator_, json_t *objects)
{
    inventory->operators = inventory->operators ? inventory->operators : json_object();
    json_object_set_new(inventory->operators, operator_->name,
                        json_pack("{sosf}", "objects", objects, "readAt", seconds_now()));
}

/* Most of the status changes all the time, and says nothing that a check needs. */
static void add_deployment(json_t *objects, json_t *deployment)
{
    json_object_del(dig(deployment, "status"), "conditions");
    json_object_del(dig(deployment, "metadata"), "resourceVersion");
    if (!has_item(objects, deployment))
        json_array_append(objects, deployment);
    json_decref(deployment);
}

/* ---- In files ---- */

/* This only saves parsing. The library decides which Deployment is the operator's. */
static bool may_be_operator(const Operator *operator_, const Stored *deployment)
{
    const OperatorDeployment *sought = &operator_->spec->operator_deployment;
    if (sought->name)
        return same_text(sought->name, deployment->name);
    for (size_t i = 0; i < deployment->owner_count; i++)
        if (same_text(deployment->owners[i].kind, operator_->kind))
            return false;
    void *label = json_object_iter((json_t *)sought->labels);
    return store_mentions(deployment, json_string_value(json_object_iter_value(label)));
}

void inventory_find_operators(Inventory *inventory)
{
    for (size_t i = 0; i < inventory->catalog->count; i++) {
        const Operator *operator_ = &inventory->catalog->operators[i];
        if (!names_deployment(operator_) || !has_resources(inventory, operator_))
            continue;
        Matches deployments = {0};
        json_t *objects = json_array();
        store_select(inventory->store, (Identity){"apps/v1", "Deployment"}, &deployments);
        for (size_t j = 0; j < deployments.count; j++)
            if (may_be_operator(operator_, deployments.items[j]))
                add_deployment(objects, store_parse(deployments.items[j], false, &(Failure){""}));
        remember(inventory, operator_, objects);
        free(deployments.items);
    }
}

/* ---- In a cluster ---- */

typedef struct {
    const json_t *labels;
    json_t *objects;
} Found;

static bool keep_deployment(const RawObject *object, void *context, Failure *failure)
{
    const Found *found = context;
    json_t *deployment = raw_object_parse(object, false, failure);
    if (has_operator_labels(deployment, found->labels))
        add_deployment(found->objects, deployment);
    else
        json_decref(deployment);
    return true;
}

static Reply list_deployments(const Cluster *cluster, const Operator *operator_,
                              const char *namespace, json_t *objects)
{
    const OperatorDeployment *sought = &operator_->spec->operator_deployment;
    Buffer selector = {0};
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)sought->labels, key, value)
        buffer_printf(&selector, "%s%s=%s", selector.length ? "," : "", key,
                      json_string_value(value));
    Target target = {"apps/v1", "Deployment", "deployments",
                     namespace, sought->name, selector.bytes};
    ListHandler handler = {keep_deployment, NULL, &(Found){sought->labels, objects}};
    Reply reply = client_list(cluster->client, &target, &handler, NULL, &(Failure){""});
    /* Under OLM the labels may be only on the pods, where no selector of a list reaches. */
    target.label_selector = "olm.owner";
    if (reply == REPLY_OK && sought->labels && !json_array_size(objects))
        reply = client_list(cluster->client, &target, &handler, NULL, &(Failure){""});
    buffer_free(&selector);
    return reply;
}

/* An operator is often installed beside its resources, where a user with fewer rights may look. */
static void list_beside_resources(const Cluster *cluster, const Operator *operator_,
                                  json_t *objects)
{
    Matches resources = resources_of(&cluster->inventory, operator_);
    json_t *tried = json_object();
    for (size_t i = 0; i < resources.count && json_object_size(tried) < MOST_NAMESPACES; i++) {
        const char *namespace =
            *operator_->objects_in ? operator_->objects_in : resources.items[i]->namespace;
        if (!json_object_get(tried, namespace))
            list_deployments(cluster, operator_, namespace, objects);
        json_object_set_new(tried, namespace, json_true());
    }
    json_decref(tried);
    free(resources.items);
}

bool cluster_find_operator(Cluster *cluster, const Operator *operator_, double max_age)
{
    const json_t *record = record_of(&cluster->inventory, operator_);
    if (record && seconds_now() - json_real_value(dig(record, "readAt")) < max_age)
        return false;
    json_t *objects = json_array();
    if (names_deployment(operator_) &&
        list_deployments(cluster, operator_, NULL, objects) == REPLY_FORBIDDEN)
        list_beside_resources(cluster, operator_, objects);
    if (operator_->spec && operator_->spec->reads_crd)
        json_array_append_new(objects, cluster_get_crd(cluster, operator_));
    bool has_changed =
        record ? !json_equal(objects, dig(record, "objects")) : json_array_size(objects);
    remember(&cluster->inventory, operator_, objects);
    return has_changed;
}

bool cluster_find_operators(Cluster *cluster, double max_age)
{
    const Catalog *catalog = cluster->inventory.catalog;
    bool has_changed = false;
    for (size_t i = 0; i < catalog->count; i++)
        if (has_resources(&cluster->inventory, &catalog->operators[i]))
            has_changed |= cluster_find_operator(cluster, &catalog->operators[i], max_age);
    return has_changed;
}
