/* Gives an operator in the sandbox the rights that it has where it is installed. */
#include "sandbox/pod_setup.h"

#define RBAC "rbac.authorization.k8s.io"
#define ROLE_NAME "specdrift:operator"

/* It takes over the body. */
static bool create(Api *api, const char *path, json_t *body, Failure *failure)
{
    json_t *stored = api_call(api, "POST", path, body, failure);
    bool ok = stored != NULL;
    json_decref(stored);
    json_decref(body);
    return ok;
}

/* A trial's namespace is not known beforehand, so the rules of a Role hold in every namespace. */
bool install_roles(Api *api, const OperatorPod *pod, Failure *failure)
{
    if (*pod->namespace)
        create(api, "/api/v1/namespaces", json_pack("{s{ss}}", "metadata", "name", pod->namespace),
               &(Failure){""});
    if (!pod->rules)
        return true;
    return (create(api, "/apis/" RBAC "/v1/clusterroles",
                   json_pack("{s{ss}sO}", "metadata", "name", ROLE_NAME, "rules", pod->rules),
                   failure) &&
            create(api, "/apis/" RBAC "/v1/clusterrolebindings",
                   json_pack("{s{ss}s{ssssss}s[{ssss}]}", "metadata", "name", ROLE_NAME, "roleRef",
                             "apiGroup", RBAC, "kind", "ClusterRole", "name", ROLE_NAME, "subjects",
                             "kind", "User", "name", OPERATOR_USER),
                   failure)) ||
           failed(failure, "the operator's roles were refused: %s", failure->message);
}
