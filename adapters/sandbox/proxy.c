/*
 * Stands between one operator process and the API server. It narrows lists and watches to the
 * trial's namespace, and enters all that the operator does in the journal.
 */
#include "sandbox/dependents.h"
#include "sandbox/internal.h"

#include <microhttpd.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define LEADER_KEY "control-plane.alpha.kubernetes.io/leader"

enum { MAX_BODY_BYTES = 8 << 20, WATCH_BLOCK_BYTES = 32 << 10 };

struct ApiProxy {
    struct MHD_Daemon *daemon;
    char *url_prefix;
    const char *namespace;
    Api *api;
    Journal *journal;
    int stopping; /* Becomes readable to end the watches. */
    ResponseCache *cache;
    const char *field_selector;
    _Atomic(char *)
        lock_name; /* Of the ConfigMap by which it elects a leader, once that is known. */
};

typedef struct {
    char *target; /* The path and the query, as they were sent. */
    Buffer body;
    bool has_headers;
} IncomingRequest;

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result queue(struct MHD_Connection *connection, const ApiResponse *head,
                             struct MHD_Response *response)
{
    if (*head->content_type)
        MHD_add_response_header(must(response), "Content-Type", head->content_type);
    unsigned status = head->status ? (unsigned)head->status : MHD_HTTP_BAD_GATEWAY;
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

/* It takes over the answer's body. */
static enum MHD_Result respond(struct MHD_Connection *connection, ApiResponse answer)
{
    return queue(connection, &answer,
                 MHD_create_response_from_buffer(answer.body.length, answer.body.bytes,
                                                 MHD_RESPMEM_MUST_FREE));
}

/* ---- Watches ---- */

typedef struct {
    Journal *journal;
    Route route;
    ApiStream *stream;
    int socket;
} Watch;

static ssize_t read_watch(void *context, uint64_t position, char *bytes, size_t limit)
{
    Watch *watch = context;
    /* The headers are held back for the first event, but the client waits for them. Push them. */
    if (position == 0)
        setsockopt(watch->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    size_t length = api_stream_read(watch->stream, bytes, limit);
    journal_note_event(watch->journal, &watch->route);
    return length ? (ssize_t)length : MHD_CONTENT_READER_END_OF_STREAM;
}

static void close_watch(void *context)
{
    Watch *watch = context;
    journal_count_watch(watch->journal, &watch->route, -1);
    api_stream_close(watch->stream);
    free(watch);
}

static enum MHD_Result relay_watch(const ApiProxy *proxy, struct MHD_Connection *connection,
                                   const ApiRequest *request, const Route *route)
{
    /* Java's fabric8 client tries a WebSocket first. A plain 200 makes it fall back to HTTP. */
    if (header(connection, "Sec-WebSocket-Key"))
        return respond(connection, own_answer(MHD_HTTP_OK, ""));
    ApiResponse head;
    Watch *watch = xcalloc(1, sizeof *watch);
    *watch = (Watch){
        proxy->journal, *route, api_stream_open(proxy->api, request, proxy->stopping, &head),
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd};
    journal_count_watch(proxy->journal, route, 1);
    journal_note_read(proxy->journal, route, head.status);
    return queue(connection, &head,
                 MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, WATCH_BLOCK_BYTES, read_watch,
                                                   watch, close_watch));
}

/* ---- Other requests ---- */

/* The server heeds only one field selector, so the operator's own is joined to this one. */
static char *with_field_selector(const char *target, const char *selector)
{
    const char *own = strstr(target, "fieldSelector=");
    if (!own)
        return xprintf("%s%cfieldSelector=%s", target, strchr(target, '?') ? '&' : '?', selector);
    own += strlen("fieldSelector=");
    return xprintf("%.*s%s,%s", (int)(own - target), target, selector, own);
}

/* A request for a resource in all namespaces becomes one for the trial's alone. */
static char *narrow(const ApiProxy *proxy, const char *target, Route route)
{
    if (!*route.plural || *route.namespace || *route.name)
        return xstrdup(target);
    json_t *resource = api_find_resource(proxy->api, route.api_version, "name", route.plural);
    if (json_is_true(dig(resource, "namespaced")))
        snprintf(route.namespace, sizeof route.namespace, "%s", proxy->namespace);
    json_decref(resource);
    if (*route.namespace && proxy->field_selector)
        return with_field_selector(target, proxy->field_selector);
    char *collection = route_path(&route, NULL);
    char *narrowed = xprintf("%s%s", collection, target + strcspn(target, "?"));
    free(collection);
    return narrowed;
}

static void find_kind(const ApiProxy *proxy, Route *route)
{
    json_t *resource =
        *route->plural ? api_find_resource(proxy->api, route->api_version, "name", route->plural)
                       : NULL;
    snprintf(route->kind, sizeof route->kind, "%s", text_at(resource, "kind"));
    json_decref(resource);
}

/* Go clients ask for protobuf, which the journal cannot read. They take JSON just as well. */
static const char *json_in_place_of(const char *accept)
{
    if (accept && strstr(accept, "as=PartialObjectMetadata"))
        return "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
    return "application/json";
}

static enum MHD_Result relay(const ApiProxy *proxy, struct MHD_Connection *connection,
                             ApiRequest request, const Route *route)
{
    bool is_read = same_text(request.method, "GET") || same_text(request.method, "HEAD");
    if (is_read && route->is_watch)
        return relay_watch(proxy, connection, &request, route);
    if (same_text(request.method, "GET") && route->is_discovery)
        return respond(connection, api_send_cached(proxy->api, &request));
    if (is_read || !*route->plural) {
        ApiResponse answer = api_send(proxy->api, &request);
        journal_note_read(proxy->journal, route, answer.status);
        return respond(connection, answer);
    }
    if (!route->is_dry_run)
        request.accept = json_in_place_of(request.accept);
    return respond(connection,
                   relay_write(proxy->api, proxy->journal, proxy->cache, &request, route));
}

/* Nobody reads Events here, and storing them would keep the server busy. */
static ApiResponse answer_to_event(const ApiRequest *request, const Route *route)
{
    json_t *event = json_pack("{sssss{}s{}}", "apiVersion", route->api_version, "kind", "Event",
                              "metadata", "involvedObject");
    json_object_update_new(event, json_loadb(request->body, request->length, 0, NULL));
    char *text = must(json_dumps(event, JSON_COMPACT));
    ApiResponse answer =
        own_answer(same_text(request->method, "POST") ? MHD_HTTP_CREATED : MHD_HTTP_OK, text);
    free(text);
    json_decref(event);
    return answer;
}

/*
 * Older operators elect a leader by a ConfigMap. Like a Lease it is never stored, or each new
 * process would wait for the last one's term to end. The status is 0 for any other request.
 */
static ApiResponse answer_to_election(ApiProxy *proxy, const ApiRequest *request,
                                      const Route *route)
{
    if (!same_text(route->resource, "configmaps."))
        return (ApiResponse){0};
    if (same_text(request->method, "GET") && same_text(route->name, proxy->lock_name))
        return own_answer(MHD_HTTP_NOT_FOUND,
                          "{\"apiVersion\":\"v1\",\"kind\":\"Status\",\"status\":\"Failure\","
                          "\"code\":404,\"reason\":\"NotFound\"}");
    bool may_be_lock = request->length && strstr(request->body, LEADER_KEY);
    json_t *lock = may_be_lock ? json_loadb(request->body, request->length, 0, NULL) : NULL;
    ApiResponse answer = {0};
    if (json_object_get(dig(lock, "metadata.annotations"), LEADER_KEY)) {
        char *name = xstrdup(text_at(lock, "metadata.name"));
        if (!atomic_compare_exchange_strong(&proxy->lock_name, &(char *){NULL}, name))
            free(name);
        answer = own_answer(MHD_HTTP_OK, request->body);
    }
    json_decref(lock);
    return answer;
}

static enum MHD_Result serve(ApiProxy *proxy, struct MHD_Connection *connection, ApiRequest request)
{
    Route route = route_parse(request.path);
    /* The server takes a body without a type for JSON, but curl would call it a form. */
    if (request.length && !request.content_type)
        request.content_type = "application/json";
    if (same_text(route.plural, "events") && request.length)
        return respond(connection, answer_to_event(&request, &route));
    /* A leader renews its Lease for ever, which is no sign of work. */
    if (same_text(route.resource, "leases.coordination.k8s.io") && !route.is_watch)
        return respond(connection, api_send(proxy->api, &request));
    ApiResponse election = answer_to_election(proxy, &request, &route);
    if (election.status)
        return respond(connection, election);

    find_kind(proxy, &route);
    bool is_due = is_one_of(request.method, (const char *[]){"GET", "DELETE", NULL}) &&
                  needs_dependents(proxy->journal, &route);
    journal_begin_request(proxy->journal, &route);
    if (is_due)
        make_dependents(proxy->api, proxy->journal, proxy->namespace);
    char *path = narrow(proxy, request.path, route);
    request.path = path;
    enum MHD_Result result = relay(proxy, connection, request, &route);
    free(path);
    journal_end_request(proxy->journal);
    return result;
}

/* ---- What libmicrohttpd calls ---- */

static void *begin_incoming(void *context, const char *target, struct MHD_Connection *connection)
{
    (void)context, (void)connection;
    IncomingRequest *incoming = xcalloc(1, sizeof *incoming);
    incoming->target = xstrdup(target);
    return incoming;
}

static void end_incoming(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode code)
{
    (void)context, (void)connection, (void)code;
    IncomingRequest *incoming = *state;
    if (!incoming)
        return;
    buffer_free(&incoming->body);
    free(incoming->target);
    free(incoming);
    *state = NULL;
}

/* Called once for the headers, once for each piece of the body, and once more for the answer. */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *piece,
                              size_t *piece_length, void **state)
{
    (void)url, (void)version;
    ApiProxy *proxy = context;
    IncomingRequest *incoming = *state;
    if (!incoming->has_headers || *piece_length) {
        incoming->has_headers = true;
        buffer_add(&incoming->body, piece, *piece_length);
        *piece_length = 0;
        return incoming->body.length <= MAX_BODY_BYTES ? MHD_YES : MHD_NO;
    }
    size_t prefix_length = strlen(proxy->url_prefix);
    if (!starts_with(incoming->target, proxy->url_prefix) || incoming->target[prefix_length] != '/')
        return respond(connection, own_answer(MHD_HTTP_UNAUTHORIZED, ""));
    return serve(proxy, connection,
                 (ApiRequest){method, incoming->target + prefix_length,
                              header(connection, "Accept"), header(connection, "Content-Type"),
                              header(connection, "User-Agent"), incoming->body.bytes,
                              incoming->body.length});
}

ApiProxy *api_proxy_start(int listener, const char *url_prefix, const Trial *trial, Api *api,
                          Failure *failure)
{
    ApiProxy *proxy = xcalloc(1, sizeof *proxy);
    *proxy = (ApiProxy){
        NULL,           xstrdup(url_prefix),     trial->namespace,     api,
        trial->journal, eventfd(0, EFD_CLOEXEC), response_cache_new(), trial->field_selector};
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    if (proxy->stopping >= 0)
        proxy->daemon =
            MHD_start_daemon(flags, 0, NULL, NULL, handle, proxy, MHD_OPTION_LISTEN_SOCKET,
                             listener, MHD_OPTION_URI_LOG_CALLBACK, begin_incoming, NULL,
                             MHD_OPTION_NOTIFY_COMPLETED, end_incoming, NULL, MHD_OPTION_END);
    if (proxy->daemon)
        return proxy;
    failed(failure, "cannot start the sandbox's proxy: too many files or threads are open");
    api_proxy_stop(proxy);
    return NULL;
}

void api_proxy_stop(ApiProxy *proxy)
{
    if (!proxy)
        return;
    if (proxy->daemon) {
        eventfd_write(proxy->stopping, 1);
        MHD_stop_daemon(proxy->daemon);
    }
    close(proxy->stopping);
    response_cache_free(proxy->cache);
    free(proxy->lock_name);
    free(proxy->url_prefix);
    free(proxy);
}
