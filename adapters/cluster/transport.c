/* Performs HTTP requests with libcurl, over a pool of connections. */
#include "cluster/transport.h"

#include "specdrift.h"

#include <pthread.h>

enum { MAX_ANSWER_MIB = 16, CONNECT_SECONDS = 10, RECEIVE_BUFFER_BYTES = 256 << 10 };

/*
 * Each connection is a libcurl multi handle, because that keeps its socket open and, unlike
 * curl_easy_perform(), lets a transfer be interrupted.
 */
typedef struct Connection {
    CURLM *multi;
    struct Connection *next;
} Connection;

struct Transport {
    const Endpoint *endpoint;
    const atomic_bool *stop;
    bool verbose;
    pthread_mutex_t lock;
    Connection *idle;
};

typedef struct {
    const HttpRequest *request;
    CURL *curl;
    HttpResponse response;
    bool body_refused; /* The failure already says why. */
    Failure *failure;
    char curl_message[CURL_ERROR_SIZE];
} Transfer;

/* ---- Connections ---- */

static Connection *take_connection(Transport *transport)
{
    pthread_mutex_lock(&transport->lock);
    Connection *connection = transport->idle;
    if (connection)
        transport->idle = connection->next;
    pthread_mutex_unlock(&transport->lock);
    if (!connection) {
        connection = xcalloc(1, sizeof *connection);
        connection->multi = curl_multi_init();
    }
    return connection;
}

static void keep_connection(Transport *transport, Connection *connection)
{
    pthread_mutex_lock(&transport->lock);
    connection->next = transport->idle;
    transport->idle = connection;
    pthread_mutex_unlock(&transport->lock);
}

static void close_connection(Connection *connection)
{
    curl_multi_cleanup(connection->multi);
    free(connection);
}

Transport *transport_new(const Endpoint *endpoint, const atomic_bool *stop, bool verbose)
{
    Transport *transport = xcalloc(1, sizeof *transport);
    *transport = (Transport){.endpoint = endpoint, .stop = stop, .verbose = verbose};
    pthread_mutex_init(&transport->lock, NULL);
    return transport;
}

void transport_free(Transport *transport)
{
    if (!transport)
        return;
    while (transport->idle)
        close_connection(take_connection(transport));
    pthread_mutex_destroy(&transport->lock);
    free(transport);
}

/* ---- One transfer ---- */

static bool keep_body(Buffer *body, const char *bytes, size_t length, Failure *failure)
{
    if (body->length + length > MAX_ANSWER_MIB << 20)
        return failed(failure, "the answer is over the limit of %d MiB", MAX_ANSWER_MIB);
    buffer_add(body, bytes, length);
    return true;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    Transfer *transfer = context;
    HttpResponse *response = &transfer->response;
    const BodySink *sink = &transfer->request->sink;
    size_t length = size * count;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &response->status);
    if (!transfer->body_refused)
        transfer->body_refused =
            sink->take && is_success_status(response->status)
                ? !sink->take(sink->context, bytes, length, transfer->failure)
                : !keep_body(&response->body, bytes, length, transfer->failure);
    return transfer->body_refused ? 0 : length;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl sets this signature. */
static size_t on_header(char *bytes, size_t size, size_t count, void *context)
{
    const HttpRequest *request = ((Transfer *)context)->request;
    warnings_take_header(request->warnings, bytes, size * count, request->patch);
    return size * count;
}

static struct curl_slist *request_headers(const Endpoint *endpoint, const HttpRequest *request,
                                          const Credentials *credentials)
{
    struct curl_slist *headers = endpoint_headers(endpoint);
    headers_add(&headers, "Accept", request->accept ? request->accept : "application/json");
    if (credentials->authorization)
        headers_add(&headers, "Authorization", credentials->authorization);
    if (request->patch)
        headers_add(&headers, "Content-Type", "application/json-patch+json");
    else if (request->object)
        headers_add(&headers, "Content-Type", "application/json");
    return headers;
}

static const char *method_of(const HttpRequest *request)
{
    return request->patch ? "PATCH" : request->object ? "POST" : "GET";
}

static void set_options(Transfer *transfer, const Endpoint *endpoint, struct curl_slist *headers)
{
    CURL *curl = transfer->curl;
    const HttpRequest *request = transfer->request;
    char *url = xprintf("%s%s", endpoint->request_url, request->path);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    free(url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "specdrift/" SPECDRIFT_VERSION);
    if (request->patch || request->object) {
        curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method_of(request));
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS,
                         request->patch ? request->patch : request->object);
    }
    /* When a reused connection closes without an answer, libcurl sends the request again unasked.
     */
    curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, (long)request->is_write);
    /* Each thread has its own connection, so HTTP/2 has nothing to share and saves no CPU. */
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, (long)RECEIVE_BUFFER_BYTES);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(request->seconds * 1000) + 1);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L); /* Do not wait for a hanging name lookup. */
#endif
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->curl_message);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
}

static CURLcode run_transfer(CURLM *multi, CURL *curl, const atomic_bool *stop)
{
    CURLMcode code = curl_multi_add_handle(multi, curl);
    int running = 1;
    while (code == CURLM_OK && running && !is_stopped(stop)) {
        code = curl_multi_perform(multi, &running);
        if (code == CURLM_OK && running)
            code = curl_multi_poll(multi, NULL, 0, STOP_CHECK_MS, NULL);
    }
    int queued;
    const CURLMsg *done = curl_multi_info_read(multi, &queued);
    CURLcode unfinished = code == CURLM_OK ? CURLE_ABORTED_BY_CALLBACK : CURLE_FAILED_INIT;
    CURLcode result = done ? done->data.result : unfinished;
    curl_multi_remove_handle(multi, curl);
    return result;
}

static ExchangeEnd end_of_exchange(CURLcode code, const Transfer *transfer)
{
    switch (code) {
    case CURLE_OK:
        return EXCHANGE_ANSWERED;
    case CURLE_ABORTED_BY_CALLBACK:
        return EXCHANGE_STOPPED;
    case CURLE_OPERATION_TIMEDOUT:
        return EXCHANGE_TIMED_OUT;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
        return EXCHANGE_UNREACHABLE;
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
        /*
         * libcurl also gives these codes when a proxy rejects CONNECT, or a TLS 1.3 server rejects
         * the client certificate. Only its message tells those from a lost connection.
         */
        return strstr(transfer->curl_message, "CONNECT") || strstr(transfer->curl_message, "alert")
                   ? EXCHANGE_UNREACHABLE
                   : EXCHANGE_DROPPED;
    default:
        return EXCHANGE_FAILED;
    }
}

static void conclude_transfer(Transfer *transfer, CURLcode code, const char *server)
{
    HttpResponse *response = &transfer->response;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &response->status);
    curl_easy_getinfo(transfer->curl, CURLINFO_RETRY_AFTER, &retry_after);
    response->retry_after = (double)retry_after;
    response->end = transfer->body_refused ? EXCHANGE_FAILED : end_of_exchange(code, transfer);
    if (transfer->body_refused || response->end == EXCHANGE_ANSWERED)
        return;

    const char *cause = *transfer->curl_message ? transfer->curl_message : curl_easy_strerror(code);
    if (response->end == EXCHANGE_STOPPED)
        failed(transfer->failure, "interrupted");
    else if (response->end == EXCHANGE_DROPPED)
        failed(transfer->failure, "the connection to %s was lost: %s", server, cause);
    else
        failed(transfer->failure, "%s: %s", server, cause);
}

static void log_transfer(const Transfer *transfer, const char *server, double seconds)
{
    const HttpResponse *response = &transfer->response;
    fprintf(stderr, "specdrift: %s %s%s %03ld%s in %.0f ms\n", method_of(transfer->request), server,
            transfer->request->path, response->status,
            response->end == EXCHANGE_ANSWERED ? "" : " (unfinished)", seconds * 1000);
}

static void perform_transfer(Transport *transport, Transfer *transfer)
{
    double start = seconds_now();
    Connection *connection = take_connection(transport);
    CURLcode code = run_transfer(connection->multi, transfer->curl, transport->stop);
    conclude_transfer(transfer, code, transport->endpoint->shown_url);
    if (code == CURLE_OK)
        keep_connection(transport, connection);
    else
        close_connection(connection);
    if (transport->verbose)
        log_transfer(transfer, transport->endpoint->shown_url, seconds_now() - start);
}

HttpResponse transport_send(Transport *transport, const HttpRequest *request,
                            const Credentials *credentials, Failure *failure)
{
    Transfer transfer = {
        .request = request,
        .curl = curl_easy_init(),
        .response.end = EXCHANGE_FAILED,
        .failure = failure,
    };
    struct curl_slist *headers = request_headers(transport->endpoint, request, credentials);
    if (request->sink.begin)
        request->sink.begin(request->sink.context);
    if (!transfer.curl) {
        failed(failure, "libcurl could not start");
    } else if (endpoint_configure(transport->endpoint, credentials, transfer.curl, failure)) {
        set_options(&transfer, transport->endpoint, headers);
        perform_transfer(transport, &transfer);
    }
    curl_easy_cleanup(transfer.curl);
    curl_slist_free_all(headers);
    return transfer.response;
}
