/*
 * Has the sandbox's API server call the operator's own webhooks. They must answer before a trial's
 * operator has started, so one more process serves them, in a namespace that stays empty.
 */
#include "sandbox/internal.h"

#include "cluster/encoding.h"
#include "support/terminal.h"

#include <sys/socket.h>
#include <unistd.h>

#define ADMISSION_PATH "/apis/admissionregistration.k8s.io/v1/"
#define CONNECT_PREFIX "CONNECT localhost:"
#define MARKER_LABEL "specdrift.invalid/webhooks"

enum {
    START_SECONDS = 180,
    IDLE_SECONDS = 10,
    POLL_MICROSECONDS = 100000,
    REQUEST_BYTES = 1024,
    LONGEST_TIMEOUT_SECONDS = 30,
};

struct Webhooks {
    Sandbox *sandbox;
    Trial *trial;
    Relay *relay;
};

static int port_of(const json_t *webhook)
{
    return (int)json_integer_value(dig(webhook, "port"));
}

static json_t *client_config(const Sandbox *sandbox, int port, const char *path)
{
    Buffer authority = {0};
    buffer_add_base64(&authority, sandbox->isolation.certificates.authority);
    json_t *config = json_pack("{soss}", "url", json_sprintf("https://localhost:%d%s", port, path),
                               "caBundle", authority.bytes);
    buffer_free(&authority);
    return config;
}

json_t *conversion_of(const Sandbox *sandbox, const char *crd_name)
{
    const json_t *each;
    EACH_ITEM (each, sandbox->options.pod ? sandbox->options.pod->webhooks : NULL)
        if (same_text(text_at(each, "crd"), crd_name))
            return json_pack("{sss{sOso}}", "strategy", "Webhook", "webhook",
                             "conversionReviewVersions", dig(each, "versions"), "clientConfig",
                             client_config(sandbox, port_of(each), text_at(each, "path")));
    return NULL;
}

/* ---- The way from the API server to the operator ---- */

/* The server asks as it would ask an HTTP proxy. It reaches nothing but the operator's own ports.
 */
static int dial_operator(const void *context, int client)
{
    const Webhooks *webhooks = context;
    char request[REQUEST_BYTES] = "";
    for (size_t length = 0; !strstr(request, "\r\n\r\n"); length++)
        if (length == sizeof request - 1 || recv(client, request + length, 1, 0) != 1)
            return -1;
    long port = starts_with(request, CONNECT_PREFIX)
                    ? strtol(request + strlen(CONNECT_PREFIX), NULL, 10)
                    : 0;
    int server = -1;
    const json_t *each;
    EACH_ITEM (each, webhooks->sandbox->options.pod->webhooks)
        if (server < 0 && port_of(each) == port)
            server = connect_in_private_network(&webhooks->trial->process, port_of(each));
    const char *answer = server >= 0 ? "HTTP/1.1 200 OK\r\n\r\n"
                                     : "HTTP/1.1 502 The operator does not listen there\r\n\r\n";
    send(client, answer, strlen(answer), MSG_NOSIGNAL);
    return server;
}

static bool is_listening(const Webhooks *webhooks)
{
    const json_t *each;
    int checked = 0;
    EACH_ITEM (each, webhooks->sandbox->options.pod->webhooks) {
        if (port_of(each) == checked)
            continue;
        checked = port_of(each);
        int server = connect_in_private_network(&webhooks->trial->process, checked);
        if (server < 0)
            return false;
        close(server);
    }
    return true;
}

/* An operator whose webhooks are switched off goes idle without ever listening. */
static bool await_listening(const Webhooks *webhooks, bool *listens, Failure *failure)
{
    const Process *process = &webhooks->trial->process;
    double end = seconds_now() + START_SECONDS, idle_seconds = 0;
    while (!(*listens = is_listening(webhooks)) && idle_seconds < IDLE_SECONDS &&
           seconds_now() < end) {
        char *ending = process_ending(process);
        if (ending) {
            /* The trials will show the same, with the log. */
            free(ending);
            return true;
        }
        if (*sandbox_stop_flag())
            return failed(failure, "interrupted");
        usleep(POLL_MICROSECONDS);
        idle_seconds += process_load(process).is_busy ? 0 : POLL_MICROSECONDS / 1e6;
    }
    if (!*listens)
        complain("warning: the operator does not serve its webhooks, so none is called");
    return true;
}

/* ---- The configurations ---- */

/* This webhook leads nowhere. Once it refuses a request, the server knows those beside it too. */
static json_t *marker_webhook(const Sandbox *sandbox, const char *kind)
{
    return json_pack("{sssosss[s]s{s{ss}}s[{s[s]s[s]s[s]s[s]}]}", "name",
                     "marker.specdrift.invalid", "clientConfig", client_config(sandbox, 1, "/"),
                     "sideEffects", "None", "admissionReviewVersions", "v1", "objectSelector",
                     "matchLabels", MARKER_LABEL, kind, "rules", "apiGroups", "", "apiVersions",
                     "v1", "operations", "CREATE", "resources", "podtemplates");
}

static bool await_marker(Api *api, const char *kind, Failure *failure)
{
    json_t *body = json_pack("{s{sss{ss}}s{s{s[{ssss}]}}}", "metadata", "name", "marker", "labels",
                             MARKER_LABEL, kind, "template", "spec", "containers", "name", "marker",
                             "image", "marker");
    bool is_known = false;
    for (double end = seconds_now() + START_SECONDS;
         !is_known && seconds_now() < end && !*sandbox_stop_flag();) {
        json_t *stored = api_call(api, "POST", "/api/v1/namespaces/default/podtemplates?dryRun=All",
                                  body, failure);
        is_known = !stored && strstr(failure->message, "marker.specdrift.invalid");
        json_decref(stored);
        usleep(is_known ? 0 : POLL_MICROSECONDS);
    }
    json_decref(body);
    return is_known || failed(failure, "the sandbox's server did not take up the webhooks");
}

static json_t *webhooks_of_kind(const Sandbox *sandbox, const char *kind)
{
    json_t *list = json_array(), *names = json_object();
    const json_t *each;
    EACH_ITEM (each, sandbox->options.pod->webhooks) {
        if (!same_text(text_at(each, "kind"), kind))
            continue;
        json_t *webhook = json_copy(dig(each, "webhook"));
        const char *name = text_at(each, "webhook.name");
        /* They come from several configurations, and a name may occur only once in each. */
        if (json_object_get(names, name))
            json_object_set_new(webhook, "name", json_sprintf("%zu.%s", each_index, name));
        json_object_set_new(names, name, json_true());
        json_object_set_new(webhook, "clientConfig",
                            client_config(sandbox, port_of(each), text_at(each, "path")));
        json_object_set_new(webhook, "timeoutSeconds", json_integer(LONGEST_TIMEOUT_SECONDS));
        json_array_append_new(list, webhook);
    }
    json_decref(names);
    return list;
}

static bool configure(const Sandbox *sandbox, const char *kind, const char *path, Failure *failure)
{
    json_t *list = webhooks_of_kind(sandbox, kind);
    json_t *body = json_pack("{s{ss}so}", "metadata", "name", "specdrift", "webhooks", list);
    bool ok = true;
    if (json_array_size(list)) {
        json_array_append_new(list, marker_webhook(sandbox, kind));
        json_t *stored = api_call(sandbox->servers.api, "POST", path, body, failure);
        ok = stored ? await_marker(sandbox->servers.api, kind, failure)
                    : failed(failure, "the operator's webhooks were refused: %s", failure->message);
        json_decref(stored);
    }
    json_decref(body);
    return ok;
}

static bool drop_conversions(const Sandbox *sandbox, Failure *failure)
{
    json_t *patch = json_pack("{s{sn}}", "spec", "conversion");
    const json_t *crd;
    bool ok = true;
    EACH_ITEM (crd, sandbox->options.crds) {
        json_t *conversion = conversion_of(sandbox, text_at(crd, "metadata.name"));
        char *path = xprintf(CRDS_PATH "/%s", text_at(crd, "metadata.name"));
        json_t *stored =
            ok && conversion ? api_call(sandbox->servers.api, "PATCH", path, patch, failure) : NULL;
        ok = ok && (!conversion || stored);
        json_decref(stored);
        json_decref(conversion);
        free(path);
    }
    json_decref(patch);
    return ok;
}

bool webhooks_start(Webhooks **started, Sandbox *sandbox, Failure *failure)
{
    if (!sandbox->options.pod || !json_array_size(sandbox->options.pod->webhooks))
        return true;
    Webhooks *webhooks = *started = xcalloc(1, sizeof *webhooks);
    *webhooks = (Webhooks){sandbox, trial_open(sandbox, NULL, failure)};
    bool listens = false;
    if (!webhooks->trial || !trial_start_operator(webhooks->trial, failure) ||
        !await_listening(webhooks, &listens, failure))
        return false;
    if (!listens) {
        trial_close(webhooks->trial);
        webhooks->trial = NULL;
        return drop_conversions(sandbox, failure);
    }
    char *path = xprintf("%s/" EGRESS_SOCKET, sandbox->folder.path);
    int listener = listen_on_path(path, failure);
    free(path);
    if (listener >= 0)
        webhooks->relay = relay_start(listener, NULL, dial_operator, webhooks, NULL, failure);
    return webhooks->relay &&
           configure(sandbox, "MutatingWebhookConfiguration",
                     ADMISSION_PATH "mutatingwebhookconfigurations", failure) &&
           configure(sandbox, "ValidatingWebhookConfiguration",
                     ADMISSION_PATH "validatingwebhookconfigurations", failure);
}

void webhooks_stop(Webhooks *webhooks)
{
    if (!webhooks)
        return;
    relay_stop(webhooks->relay);
    trial_close(webhooks->trial);
    free(webhooks);
}
