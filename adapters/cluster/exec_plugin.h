/* Credential plugins: the programs that a kubeconfig's user names under "exec". */
#ifndef ADAPTERS_EXEC_PLUGIN_H
#define ADAPTERS_EXEC_PLUGIN_H

#include "cluster/deadline.h"
#include "cluster/profile.h"

#include <time.h>

/* Check a user's "exec" settings, and run nothing. */
bool exec_plugin_check(const json_t *exec, Failure *failure);

/*
 * Run the profile's plugin. Gives its ExecCredential's status, which holds a "token", or
 * "clientCertificateData" and "clientKeyData", or all three; `expiry` is 0 for never.
 * NULL on failure.
 */
json_t *exec_plugin_run(const Profile *profile, Deadline deadline, time_t *expiry,
                        Failure *failure);

#endif
