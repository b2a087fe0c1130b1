/* Declares a relay, which passes the bytes of each connection on to another socket and back. */
#ifndef ADAPTERS_SANDBOX_RELAY_H
#define ADAPTERS_SANDBOX_RELAY_H

#include "sandbox/certificates.h"

typedef struct Relay Relay;

/* Gives the socket that a new connection leads to, or -1. It may first talk to the client. */
typedef int (*Dialer)(const void *context, int client);

/*
 * It takes over `listener`, and `context` too if `release` is not NULL. With certificates, it also
 * ends the TLS of a client that starts any. NULL on failure.
 */
Relay *relay_start(int listener, const Certificates *certificates, Dialer dial, void *context,
                   void (*release)(void *), Failure *failure);
/* Accepts NULL. */
void relay_stop(Relay *relay);

/* A Unix socket, in a folder whose path may be of any length. -1 on failure. */
int listen_on_path(const char *path, Failure *failure);
int connect_to_path(const char *path);

#endif
