/* Requests to the sandbox's own API server, passed on byte for byte. */
#include "sandbox/api.h"

#include "sandbox/internal.h"

#include <curl/curl.h>
#include <pthread.h>

enum { REQUEST_SECONDS = 90, MAX_IDLE_HANDLES = 32 };

struct Api {
    int port;
    char *certificate_file;
    char *token;
    char *operators_token;        /* May be NULL. */
    pthread_mutex_t lock;         /* Over the rest. */
    CURL *idle[MAX_IDLE_HANDLES]; /* Each keeps its connection, which saves a TLS handshake. */
    size_t idle_count;
    ApiStream *idle_streams;
    json_t *resources; /* Discovery's list, by apiVersion. */
    ResponseCache *discovery;
    atomic_bool has_stopped_caching;
};

/*
 * An operator opens a watch for each kind, and a TLS handshake for each would cost more than all
 * its other requests. In HTTP/2 the connection outlives the watch, so the handles are used again.
 */
struct ApiStream {
    Api *api;
    CURLM *multi;
    CURL *curl;
    struct curl_slist *headers;
    int cancel;
    Buffer unread;
    bool has_head;
    bool has_ended;
    ApiStream *next_idle;
};

Api *api_open(int port, const char *certificate_file, const char *token)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    Api *api = xcalloc(1, sizeof *api);
    *api = (Api){port, xstrdup(certificate_file), xstrdup(token), .resources = json_object(),
                 .discovery = response_cache_new()};
    pthread_mutex_init(&api->lock, NULL);
    return api;
}

Api *api_open_for_operator(int port, const char *certificate_file, const char *token,
                           const char *operators_token)
{
    Api *api = api_open(port, certificate_file, token);
    api->operators_token = xstrdup(operators_token);
    return api;
}

void api_close(Api *api)
{
    if (!api)
        return;
    for (size_t i = 0; i < api->idle_count; i++)
        curl_easy_cleanup(api->idle[i]);
    for (ApiStream *stream; (stream = api->idle_streams); free(stream)) {
        api->idle_streams = stream->next_idle;
        curl_easy_cleanup(stream->curl);
        curl_multi_cleanup(stream->multi);
    }
    response_cache_free(api->discovery);
    json_decref(api->resources);
    pthread_mutex_destroy(&api->lock);
    free(api->certificate_file);
    free(api->token);
    free(api->operators_token);
    free(api);
    curl_global_cleanup();
}

/* ---- One request ---- */

static size_t keep_bytes(char *bytes, size_t size, size_t count, void *buffer)
{
    buffer_add(buffer, bytes, size * count);
    return size * count;
}

static int should_give_up(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)context, (void)a, (void)b, (void)c, (void)d;
    return *sandbox_stop_flag();
}

static struct curl_slist *add_header(struct curl_slist *headers, const char *name,
                                     const char *value)
{
    if (!value || strpbrk(value, "\r\n"))
        return headers;
    char *line = xprintf("%s: %s", name, value);
    headers = must(curl_slist_append(headers, line));
    free(line);
    return headers;
}

static bool is_operators(const Api *api, const ApiRequest *request)
{
    return api->operators_token && !same_text(request->user_agent, OWN_USER_AGENT);
}

/* Gives the headers, which must live as long as the transfer. */
static struct curl_slist *prepare(CURL *curl, const Api *api, const ApiRequest *request,
                                  Buffer *body)
{
    char *url = xprintf("https://127.0.0.1:%d/%s", api->port, request->path + 1);
    char *bearer =
        xprintf("Bearer %s", is_operators(api, request) ? api->operators_token : api->token);
    struct curl_slist *headers = must(curl_slist_append(NULL, "Expect:"));
    headers = add_header(headers, "Authorization", bearer);
    headers = add_header(headers, "Accept", request->accept);
    headers = add_header(headers, "Content-Type", request->content_type);
    headers = add_header(headers, "User-Agent", request->user_agent);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)same_text(request->method, "HEAD"));
    if (request->length) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->length);
    }
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_CAINFO, api->certificate_file);
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, body);
    free(url);
    free(bearer);
    return headers;
}

static void read_head(CURL *curl, ApiResponse *response)
{
    const char *type = NULL;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response->status);
    curl_easy_getinfo(curl, CURLINFO_CONTENT_TYPE, &type);
    snprintf(response->content_type, sizeof response->content_type, "%s", type ? type : "");
}

static CURL *borrow_handle(Api *api)
{
    pthread_mutex_lock(&api->lock);
    CURL *curl = api->idle_count ? api->idle[--api->idle_count] : NULL;
    pthread_mutex_unlock(&api->lock);
    return curl ? curl : must(curl_easy_init());
}

static void return_handle(Api *api, CURL *curl)
{
    curl_easy_reset(curl);
    pthread_mutex_lock(&api->lock);
    bool is_kept = api->idle_count < MAX_IDLE_HANDLES;
    if (is_kept)
        api->idle[api->idle_count++] = curl;
    pthread_mutex_unlock(&api->lock);
    if (!is_kept)
        curl_easy_cleanup(curl);
}

/*
 * The processes of all trials would compete for one Lease, and a new one would wait for the last
 * one's to expire. So a write of a Lease is answered but not stored, and each process is the
 * leader.
 */
static bool echo_lease(const ApiRequest *request, ApiResponse *response)
{
    bool is_new = same_text(request->method, "POST");
    if (!(is_new || same_text(request->method, "PUT")) ||
        !starts_with(request->path, "/apis/coordination.k8s.io/v1/"))
        return false;
    response->status = is_new ? 201 : 200;
    snprintf(response->content_type, sizeof response->content_type, "%s",
             request->content_type ? request->content_type : "application/json");
    buffer_add(&response->body, request->body, request->length);
    return true;
}

ApiResponse api_send(Api *api, const ApiRequest *request)
{
    ApiResponse response = {0};
    if (*sandbox_stop_flag() || (is_operators(api, request) && echo_lease(request, &response)))
        return response;
    CURL *curl = borrow_handle(api);
    struct curl_slist *headers = prepare(curl, api, request, &response.body);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)REQUEST_SECONDS);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, should_give_up);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (curl_easy_perform(curl) == CURLE_OK)
        read_head(curl, &response);
    return_handle(api, curl);
    curl_slist_free_all(headers);
    return response;
}

/* ---- Answers that do not change ---- */

ApiResponse api_send_cached(Api *api, const ApiRequest *request)
{
    if (api->has_stopped_caching)
        return api_send(api, request);
    ApiResponse response = response_cache_find(api->discovery, request, 0);
    if (!response.status && (response = api_send(api, request)).status == 200)
        response_cache_keep(api->discovery, request, 0, &response);
    return response;
}

void api_stop_caching(Api *api)
{
    api->has_stopped_caching = true;
}

/* ---- Requests in JSON ---- */

json_t *api_response_json(const ApiResponse *response)
{
    const Buffer *body = &response->body;
    return body->length ? json_loadb(body->bytes, body->length, JSON_ALLOW_NUL, NULL) : NULL;
}

json_t *api_call(Api *api, const char *method, const char *path, const json_t *body,
                 Failure *failure)
{
    char *text = body ? must(json_dumps(body, JSON_COMPACT)) : NULL;
    const char *type =
        same_text(method, "PATCH") ? "application/merge-patch+json" : "application/json";
    ApiResponse response =
        api_send(api, &(ApiRequest){method, path, "application/json", type, OWN_USER_AGENT, text,
                                    text ? strlen(text) : 0});
    json_t *answer = api_response_json(&response);
    buffer_free(&response.body);
    free(text);
    if (answer && response.status / 100 == 2)
        return answer;
    if (*text_at(answer, "message"))
        failed(failure, "%s", text_at(answer, "message"));
    else if (response.status)
        failed(failure, "the sandbox's API server answered with status %ld", response.status);
    else
        failed(failure, "the sandbox's API server does not answer");
    json_decref(answer);
    return NULL;
}

char *api_prefix(const char *api_version)
{
    return xprintf("/%s/%s", strchr(api_version, '/') ? "apis" : "api", api_version);
}

static json_t *find_known_resource(Api *api, const char *api_version, const char *key,
                                   const char *value)
{
    json_t *found = NULL, *resource;
    pthread_mutex_lock(&api->lock);
    EACH_ITEM (resource, json_object_get(api->resources, api_version))
        if (!found && same_text(text_at(resource, key), value) &&
            !strchr(text_at(resource, "name"), '/'))
            found = json_incref(resource);
    pthread_mutex_unlock(&api->lock);
    return found;
}

json_t *api_find_resource(Api *api, const char *api_version, const char *key, const char *value)
{
    json_t *found = find_known_resource(api, api_version, key, value);
    if (found)
        return found;
    char *path = api_prefix(api_version);
    json_t *list = api_call(api, "GET", path, NULL, &(Failure){0});
    pthread_mutex_lock(&api->lock);
    json_object_set(api->resources, api_version, dig(list, "resources"));
    pthread_mutex_unlock(&api->lock);
    json_decref(list);
    free(path);
    return find_known_resource(api, api_version, key, value);
}

/* ---- Streams ---- */

static size_t note_header(char *line, size_t size, size_t count, void *context)
{
    ApiStream *stream = context;
    stream->has_head |= line[0] == '\r';
    return size * count;
}

/* Goes on until the headers are in, or with `wants_body` until there are bytes to read. */
static void advance(ApiStream *stream, bool wants_body)
{
    while (!stream->has_ended && !stream->unread.length) {
        int running = 0;
        stream->has_ended = curl_multi_perform(stream->multi, &running) != CURLM_OK || !running;
        if (stream->has_ended || (wants_body ? stream->unread.length > 0 : stream->has_head))
            return;
        struct curl_waitfd cancel = {stream->cancel, CURL_WAIT_POLLIN, 0};
        curl_multi_poll(stream->multi, &cancel, 1, REQUEST_SECONDS * 1000, NULL);
        stream->has_ended = cancel.revents != 0;
    }
}

ApiStream *api_stream_open(Api *api, const ApiRequest *request, int cancel, ApiResponse *head)
{
    pthread_mutex_lock(&api->lock);
    ApiStream *stream = api->idle_streams;
    api->idle_streams = stream ? stream->next_idle : NULL;
    pthread_mutex_unlock(&api->lock);
    stream = stream ? stream : xcalloc(1, sizeof *stream);
    *stream = (ApiStream){api, stream->multi ? stream->multi : must(curl_multi_init()),
                          stream->curl ? stream->curl : must(curl_easy_init()), .cancel = cancel};
    stream->headers = prepare(stream->curl, api, request, &stream->unread);
    curl_easy_setopt(stream->curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_2TLS);
    curl_easy_setopt(stream->curl, CURLOPT_HEADERFUNCTION, note_header);
    curl_easy_setopt(stream->curl, CURLOPT_HEADERDATA, stream);
    curl_multi_add_handle(stream->multi, stream->curl);
    advance(stream, false);
    *head = (ApiResponse){0};
    read_head(stream->curl, head);
    return stream;
}

size_t api_stream_read(ApiStream *stream, char *bytes, size_t limit)
{
    advance(stream, true);
    Buffer *unread = &stream->unread;
    size_t length = unread->length < limit ? unread->length : limit;
    if (length) {
        memcpy(bytes, unread->bytes, length);
        unread->length -= length;
        memmove(unread->bytes, unread->bytes + length, unread->length);
    }
    return length;
}

void api_stream_close(ApiStream *stream)
{
    curl_multi_remove_handle(stream->multi, stream->curl);
    curl_easy_reset(stream->curl);
    curl_slist_free_all(stream->headers);
    buffer_free(&stream->unread);
    Api *api = stream->api;
    pthread_mutex_lock(&api->lock);
    stream->next_idle = api->idle_streams;
    api->idle_streams = stream;
    pthread_mutex_unlock(&api->lock);
}
