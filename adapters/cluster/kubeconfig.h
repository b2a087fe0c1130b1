/*
 * Finds kubeconfig files and merges them as kubectl does. The result is an object that may hold
 * "current-context", and "clusters", "users" and "contexts" as objects keyed by name. Every known
 * field in it has the right type, and its paths no longer depend on the file they came from.
 */
#ifndef ADAPTERS_KUBECONFIG_H
#define ADAPTERS_KUBECONFIG_H

#include "support/support.h"

/* Read `path`, else $KUBECONFIG, else ~/.kube/config. Empty if there is none; NULL on failure. */
json_t *kubeconfig_load(const char *path, Failure *failure);

/*
 * Merge one file's document into `config`, whose own entries win. `path` is not read: it serves for
 * messages and to resolve relative paths.
 */
bool kubeconfig_merge(json_t *config, const char *path, const json_t *document, Failure *failure);

#endif
