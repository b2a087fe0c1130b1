/* Declares the search for the Deployment of the operator that a custom kind belongs to. */
#ifndef ADAPTERS_AUDIT_OPERATOR_SEARCH_H
#define ADAPTERS_AUDIT_OPERATOR_SEARCH_H

#include "inventory/cluster.h"

/*
 * `kind` is an entry of the discovery. Gives NAMESPACE/DEPLOYMENT, which the caller frees, or NULL
 * unless exactly one Deployment has a role that names the kind and may write it.
 */
char *find_operator_of(const Cluster *cluster, const json_t *kind);

#endif
