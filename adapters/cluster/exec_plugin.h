/* Runs credential plugins, the programs that a kubeconfig's user names under "exec". */
#ifndef ADAPTERS_EXEC_PLUGIN_H
#define ADAPTERS_EXEC_PLUGIN_H

#include "cluster/deadline.h"
#include "support/support.h"

#include <time.h>

/* Check a user's "exec" settings, and run nothing. */
bool exec_plugin_check(const json_t *exec, Failure *failure);

/*
 * Run the plugin that a user's `exec` settings name; `cluster` is the kubeconfig's entry. Returns
 * the status of its ExecCredential, which holds a "token", or "clientCertificateData" and
 * "clientKeyData", or all three. `expiry` is 0 if they never expire. NULL on failure.
 */
json_t *exec_plugin_run(const json_t *exec, const json_t *cluster, Deadline deadline,
                        time_t *expiry, Failure *failure);

#endif
