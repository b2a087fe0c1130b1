/* Picks a kubeconfig's context or the in-cluster settings, and rejects contradictory ones. */
#include "cluster/rest_config.h"

#include "cluster/credential_files.h"
#include "cluster/encoding.h"
#include "cluster/exec_plugin.h"
#include "cluster/kubeconfig.h"

#define SERVICE_ACCOUNT_DIR "/var/run/secrets/kubernetes.io/serviceaccount"

/* ---- Settings that contradict each other ---- */

static bool check_cluster(const json_t *cluster, Failure *failure)
{
    if (!*text_at(cluster, "server"))
        return failed(failure, "it has no server");
    if (has_pem(cluster, "certificate-authority") &&
        json_is_true(dig(cluster, "insecure-skip-tls-verify")))
        return failed(failure, "it has both a certificate authority and insecure-skip-tls-verify");
    return check_one_pem_source(cluster, "certificate-authority", failure);
}

static bool check_auth_provider(const json_t *user, Failure *failure)
{
    const char *name = text_at(user, "auth-provider.name");
    if (dig(user, "exec"))
        return failed(failure, "it has both auth-provider and exec");
    if (!same_text(name, "oidc"))
        return failed(failure, "the auth-provider \"%s\" is not supported; use an exec plugin",
                      name);
    return *text_at(user, "auth-provider.config.id-token") ||
           failed(failure, "its oidc auth-provider has no id-token; run kubectl to get one");
}

static bool check_user(const json_t *user, Failure *failure)
{
    if ((*text_at(user, "token") || *text_at(user, "tokenFile")) &&
        (*text_at(user, "username") || *text_at(user, "password")))
        return failed(failure, "it has both a token and basic authentication");
    if (has_pem(user, "client-certificate") && !has_pem(user, "client-key"))
        return failed(failure, "it has a client certificate but no client-key");
    if (!*text_at(user, "as") &&
        (*text_at(user, "as-uid") || json_array_size(dig(user, "as-groups")) ||
         json_object_size(dig(user, "as-user-extra"))))
        return failed(failure, "as-uid, as-groups and as-user-extra need a user in \"as\"");
    return check_one_pem_source(user, "client-certificate", failure) &&
           check_one_pem_source(user, "client-key", failure) &&
           (!dig(user, "auth-provider") || check_auth_provider(user, failure)) &&
           (!dig(user, "exec") || exec_plugin_check(dig(user, "exec"), failure));
}

/* ---- Choosing ---- */

static json_t *entry_named(const json_t *config, const char *section, const char *name)
{
    return json_object_get(dig(config, section), name);
}

bool rest_config_from_context(RestConfig *rest_config, const json_t *config, const char *context,
                              Failure *failure)
{
    const char *name = is_given(context) ? context : text_at(config, "current-context");
    const json_t *chosen = entry_named(config, "contexts", name);
    if (!chosen && !*name)
        return failed(failure, "the kubeconfig has no current-context; choose one with --context");
    if (!chosen)
        return failed(failure, "the kubeconfig has no context named \"%s\"", name);

    const char *cluster = text_at(chosen, "cluster");
    const char *user = text_at(chosen, "user");
    const char *namespace = text_at(chosen, "namespace");
    *rest_config = (RestConfig){
        .context = xstrdup(name),
        .namespace = xstrdup(*namespace ? namespace : "default"),
        .user_name = xstrdup(user),
        .cluster = json_incref(entry_named(config, "clusters", cluster)),
        .user = json_incref(entry_named(config, "users", user)),
    };
    if (!rest_config->cluster)
        return failed(failure, "the kubeconfig has no cluster named \"%s\"", cluster);
    if (!rest_config->user && *user &&
        starts_with(text_at(rest_config->cluster, "server"), "https:"))
        return failed(failure, "the kubeconfig has no user named \"%s\"", user);
    if (!check_cluster(rest_config->cluster, failure))
        return failed(failure, "kubeconfig cluster \"%s\": %s", cluster, failure->message);
    return check_user(rest_config->user, failure) ||
           failed(failure, "kubeconfig user \"%s\": %s", user, failure->message);
}

static char *service_account_file(const char *name)
{
    const char *folder = getenv("SPECDRIFT_SERVICE_ACCOUNT_DIR");
    return xprintf("%s/%s", is_given(folder) ? folder : SERVICE_ACCOUNT_DIR, name);
}

static char *namespace_of_pod(void)
{
    const char *override = getenv("POD_NAMESPACE");
    if (is_given(override))
        return xstrdup(override);
    char *path = service_account_file("namespace");
    char *namespace = read_trimmed_file(path, &(Failure){0});
    free(path);
    return namespace ? namespace : xstrdup("default");
}

static void set_and_free(json_t *settings, const char *key, char *text)
{
    json_object_set_new(settings, key, json_string_nocheck(text));
    free(text);
}

static bool in_cluster_config(RestConfig *rest_config, Failure *failure)
{
    const char *host = getenv("KUBERNETES_SERVICE_HOST");
    const char *port = getenv("KUBERNETES_SERVICE_PORT");
    if (!is_given(host) || !is_given(port))
        return failed(failure,
                      "no cluster is configured: found no kubeconfig in %s, and this is "
                      "not a pod; name one with --kubeconfig",
                      is_given(getenv("KUBECONFIG")) ? "$KUBECONFIG" : "~/.kube/config");
    *rest_config = (RestConfig){
        .context = xstrdup(""),
        .namespace = namespace_of_pod(),
        .user_name = xstrdup("the pod's service account"),
        .cluster = json_object(),
        .user = json_object(),
    };
    set_and_free(rest_config->cluster, "server",
                 xprintf(strchr(host, ':') ? "https://[%s]:%s" : "https://%s:%s", host, port));
    set_and_free(rest_config->cluster, "certificate-authority", service_account_file("ca.crt"));
    set_and_free(rest_config->user, "tokenFile", service_account_file("token"));
    return true;
}

bool rest_config_load(RestConfig *rest_config, const char *kubeconfig, const char *context,
                      Failure *failure)
{
    json_t *config = kubeconfig_load(kubeconfig, failure);
    if (!config)
        return false;
    bool unconfigured = !json_object_size(config) && !is_given(kubeconfig) && !is_given(context);
    bool ok = unconfigured ? in_cluster_config(rest_config, failure)
                           : rest_config_from_context(rest_config, config, context, failure);
    json_decref(config);
    return ok;
}

void rest_config_free(RestConfig *rest_config)
{
    free(rest_config->context);
    free(rest_config->namespace);
    free(rest_config->user_name);
    json_decref(rest_config->cluster);
    json_decref(rest_config->user);
}
