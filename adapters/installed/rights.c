/* Finds what an operator's service account may do. */
#include "installed/internal.h"

#define ACCOUNTS "system:serviceaccounts"

static bool names_account(const json_t *binding, const json_t *subject, const json_t *deployment)
{
    const char *namespace = text_at(subject, "namespace");
    return same_text(text_at(subject, "kind"), "ServiceAccount") &&
           same_text(text_at(subject, "name"), account_of(deployment)) &&
           may_be_same_namespace(*namespace ? namespace : name_of(binding).namespace,
                                 name_of(deployment).namespace);
}

static bool covers_account(const json_t *subject, const json_t *deployment)
{
    const char *name = text_at(subject, "name"), *namespace = name_of(deployment).namespace;
    char *group = xprintf(ACCOUNTS ":%s", namespace);
    char *user = xprintf("system:serviceaccount:%s:%s", namespace, account_of(deployment));
    bool covers = same_text(name, user) || same_text(name, group) || same_text(name, ACCOUNTS) ||
                  same_text(name, "system:authenticated");
    free(user);
    free(group);
    return covers;
}

static bool has_subject(const json_t *binding, const json_t *deployment, bool by_name_only)
{
    const char *kind = name_of(binding).kind;
    const json_t *subject;
    if (same_text(kind, "RoleBinding") || same_text(kind, "ClusterRoleBinding"))
        EACH_ITEM (subject, dig(binding, "subjects"))
            if (names_account(binding, subject, deployment) ||
                (!by_name_only && covers_account(subject, deployment)))
                return true;
    return false;
}

bool binds_account(const json_t *binding, const json_t *deployment)
{
    return has_subject(binding, deployment, false);
}

/* Manifests often bind these two of Kubernetes' own roles, to guard the operator's metrics. */
static json_t *rules_of_built_in(const char *role)
{
    if (same_text(role, "system:auth-delegator"))
        return json_pack("[{s[ss]s[ss]s[s]}]", "apiGroups", "authentication.k8s.io",
                         "authorization.k8s.io", "resources", "tokenreviews",
                         "subjectaccessreviews", "verbs", "create");
    if (same_text(role, "extension-apiserver-authentication-reader"))
        return json_pack("[{s[s]s[s]s[s]s[sss]}]", "apiGroups", "", "resources", "configmaps",
                         "resourceNames", "extension-apiserver-authentication", "verbs", "get",
                         "list", "watch");
    return NULL;
}

/* The rules of an aggregated role are filled in by the cluster, so manifests lack them. */
static bool add_rules(json_t *rules, const json_t *objects, const json_t *binding)
{
    const char *kind = text_at(binding, "roleRef.kind"), *name = text_at(binding, "roleRef.name");
    const json_t *role = installed_object(
        objects, kind, same_text(kind, "Role") ? name_of(binding).namespace : "", name);
    json_t *own = role ? json_incref(dig(role, "rules")) : rules_of_built_in(name);
    bool is_known = json_array_size(own) || (role && !dig(role, "aggregationRule"));
    json_array_extend(rules, own);
    json_decref(own);
    return is_known;
}

json_t *rules_of(const json_t *objects, const json_t *deployment)
{
    json_t *rules = json_array();
    bool is_bound = false, is_known = true;
    const json_t *binding;
    EACH_ITEM (binding, objects) {
        is_bound |= has_subject(binding, deployment, true);
        if (binds_account(binding, deployment))
            is_known &= add_rules(rules, objects, binding);
    }
    if (is_bound && is_known)
        return rules;
    json_decref(rules);
    return NULL;
}
