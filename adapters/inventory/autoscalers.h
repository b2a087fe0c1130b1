/* Declares the search for autoscalers that no spec names, but that may hold a workload's replicas.
 */
#ifndef ADAPTERS_INVENTORY_AUTOSCALERS_H
#define ADAPTERS_INVENTORY_AUTOSCALERS_H

#include "inventory/cluster.h"

/* The namespace of a report's object that has a finding on its replicas, or NULL if none has. */
const char *namespace_of_replica_drift(const Report *report);
/*
 * Append to `objects` the inventory's autoscalers that target an object with such a finding.
 * Returns whether there was one that `objects` lacked.
 */
bool add_autoscalers(json_t *objects, const Inventory *inventory, const Report *report);
/*
 * List the autoscalers of a namespace, or of all if it is NULL, into a store that the caller frees.
 * The permission is optional, so a failure is no error.
 */
Store *cluster_list_autoscalers(const Cluster *cluster, const char *namespace);

#endif
