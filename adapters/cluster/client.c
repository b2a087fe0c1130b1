/* Opens and closes a client, and gets or patches single objects. */
#include "cluster/client.h"

#include "cluster/encoding.h"
#include "cluster/kubeconfig.h"
#include "cluster/metadata_only.h"
#include "cluster/request.h"
#include "cluster/target.h"

enum { DEFAULT_TIMEOUT_SECONDS = 60, MAX_TIMEOUT_SECONDS = 86400, DEFAULT_PAGE_SIZE = 500 };

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static json_t *sorted_keys(json_t *object)
{
    const char **keys = xcalloc(json_object_size(object), sizeof *keys);
    size_t count = 0;
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        keys[count++] = key;
    qsort(keys, count, sizeof *keys, compare_names);
    json_t *sorted = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(sorted, json_string(keys[i]));
    free(keys);
    return sorted;
}

json_t *client_contexts(const ClientOptions *options, Failure *failure)
{
    json_t *config = kubeconfig_load(options->kubeconfig, failure);
    json_t *names = config ? sorted_keys(dig(config, "contexts")) : NULL;
    if (!config)
        make_printable(failure->message);
    json_decref(config);
    return names;
}

static bool choose_page_size(Client *client, Failure *failure)
{
    const char *override = getenv("SPECDRIFT_PAGE_SIZE");
    client->page_size = DEFAULT_PAGE_SIZE;
    if (!is_given(override))
        return true;
    char *rest;
    client->page_size = strtol(override, &rest, 10);
    return (client->page_size > 0 && !*rest) ||
           failed(failure, "SPECDRIFT_PAGE_SIZE must be a whole number above 0");
}

static Deadline deadline_of(const ClientOptions *options)
{
    double seconds =
        options->request_timeout > 0 ? options->request_timeout : DEFAULT_TIMEOUT_SECONDS;
    return (Deadline){seconds < MAX_TIMEOUT_SECONDS ? seconds : MAX_TIMEOUT_SECONDS, options->stop};
}

static bool open_credentials(Client *client, Failure *failure)
{
    if (!client->endpoint.uses_tls)
        return true;
    client->credentials = credential_cache_open(&client->rest_config, client->deadline, failure);
    return client->credentials != NULL;
}

/* As in kubectl, each flag replaces only its own setting of the kubeconfig. */
static void set_impersonation(RestConfig *config, const ClientOptions *options)
{
    if (!options->as)
        return;
    config->user = config->user ? config->user : json_object();
    json_object_set_new(config->user, "as", json_of_text(options->as));
    if (options->as_groups.count)
        json_object_set_new(config->user, "as-groups", json_array());
    for (size_t i = 0; i < options->as_groups.count; i++)
        json_array_append_new(dig(config->user, "as-groups"),
                              json_of_text(options->as_groups.items[i]));
}

static bool load_config(Client *client, const ClientOptions *options, Failure *failure)
{
    if (!rest_config_load(&client->rest_config, options->kubeconfig, options->context, failure))
        return false;
    set_impersonation(&client->rest_config, options);
    return true;
}

Client *client_open(const ClientOptions *options, Failure *failure)
{
    Client *client = xcalloc(1, sizeof *client);
    client->deadline = deadline_of(options);
    client->hides_messages = options->hides_messages;
    client->warnings = warnings_new(options->hides_messages);
    if (!choose_page_size(client, failure) || !load_config(client, options, failure) ||
        !endpoint_open(&client->endpoint, &client->rest_config, failure) ||
        !open_credentials(client, failure)) {
        make_printable(failure->message);
        client_close(client);
        return NULL;
    }
    client->transport = transport_new(&client->endpoint, options->stop, options->verbose);
    return client;
}

void client_close(Client *client)
{
    if (!client)
        return;
    warnings_free(client->warnings);
    transport_free(client->transport);
    credential_cache_close(client->credentials);
    endpoint_free(&client->endpoint);
    rest_config_free(&client->rest_config);
    free(client);
}

const char *client_context(const Client *client)
{
    return client->rest_config.context;
}

const char *client_namespace(const Client *client)
{
    return client->rest_config.namespace;
}

static Reply request_target(Client *client, Request request, const char *query, json_t **object,
                            Failure *failure)
{
    const Target *target = request.target;
    Buffer url = {0};
    json_t *answer = NULL;
    Reply reply;
    if (request.http.object ? url_add_collection(&url, target, failure)
                            : url_add_object(&url, target, failure)) {
        buffer_add_text(&url, query);
        request.http.path = url.bytes;
        request.http.accept = accept_for_object(target);
        reply = request_object(client, &request, &answer, failure);
    } else {
        reply = request_failed(&request, REPLY_FAILED, failure);
    }
    if (answer && !dig(answer, "metadata.name")) {
        failed(failure, "the answer is not a Kubernetes object");
        reply = request_garbled(&request, failure);
    }
    if (object && reply != REPLY_OK)
        *object = NULL;
    else if (object)
        *object = target->metadata_only ? metadata_only_view(target, answer) : json_incref(answer);
    json_decref(answer);
    buffer_free(&url);
    return reply;
}

Reply client_get(Client *client, const Target *target, json_t **object, Failure *failure)
{
    return request_target(client, (Request){.verb = "get", .target = target}, "", object, failure);
}

Reply client_patch(Client *client, const Target *target, const char *patch, bool dry_run,
                   json_t **patched, Failure *failure)
{
    Request request = {
        .http = {.patch = patch, .is_write = !dry_run}, .verb = "patch", .target = target};
    const char *query = dry_run ? "?fieldManager=specdrift&dryRun=All" : "?fieldManager=specdrift";
    return request_target(client, request, query, patched, failure);
}

Reply client_create(Client *client, const Target *collection, const json_t *object, double seconds,
                    Failure *failure)
{
    char *body = must(json_dumps(object, JSON_COMPACT));
    Request request = {
        .http = {.object = body,
                 .is_write = true,
                 .seconds = seconds < client->deadline.seconds ? seconds : 0},
        .verb = "create",
        .target = collection,
        .max_attempts = 1,
    };
    Reply reply = request_target(client, request, "?fieldManager=specdrift", NULL, failure);
    free(body);
    return reply;
}
