/* Passes the bytes of each connection on to another socket and back, with a thread for each. */
#include "sandbox/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <gnutls/gnutls.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/un.h>
#include <unistd.h>

enum { PIECE_BYTES = 16 << 10, TLS_HANDSHAKE_RECORD = 0x16, RETRY_MICROSECONDS = 10000 };

typedef struct Connection {
    const Relay *relay;
    int client;
    gnutls_session_t session; /* NULL without TLS. */
    pthread_t thread;
    atomic_bool has_ended;
    struct Connection *next;
} Connection;

struct Relay {
    int listener;
    int stopping;
    gnutls_certificate_credentials_t credentials;
    Dialer dial;
    void *context;
    void (*release)(void *);
    pthread_t thread;
    Connection *connections; /* Only the relay's own thread touches the list. */
};

/* ---- Unix sockets ---- */

/* A socket's address holds only 107 bytes, so the folder is named by a descriptor. */
static int open_socket(const char *path, bool listens)
{
    const char *name = strrchr(path, '/') + 1;
    char *folder = xstrndup(path, (size_t)(name - path));
    int handle = open(folder, O_PATH | O_CLOEXEC);
    free(folder);
    int made = handle >= 0 ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", handle, name);
    if (listens)
        unlink(address.sun_path);
    bool ok =
        made >= 0 && (listens ? bind(made, (struct sockaddr *)&address, sizeof address) == 0 &&
                                    listen(made, SOMAXCONN) == 0
                              : connect(made, (struct sockaddr *)&address, sizeof address) == 0);
    if (!ok && made >= 0)
        close(made);
    if (handle >= 0)
        close(handle);
    return ok ? made : -1;
}

int listen_on_path(const char *path, Failure *failure)
{
    int listener = open_socket(path, true);
    if (listener < 0)
        failed(failure, "cannot listen on %s: %s", path, strerror(errno));
    return listener;
}

int connect_to_path(const char *path)
{
    return open_socket(path, false);
}

/* ---- One connection ---- */

static bool accept_tls(Connection *connection)
{
    unsigned char first = 0;
    if (!connection->relay->credentials || recv(connection->client, &first, 1, MSG_PEEK) != 1 ||
        first != TLS_HANDSHAKE_RECORD)
        return true;
    if (gnutls_init(&connection->session, GNUTLS_SERVER | GNUTLS_NO_SIGNAL) ||
        gnutls_set_default_priority(connection->session) ||
        gnutls_credentials_set(connection->session, GNUTLS_CRD_CERTIFICATE,
                               connection->relay->credentials))
        return false;
    gnutls_transport_set_int(connection->session, connection->client);
    int result;
    do
        result = gnutls_handshake(connection->session);
    while (result < 0 && !gnutls_error_is_fatal(result));
    return result == 0;
}

/* One end of a connection. */
typedef struct {
    int socket;
    gnutls_session_t session;
} ConnectionEnd;

static bool may_retry(ConnectionEnd end, ssize_t result)
{
    return result < 0 && (end.session ? !gnutls_error_is_fatal((int)result) : errno == EINTR);
}

/* Passes on what has come. False once either end is closed. */
static bool pass_on(ConnectionEnd from, ConnectionEnd to)
{
    char piece[PIECE_BYTES];
    ssize_t length = from.session ? gnutls_record_recv(from.session, piece, sizeof piece)
                                  : recv(from.socket, piece, sizeof piece, 0);
    if (length <= 0)
        return may_retry(from, length);
    for (ssize_t at = 0; at < length;) {
        size_t left = (size_t)(length - at);
        ssize_t sent = to.session ? gnutls_record_send(to.session, piece + at, left)
                                  : send(to.socket, piece + at, left, MSG_NOSIGNAL);
        if (sent > 0)
            at += sent;
        else if (!may_retry(to, sent))
            return false;
    }
    return true;
}

static void pass_all_on(ConnectionEnd client, ConnectionEnd server)
{
    for (bool is_open = true; is_open;) {
        struct pollfd ends[] = {{client.socket, POLLIN}, {server.socket, POLLIN}};
        if (client.session && gnutls_record_check_pending(client.session))
            ends[0].revents = POLLIN;
        else if (poll(ends, COUNT_OF(ends), -1) < 0)
            continue;
        is_open = (!ends[0].revents || pass_on(client, server)) &&
                  (!ends[1].revents || pass_on(server, client));
    }
    if (client.session)
        gnutls_bye(client.session, GNUTLS_SHUT_WR);
}

static void *serve_connection(void *context)
{
    Connection *connection = context;
    const Relay *relay = connection->relay;
    setsockopt(connection->client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    int server = accept_tls(connection) ? relay->dial(relay->context, connection->client) : -1;
    if (server >= 0) {
        setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        pass_all_on((ConnectionEnd){connection->client, connection->session},
                    (ConnectionEnd){server});
        close(server);
    }
    if (connection->session)
        gnutls_deinit(connection->session);
    shutdown(connection->client, SHUT_RDWR);
    connection->has_ended = true;
    return NULL;
}

/* ---- All connections ---- */

static void close_connections(Relay *relay, bool all)
{
    for (Connection **link = &relay->connections, *connection; (connection = *link);) {
        if (!all && !connection->has_ended) {
            link = &connection->next;
            continue;
        }
        shutdown(connection->client, SHUT_RDWR);
        pthread_join(connection->thread, NULL);
        close(connection->client);
        *link = connection->next;
        free(connection);
    }
}

static void accept_connection(Relay *relay)
{
    int client = accept4(relay->listener, NULL, NULL, SOCK_CLOEXEC);
    if (client < 0) {
        usleep(RETRY_MICROSECONDS);
        return;
    }
    Connection *connection = xcalloc(1, sizeof *connection);
    *connection = (Connection){relay, client, .next = relay->connections};
    if (pthread_create(&connection->thread, NULL, serve_connection, connection) == 0) {
        relay->connections = connection;
        return;
    }
    close(client);
    free(connection);
}

static void *serve_all(void *context)
{
    Relay *relay = context;
    struct pollfd sources[] = {{relay->stopping, POLLIN}, {relay->listener, POLLIN}};
    while (!sources[0].revents) {
        if (poll(sources, COUNT_OF(sources), -1) > 0 && sources[1].revents)
            accept_connection(relay);
        close_connections(relay, sources[0].revents != 0);
    }
    return NULL;
}

static gnutls_datum_t datum_of(char *text)
{
    return (gnutls_datum_t){(unsigned char *)text, (unsigned)strlen(text)};
}

static bool load_credentials(Relay *relay, const Certificates *certificates)
{
    gnutls_datum_t certificate = datum_of(certificates->certificate);
    gnutls_datum_t key = datum_of(certificates->key);
    return !gnutls_certificate_allocate_credentials(&relay->credentials) &&
           gnutls_certificate_set_x509_key_mem(relay->credentials, &certificate, &key,
                                               GNUTLS_X509_FMT_PEM) >= 0;
}

static void relay_free(Relay *relay)
{
    if (relay->credentials)
        gnutls_certificate_free_credentials(relay->credentials);
    if (relay->release)
        relay->release(relay->context);
    close(relay->stopping);
    close(relay->listener);
    free(relay);
}

Relay *relay_start(int listener, const Certificates *certificates, Dialer dial, void *context,
                   void (*release)(void *), Failure *failure)
{
    Relay *relay = xcalloc(1, sizeof *relay);
    *relay = (Relay){listener, eventfd(0, EFD_CLOEXEC), NULL, dial, context, release};
    if (relay->stopping >= 0 && fcntl(listener, F_SETFL, O_NONBLOCK) == 0 &&
        (!certificates || load_credentials(relay, certificates)) &&
        pthread_create(&relay->thread, NULL, serve_all, relay) == 0)
        return relay;
    failed(failure, "cannot start the sandbox's relay: too many files or threads are open");
    relay_free(relay);
    return NULL;
}

void relay_stop(Relay *relay)
{
    if (!relay)
        return;
    eventfd_write(relay->stopping, 1);
    pthread_join(relay->thread, NULL);
    relay_free(relay);
}
