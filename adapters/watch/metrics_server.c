/* Serves the latest metrics of a watch, and whether its loop still runs, with libmicrohttpd. */
#include "watch/metrics_server.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <pthread.h>
#include <unistd.h>

/* A watch publishes every 30 seconds, even while the cluster is down. */
#define SECONDS_UNTIL_STUCK 600.0

/* The spare connections let a newcomer in while the one that makes room for it is being closed. */
enum { MOST_CONNECTIONS = 128, SPARE_CONNECTIONS = 16, IDLE_SECONDS = 10, LAST_PORT = 65535 };

struct MetricsServer {
    struct MHD_Daemon *daemon;
    /* Oldest first. Only the daemon's thread uses these two. */
    struct MHD_Connection *connections[MOST_CONNECTIONS];
    size_t connection_count;
    pthread_mutex_t lock; /* Guards the members below. */
    /* NULL until the first report. All clients share it, so slow ones hold no copies. */
    struct MHD_Response *metrics;
    double published_at;
};

static struct MHD_Response *new_response(const char *text)
{
    struct MHD_Response *response =
        must(MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY));
    MHD_add_response_header(response, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    return response;
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *text)
{
    struct MHD_Response *response = new_response(text);
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(response, "Allow", "GET, HEAD");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result answer(const MetricsServer *server, struct MHD_Connection *connection,
                              const char *method, const char *path)
{
    if (!same_text(method, "GET") && !same_text(method, "HEAD"))
        return respond(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "only GET and HEAD are served\n");
    if (same_text(path, "/metrics") && server->metrics)
        return MHD_queue_response(connection, MHD_HTTP_OK, server->metrics);
    if (same_text(path, "/metrics"))
        return respond(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
                       "not every resource has a verdict yet\n");
    if (!same_text(path, "/healthz"))
        return respond(connection, MHD_HTTP_NOT_FOUND, "only /metrics and /healthz are served\n");
    if (seconds_now() - server->published_at > SECONDS_UNTIL_STUCK)
        return respond(connection, MHD_HTTP_SERVICE_UNAVAILABLE, "the watch is stuck\n");
    return respond(connection, MHD_HTTP_OK, "ok\n");
}

/* NOLINTBEGIN(readability-non-const-parameter): libmicrohttpd sets this signature. */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *body,
                              size_t *body_length, void **state)
/* NOLINTEND(readability-non-const-parameter) */
{
    (void)version, (void)body, (void)body_length, (void)state;
    MetricsServer *server = context;
    pthread_mutex_lock(&server->lock);
    enum MHD_Result result = answer(server, connection, method, path);
    pthread_mutex_unlock(&server->lock);
    return result;
}

static void forget_connection(MetricsServer *server, const struct MHD_Connection *connection)
{
    size_t kept = 0;
    for (size_t i = 0; i < server->connection_count; i++)
        if (server->connections[i] != connection)
            server->connections[kept++] = server->connections[i];
    server->connection_count = kept;
}

/* The daemon sees that the socket has ended, and closes it. */
static void drop_oldest_connection(MetricsServer *server)
{
    struct MHD_Connection *oldest = server->connections[0];
    shutdown(MHD_get_connection_info(oldest, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
             SHUT_RDWR);
    forget_connection(server, oldest);
}

/*
 * A client that sends or reads a byte now and then never times out. Enough of them would take every
 * connection, and the kubelet would restart a healthy pod. So the oldest makes room for a new one.
 */
static void track_connection(void *context, struct MHD_Connection *connection, void **state,
                             enum MHD_ConnectionNotificationCode event)
{
    (void)state;
    MetricsServer *server = context;
    if (event != MHD_CONNECTION_NOTIFY_STARTED) {
        forget_connection(server, connection);
        return;
    }
    if (server->connection_count == MOST_CONNECTIONS)
        drop_oldest_connection(server);
    server->connections[server->connection_count++] = connection;
}

/* Returns -1 and sets errno on failure. */
static int listen_at(const struct addrinfo *address)
{
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

static int listen_on(const char *host, const char *port, Failure *failure)
{
    struct addrinfo *found;
    struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    int code = getaddrinfo(host, port, &hints, &found);
    if (code) {
        failed(failure, "%s", gai_strerror(code));
        return -1;
    }
    int listener = listen_at(found);
    if (listener < 0)
        failed(failure, "%s", strerror(errno));
    freeaddrinfo(found);
    return listener;
}

static bool is_port(const char *text)
{
    return *text && !text[strspn(text, "0123456789")] && strtol(text, NULL, 10) <= LAST_PORT;
}

static int open_listener(const char *address, Failure *failure)
{
    const char *colon = strrchr(address, ':');
    if (!colon || !is_port(colon + 1)) {
        failed(failure, "give HOST:PORT, or :PORT for every interface");
        return -1;
    }
    size_t length = (size_t)(colon - address);
    bool has_brackets = *address == '[' && colon[-1] == ']';
    char *host = has_brackets ? xstrndup(address + 1, length - 2) : xstrndup(address, length);
    /* With no host, "::" takes both IPv6 and IPv4, unless the machine has no IPv6. */
    int listener = listen_on(*host ? host : "::", colon + 1, failure);
    if (listener < 0 && !*host)
        listener = listen_on("0.0.0.0", colon + 1, failure);
    free(host);
    return listener;
}

MetricsServer *metrics_server_start(const char *address, Failure *failure)
{
    int listener = open_listener(address, failure);
    if (listener < 0) {
        failed(failure, "cannot listen on \"%s\": %s", address, failure->message);
        return NULL;
    }
    MetricsServer *server = xcalloc(1, sizeof *server);
    *server = (MetricsServer){.lock = PTHREAD_MUTEX_INITIALIZER, .published_at = seconds_now()};
    server->daemon =
        MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, handle, server,
                         MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
                         (unsigned)(MOST_CONNECTIONS + SPARE_CONNECTIONS),
                         MHD_OPTION_NOTIFY_CONNECTION, track_connection, server,
                         MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    if (server->daemon)
        return server;
    failed(failure, "cannot serve on \"%s\": too many files or threads are open", address);
    free(server);
    return NULL;
}

unsigned metrics_server_port(const MetricsServer *server)
{
    return MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}

void metrics_server_publish(MetricsServer *server, char *metrics)
{
    struct MHD_Response *response = new_response(metrics);
    free(metrics);
    pthread_mutex_lock(&server->lock);
    if (server->metrics)
        MHD_destroy_response(server->metrics);
    server->metrics = response;
    server->published_at = seconds_now();
    pthread_mutex_unlock(&server->lock);
}

void metrics_server_stop(MetricsServer *server)
{
    if (!server)
        return;
    MHD_stop_daemon(server->daemon);
    if (server->metrics)
        MHD_destroy_response(server->metrics);
    free(server);
}
