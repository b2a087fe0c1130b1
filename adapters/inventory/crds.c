/* Collects the CRDs that tell the library the list keys and the defaults of custom kinds. */
#include "inventory/crds.h"

#include "kinds/shape.h"

#include "store/read_hook.h"

#define CRD_VERSION "apiextensions.k8s.io/v1"
#define CRD_KIND "CustomResourceDefinition"

/* The library uses the first CRD of a kind, so those that the user named come first. */
static void add_crd(Inventory *inventory, json_t *crd)
{
    if (!inventory->crds) {
        inventory->crds = json_array();
        json_array_extend(inventory->crds, inventory->catalog->crds);
    }
    json_array_append(inventory->crds, crd);
}

static bool has_object_of(const Store *store, const json_t *crd)
{
    const char *group = text_at(crd, "spec.group");
    const char *kind = text_at(crd, "spec.names.kind");
    char *api_version = xprintf("%s/", group);
    Matches objects = {0};
    if (*group && *kind)
        store_select(store, (Identity){api_version, kind}, &objects);
    free(objects.items);
    free(api_version);
    return objects.count > 0;
}

void inventory_add_crds(Inventory *inventory, const Store *files)
{
    Matches stored = {0};
    store_select(files, (Identity){CRD_VERSION, CRD_KIND}, &stored);
    for (size_t i = 0; i < stored.count; i++) {
        json_t *crd = store_peek(stored.items[i]);
        if (has_object_of(inventory->store, crd)) {
            store_count_as_read(stored.items[i]);
            add_crd(inventory, crd);
        }
        json_decref(crd);
    }
    free(stored.items);
}

static json_t *get_crd(const Cluster *cluster, const char *name)
{
    Target target = {CRD_VERSION, CRD_KIND, "customresourcedefinitions", NULL, name};
    json_t *crd = NULL;
    client_get(cluster->client, &target, &crd, &(Failure){""});
    return crd;
}

json_t *cluster_get_crd(const Cluster *cluster, const Operator *operator_)
{
    Target target;
    if (cluster_resources_target(cluster, operator_, &target, &(Failure){""}) != KIND_SERVED)
        return NULL;
    char *name = xprintf("%s.%s", target.plural, operator_->group);
    json_t *crd = get_crd(cluster, name);
    free(name);
    return crd;
}

static void read_crd(Cluster *cluster, const json_t *derived, json_t *asked)
{
    Target kind = {text_at(derived, "apiVersion"), text_at(derived, "kind")};
    Failure ignored;
    if (!is_custom_group(kind.api_version) ||
        cluster_resolve(cluster, &kind, &ignored) != KIND_SERVED)
        return;
    char *name =
        xprintf("%s.%.*s", kind.plural, (int)strcspn(kind.api_version, "/"), kind.api_version);
    json_t *crd = json_object_get(asked, name) ? NULL : get_crd(cluster, name);
    if (*text_at(crd, "spec.group") && *text_at(crd, "spec.names.kind"))
        add_crd(&cluster->inventory, crd);
    json_object_set_new(asked, name, json_true());
    json_decref(crd);
    free(name);
}

void cluster_read_crds(Cluster *cluster)
{
    const Catalog *catalog = cluster->inventory.catalog;
    json_t *asked = json_object();
    for (size_t i = 0; i < catalog->count; i++) {
        Target target;
        Failure ignored;
        if (cluster_resources_target(cluster, &catalog->operators[i], &target, &ignored) !=
            KIND_SERVED)
            continue;
        const json_t *derived;
        EACH_ITEM (derived, dig(catalog->operators[i].document, "objects"))
            read_crd(cluster, derived, asked);
    }
    json_decref(asked);
}
