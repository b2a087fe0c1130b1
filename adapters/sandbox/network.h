/* Moves a new child process into a network of its own, with a way in for its parent. */
#ifndef ADAPTERS_SANDBOX_NETWORK_H
#define ADAPTERS_SANDBOX_NETWORK_H

#include "sandbox/process.h"

/* The port on the child's own 127.0.0.1 that leads to the parent. */
enum { PRIVATE_PORT = 6443 };

/*
 * Starts the process in new user and network namespaces with only loopback, and gives the socket
 * that listens on PRIVATE_PORT there. -1 on failure.
 */
int start_in_private_network(Process *process, Launch launch, bool allows_unix_sockets,
                             Failure *failure);

#endif
