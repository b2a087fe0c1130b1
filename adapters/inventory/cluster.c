/* Connects to one cluster, resolves kinds through API discovery, and rereads single objects. */
#include "inventory/cluster.h"

#include "inventory/crds.h"
#include "inventory/gather.h"
#include "inventory/operators.h"
#include "support/terminal.h"

void cluster_fail(const Cluster *cluster, const Failure *failure)
{
    results_add_error(cluster->results, "%s%s", cluster->prefix, failure->message);
}

bool cluster_open(Cluster *cluster, const Catalog *catalog, const ClientOptions *options,
                  const Selection *selection, Results *results)
{
    Failure failure;
    *cluster = (Cluster){
        .client = client_open(options, &failure),
        .selection = *selection,
        .inventory = {catalog, store_new(), "", NULL, true, json_array()},
        .results = results,
        .prefix = options->context ? context_prefix(options->context) : xstrdup(""),
    };
    if (!cluster->client || client_discover(cluster->client, &cluster->discovery, &failure)) {
        cluster_fail(cluster, &failure);
        return false;
    }
    cluster->inventory.client = cluster->client;
    cluster->inventory.context = client_context(cluster->client);
    cluster->selection.discovery = cluster->discovery;
    if (selection->all_namespaces)
        cluster->selection.namespace = NULL;
    else if (!selection->namespace)
        cluster->selection.namespace = client_namespace(cluster->client);
    cluster_read_crds(cluster);
    return true;
}

bool cluster_rediscover(Cluster *cluster, json_t *discovery)
{
    if (json_equal(discovery, cluster->discovery))
        return false;
    json_decref(cluster->discovery);
    cluster->selection.discovery = cluster->discovery = json_incref(discovery);
    json_decref(cluster->inventory.crds);
    cluster->inventory.crds = NULL;
    cluster_read_crds(cluster);
    return true;
}

void cluster_close(Cluster *cluster)
{
    inventory_free(&cluster->inventory);
    json_decref(cluster->discovery);
    free(cluster->prefix);
    if (cluster->client)
        client_close(cluster->client);
}

char *cluster_key(const Cluster *cluster, const Stored *resource)
{
    return result_key(cluster->inventory.context, resource->kind, resource->namespace,
                      resource->name);
}

Availability cluster_resolve(const Cluster *cluster, Target *target, Failure *failure)
{
    const char *slash = strchr(target->api_version, '/');
    char *group = xstrndup(target->api_version, slash ? (size_t)(slash - target->api_version) : 0);
    Availability availability = KIND_ABSENT;
    const json_t *resource;
    EACH_ITEM (resource, cluster->discovery) {
        const char *api_version = text_at(resource, "apiVersion");
        bool is_down = json_is_true(dig(resource, "unavailable"));
        if (!is_in_group(api_version, group) ||
            !(is_down || same_text(text_at(resource, "kind"), target->kind)))
            continue;
        if (!is_down && same_text(api_version, target->api_version)) {
            target->plural = text_at(resource, "plural");
            target->namespace =
                json_is_true(dig(resource, "namespaced")) ? target->namespace : NULL;
            availability = KIND_SERVED;
            break;
        }
        availability = KIND_UNREADABLE;
        failed(failure, "cannot read %s of %s: the cluster %s %s", target->kind,
               target->api_version, is_down ? "does not answer for" : "serves it only as",
               api_version);
    }
    free(group);
    return availability;
}

/* The apiVersion of the first version in the spec that the cluster serves. */
static const char *served_version(const Cluster *cluster, const Operator *operator_)
{
    const json_t *version;
    const json_t *resource;
    EACH_ITEM (version, dig(operator_->document, "resource.versions"))
        EACH_ITEM (resource, cluster->discovery) {
            const char *api_version = text_at(resource, "apiVersion");
            if (is_in_group(api_version, operator_->group) &&
                same_text(text_at(resource, "kind"), operator_->kind) &&
                same_text(strchr(api_version, '/') + 1, json_string_value(version)))
                return api_version;
        }
    return operator_->api_version;
}

Availability cluster_resources_target(const Cluster *cluster, const Operator *operator_,
                                      Target *target, Failure *failure)
{
    const Selection *selection = &cluster->selection;
    *target = (Target){
        .api_version = served_version(cluster, operator_),
        .kind = operator_->kind,
        .namespace = selection->namespace,
        .name = selection_only_name(selection),
        .label_selector = selection->selector,
    };
    /* For -n, a cluster-scoped resource belongs to the namespace of its derived objects. */
    if (*operator_->objects_in && selection->namespace &&
        !same_text(selection->namespace, operator_->objects_in))
        return KIND_ABSENT;
    Target probe = {target->api_version, target->kind, .namespace = "any"};
    if (operator_->spec && !*operator_->objects_in &&
        cluster_resolve(cluster, &probe, failure) == KIND_SERVED && !probe.namespace) {
        failed(failure, "%s is cluster-scoped, so the spec %s needs resource.objectsIn",
               target->kind, operator_->name);
        return KIND_UNREADABLE;
    }
    return cluster_resolve(cluster, target, failure);
}

bool cluster_is_unreadable(const Cluster *cluster, const char *kind)
{
    const json_t *unreadable;
    EACH_ITEM (unreadable, cluster->inventory.unreadable_kinds)
        if (same_text(json_string_value(unreadable), kind))
            return true;
    return false;
}

void cluster_mark_unreadable(Cluster *cluster, const char *kind, bool unreadable)
{
    json_t *kinds = cluster->inventory.unreadable_kinds;
    cluster->list_failures += unreadable && !cluster_is_unreadable(cluster, kind);
    for (size_t i = json_array_size(kinds); i-- > 0;)
        if (same_text(json_string_value(json_array_get(kinds, i)), kind))
            json_array_remove(kinds, i);
    if (unreadable)
        json_array_append_new(kinds, json_of_text(kind));
}

bool keep_in_store(const RawObject *object, void *store, Failure *failure)
{
    (void)failure;
    store_put(store, object);
    return true;
}

bool cluster_list_target(const Cluster *cluster, Target target, const ListHandler *handler,
                         Failure *failure)
{
    Availability availability = cluster_resolve(cluster, &target, failure);
    if (availability != KIND_SERVED)
        return availability == KIND_ABSENT;
    return client_list(cluster->client, &target, handler, NULL, failure) == REPLY_OK;
}

/* Bring the store's copy of one object up to date. */
static bool reread_object(Cluster *cluster, Identity name, bool metadata_only, Failure *failure)
{
    Store *store = cluster->inventory.store;
    Target target = {name.api_version, name.kind, NULL,         name.namespace,
                     name.name,        NULL,      metadata_only};
    Availability availability = cluster_resolve(cluster, &target, failure);
    if (availability != KIND_SERVED)
        return availability == KIND_ABSENT;
    json_t *object = NULL;
    Reply reply = client_get(cluster->client, &target, &object, failure);
    if (reply == REPLY_NOT_FOUND && store_find(store, name))
        store_remove(store, store_find(store, name));
    bool ok = reply == REPLY_NOT_FOUND ||
              (reply == REPLY_OK && raw_object_of(object, keep_in_store, store, failure));
    json_decref(object);
    return ok;
}

bool cluster_refresh(Cluster *cluster, Identity name, const Stored **resource, Failure *failure)
{
    if (!reread_object(cluster, name, false, failure))
        return false;
    if (!(*resource = store_find(cluster->inventory.store, name)))
        return true;
    cluster_find_operator(cluster,
                          catalog_find(cluster->inventory.catalog, name.api_version, name.kind),
                          OPERATOR_AGE_FOR_PATCH);
    CheckInput input;
    bool ok = check_input_gather(&input, &cluster->inventory, *resource, failure);
    const json_t *need;
    EACH_ITEM (need, input.needs)
        if (ok && name_in(need).name && !cluster_is_unreadable(cluster, name_in(need).kind))
            ok = reread_object(cluster, name_in(need), dig(need, "metadataOnly"), failure);
    check_input_free(&input);
    return ok;
}

/* Listing in a namespace that does not exist gives an empty list, so it has to be asked for. */
bool cluster_check_namespace(const Cluster *cluster)
{
    Target target = {"v1", "Namespace", "namespaces", NULL, cluster->selection.namespace};
    json_t *namespace = NULL;
    Failure ignored;
    bool missing = target.name &&
                   client_get(cluster->client, &target, &namespace, &ignored) == REPLY_NOT_FOUND;
    if (missing)
        results_add_error(cluster->results, "%sthe namespace \"%s\" does not exist",
                          cluster->prefix, target.name);
    json_decref(namespace);
    return !missing;
}

void cluster_explain_nothing(const Cluster *cluster)
{
    const Catalog *catalog = cluster->inventory.catalog;
    bool installed = false;
    for (size_t i = 0; i < catalog->count; i++) {
        Failure ignored;
        Target target = {catalog->operators[i].api_version, catalog->operators[i].kind};
        installed |= cluster_resolve(cluster, &target, &ignored) != KIND_ABSENT;
    }
    if (!cluster_check_namespace(cluster) || json_array_size(cluster->results->errors))
        return;
    const char *namespace = cluster->selection.namespace;
    char *earlier = cluster->results->empty_reason;
    cluster->results->empty_reason =
        xprintf("%s%s%s%s%s%s", earlier ? earlier : "", earlier ? "; " : "", cluster->prefix,
                !installed  ? "no known operator is installed in the cluster"
                : namespace ? "no resource is selected in the namespace "
                            : "no resource is selected in any namespace",
                installed && namespace ? namespace : "",
                installed && namespace ? " (-A looks in all)" : "");
    free(earlier);
}
