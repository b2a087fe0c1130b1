/* Speaks client-go's ExecCredential protocol with a credential plugin. */
#include "cluster/exec_plugin.h"

#include "cluster/credential_files.h"
#include "cluster/encoding.h"
#include "cluster/subprocess.h"

#include <unistd.h>

#define PLUGIN_GROUP "client.authentication.k8s.io"

/* A person may have to sign in through a browser. */
enum { INTERACTIVE_SECONDS = 300 };

bool exec_plugin_check(const json_t *exec, Failure *failure)
{
    const char *version = text_at(exec, "apiVersion");
    const char *mode = text_at(exec, "interactiveMode");
    bool is_beta = same_text(version, PLUGIN_GROUP "/v1beta1");
    if (!*text_at(exec, "command"))
        return failed(failure, "exec has no command");
    if (!is_beta && !same_text(version, PLUGIN_GROUP "/v1"))
        return failed(failure, "exec.apiVersion must be " PLUGIN_GROUP "/v1 or v1beta1");
    return (is_beta && !*mode) || same_text(mode, "Never") || same_text(mode, "IfAvailable") ||
           same_text(mode, "Always") ||
           failed(failure, "exec.interactiveMode must be Never, IfAvailable or Always");
}

/* ---- The plugin's arguments and environment ---- */

static json_t *plugin_extension(const json_t *cluster)
{
    size_t index;
    json_t *extension;
    json_array_foreach (dig(cluster, "extensions"), index, extension)
        if (same_text(text_at(extension, "name"), PLUGIN_GROUP "/exec"))
            return dig(extension, "extension");
    return NULL;
}

static json_t *describe_cluster(const json_t *cluster)
{
    static const char *const keys[] = {"server", "tls-server-name", "insecure-skip-tls-verify",
                                       "proxy-url", "disable-compression"};
    json_t *description = json_pack("{s:O?}", "config", plugin_extension(cluster));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (dig(cluster, keys[i]))
            json_object_set(description, keys[i], dig(cluster, keys[i]));

    char *authority = load_pem(cluster, "certificate-authority", &(Failure){0});
    if (authority) {
        Buffer data = {0};
        buffer_add_base64(&data, authority);
        json_object_set_new(description, "certificate-authority-data", json_string(data.bytes));
        buffer_free(&data);
    }
    free(authority);
    return description;
}

static char *exec_info(const json_t *exec, const json_t *cluster, bool interactive)
{
    bool wants_cluster = json_is_true(dig(exec, "provideClusterInfo"));
    json_t *info =
        json_pack("{s:s, s:s, s:{s:o*, s:b}}", "kind", "ExecCredential", "apiVersion",
                  text_at(exec, "apiVersion"), "spec", "cluster",
                  wants_cluster ? describe_cluster(cluster) : NULL, "interactive", interactive);
    char *text = json_dumps(info, JSON_COMPACT);
    json_decref(info);
    return text ? text : xstrdup("");
}

/* Strings for execve(), each owned. */
typedef struct {
    char **items;
    size_t count;
} StringList;

static void add_string(StringList *list, char *string)
{
    *APPEND(list->items, list->count) = string;
}

static void free_strings(StringList *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}

static void set_variable(StringList *environment, const char *name, const char *value)
{
    char *assignment = xprintf("%s=%s", name, value);
    for (size_t i = 0; i < environment->count; i++) {
        if (strncmp(environment->items[i], assignment, strlen(name) + 1) == 0) {
            free(environment->items[i]);
            environment->items[i] = assignment;
            return;
        }
    }
    add_string(environment, assignment);
}

static StringList plugin_environment(const json_t *exec, const json_t *cluster, bool interactive)
{
    StringList environment = {0};
    for (char **inherited = environ; *inherited; inherited++)
        add_string(&environment, xstrdup(*inherited));
    size_t index;
    json_t *variable;
    json_array_foreach (dig(exec, "env"), index, variable)
        set_variable(&environment, text_at(variable, "name"), text_at(variable, "value"));
    char *info = exec_info(exec, cluster, interactive);
    set_variable(&environment, "KUBERNETES_EXEC_INFO", info);
    free(info);
    add_string(&environment, NULL);
    return environment;
}

static StringList plugin_arguments(const json_t *exec)
{
    StringList arguments = {0};
    add_string(&arguments, xstrdup(text_at(exec, "command")));
    size_t index;
    json_t *argument;
    json_array_foreach (dig(exec, "args"), index, argument)
        add_string(&arguments, xstrdup(json_string_value(argument)));
    add_string(&arguments, NULL);
    return arguments;
}

/* ---- Running it ---- */

static bool capture_reply(const json_t *exec, const json_t *cluster, Deadline deadline,
                          Buffer *output, Failure *failure)
{
    const char *mode = text_at(exec, "interactiveMode");
    bool interactive = !same_text(mode, "Never") && isatty(STDIN_FILENO);
    if (same_text(mode, "Always") && !interactive)
        return failed(failure, "its interactiveMode is Always, but the input is not a terminal");
    if (interactive && deadline.seconds < INTERACTIVE_SECONDS)
        deadline.seconds = INTERACTIVE_SECONDS;

    StringList arguments = plugin_arguments(exec);
    StringList environment = plugin_environment(exec, cluster, interactive);
    Subprocess plugin = {arguments.items, environment.items, interactive, deadline};
    SubprocessEnd end = subprocess_run(&plugin, output, failure);
    free_strings(&arguments);
    free_strings(&environment);
    if (end == SUBPROCESS_NOT_FOUND) {
        const char *hint = text_at(exec, "installHint");
        failed(failure, "it is not installed%s%s", *hint ? ". " : "", hint);
    }
    return end == SUBPROCESS_SUCCEEDED;
}

/* The reply holds credentials, so no message quotes it. */
static bool check_reply(const json_t *reply, const char *version, time_t *expiry, Failure *failure)
{
    if (!same_text(text_at(reply, "kind"), "ExecCredential"))
        return failed(failure, "it did not print an ExecCredential in JSON");
    if (!same_text(text_at(reply, "apiVersion"), version))
        return failed(failure, "its answer must have the kubeconfig's apiVersion, %s", version);
    bool has_certificate = *text_at(reply, "status.clientCertificateData");
    bool has_key = *text_at(reply, "status.clientKeyData");
    if (has_certificate != has_key)
        return failed(failure, "it gave only one of clientCertificateData and clientKeyData");
    if (!has_certificate && !*text_at(reply, "status.token"))
        return failed(failure, "it gave neither a token nor a client certificate");
    *expiry = 0;
    return !dig(reply, "status.expirationTimestamp") ||
           timestamp_parse(text_at(reply, "status.expirationTimestamp"), expiry) ||
           failed(failure, "its expirationTimestamp is not an RFC 3339 time");
}

json_t *exec_plugin_run(const json_t *exec, const json_t *cluster, Deadline deadline,
                        time_t *expiry, Failure *failure)
{
    Buffer output = {0};
    json_t *status = NULL;
    if (capture_reply(exec, cluster, deadline, &output, failure)) {
        json_t *reply = json_loadb(output.bytes, output.length, 0, NULL);
        if (check_reply(reply, text_at(exec, "apiVersion"), expiry, failure))
            status = json_incref(dig(reply, "status"));
        json_decref(reply);
    }
    buffer_free(&output);
    if (!status)
        failed(failure, "credential plugin %s: %s", text_at(exec, "command"), failure->message);
    return status;
}
