/* Finds a kind's operator by following roles to their accounts, and those to their Deployments. */
#include "audit/operator_search.h"

#include "base/json.h"

/* The last three are sets. Each key is NAMESPACE/NAME, with no namespace for a ClusterRole. */
typedef struct {
    const Cluster *cluster;
    char *group;
    const char *plural;
    json_t *roles, *accounts, *deployments;
} Search;

typedef struct {
    Search *search;
    void (*look_at)(Search *search, const json_t *object);
} Listing;

static void add_to(json_t *set, const char *namespace, const char *name)
{
    char *key = xprintf("%s/%s", namespace, name);
    json_object_set_new(set, key, json_string(namespace));
    free(key);
}

static bool is_in(const json_t *set, const char *namespace, const char *name)
{
    char *key = xprintf("%s/%s", namespace, name);
    bool is_there = json_object_get(set, key) != NULL;
    free(key);
    return is_there;
}

static bool lists(const json_t *rule, const char *key, const char *text)
{
    const json_t *item;
    EACH_ITEM (item, dig(rule, key))
        if (same_text(json_string_value(item), text))
            return true;
    return false;
}

/* A role for every group is an administrator's, and says nothing about this kind. */
static void look_at_role(Search *search, const json_t *role)
{
    char *status = xprintf("%s/status", search->plural);
    const json_t *rule;
    EACH_ITEM (rule, dig(role, "rules"))
        if (lists(rule, "apiGroups", search->group) &&
            (lists(rule, "resources", search->plural) || lists(rule, "resources", status) ||
             lists(rule, "resources", "*")) &&
            (lists(rule, "verbs", "update") || lists(rule, "verbs", "patch") ||
             lists(rule, "verbs", "*")))
            add_to(search->roles, text_at(role, "metadata.namespace"),
                   text_at(role, "metadata.name"));
    free(status);
}

static void look_at_binding(Search *search, const json_t *binding)
{
    const char *own = text_at(binding, "metadata.namespace");
    const json_t *subject;
    if (!is_in(search->roles, same_text(text_at(binding, "roleRef.kind"), "Role") ? own : "",
               text_at(binding, "roleRef.name")))
        return;
    EACH_ITEM (subject, dig(binding, "subjects")) {
        const char *namespace = text_at(subject, "namespace");
        if (same_text(text_at(subject, "kind"), "ServiceAccount"))
            add_to(search->accounts, *namespace ? namespace : own, text_at(subject, "name"));
    }
}

static void look_at_deployment(Search *search, const json_t *deployment)
{
    const char *namespace = text_at(deployment, "metadata.namespace");
    const char *account = text_at(deployment, "spec.template.spec.serviceAccountName");
    if (is_in(search->accounts, namespace, *account ? account : "default"))
        add_to(search->deployments, namespace, text_at(deployment, "metadata.name"));
}

static bool take(const RawObject *object, void *context, Failure *failure)
{
    const Listing *listing = context;
    json_t *parsed = raw_object_parse(object, false, failure);
    listing->look_at(listing->search, parsed);
    json_decref(parsed);
    return true;
}

/* What we may not list is passed over. */
static void list(Listing listing, const char *api_version, const char *kind, const char *namespace)
{
    Target target = {api_version, kind, .namespace = namespace};
    Failure ignored;
    if (cluster_resolve(listing.search->cluster, &target, &ignored) == KIND_SERVED)
        client_list(listing.search->cluster->client, &target, &(ListHandler){take, NULL, &listing},
                    NULL, &ignored);
}

char *find_operator_of(const Cluster *cluster, const json_t *kind)
{
    const char *rbac = "rbac.authorization.k8s.io/v1", *api_version = text_at(kind, "apiVersion"),
               *key;
    Search search = {cluster,
                     xstrndup(api_version, strcspn(api_version, "/")),
                     text_at(kind, "plural"),
                     json_object(),
                     json_object(),
                     json_object()};
    list((Listing){&search, look_at_role}, rbac, "ClusterRole", NULL);
    list((Listing){&search, look_at_role}, rbac, "Role", NULL);
    if (json_object_size(search.roles)) {
        list((Listing){&search, look_at_binding}, rbac, "ClusterRoleBinding", NULL);
        list((Listing){&search, look_at_binding}, rbac, "RoleBinding", NULL);
    }
    const json_t *namespace;
    json_object_foreach (search.accounts, key, namespace)
        list((Listing){&search, look_at_deployment}, "apps/v1", "Deployment",
             json_string_value(namespace));
    char *found = json_object_size(search.deployments) == 1
                      ? xstrdup(json_object_iter_key(json_object_iter(search.deployments)))
                      : NULL;
    json_decref(search.deployments);
    json_decref(search.accounts);
    json_decref(search.roles);
    free(search.group);
    return found;
}
