/* Declares what an operator looked for, and what all trials share. */
#ifndef ADAPTERS_SANDBOX_READS_H
#define ADAPTERS_SANDBOX_READS_H

#include "sandbox/sandbox.h"

/*
 * A new array of what the operator has listed, or has not found by its name, in its own namespace
 * or at cluster scope: {"apiVersion", "kind", "namespaced", "name", "selector"}. The last two may
 * be "". What it has made itself is left out.
 */
json_t *trial_reads(Trial *trial);
/* Creates a cluster-scoped object with its status, for as long as the sandbox is open. */
bool sandbox_share(Sandbox *sandbox, const json_t *object);
/* A new string such as "v1.34.1", or NULL if the server does not answer. */
json_t *sandbox_server_version(Sandbox *sandbox);

#endif
