/* Declares what an operator looked for, and what all trials share. */
#ifndef ADAPTERS_SANDBOX_READS_H
#define ADAPTERS_SANDBOX_READS_H

#include "sandbox/sandbox.h"

/*
 * A new array of what the operator has listed or asked for by name: {"apiVersion", "kind",
 * "namespaced", "namespace", "name", "selector"}. Any of the last three may be "". What it has made
 * or was given in this trial is left out.
 */
json_t *trial_reads(Trial *trial);
/*
 * From the operator's next start, its lists of all namespaces leave out only those in this array,
 * and not all but the trial's own.
 */
void trial_hide_only(Trial *trial, const json_t *namespaces);

/* Creates or updates an object that belongs to no trial, with its status. True if it is new. */
bool sandbox_share(Sandbox *sandbox, const json_t *object);
/* Deletes such an object, whatever its finalizers. */
void sandbox_remove(Sandbox *sandbox, const json_t *object);
/* A new string such as "v1.34.1", or NULL if the server does not answer. */
json_t *sandbox_server_version(Sandbox *sandbox);

#endif
