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
 * A copy of the cluster's inventory, with the autoscalers of a namespace, or of all if it is NULL.
 * The caller frees only its `autoscalers`. The permission is optional, so a failure is no error.
 */
Inventory inventory_with_autoscalers(const Cluster *cluster, const char *namespace);
/* After such a failure, add their kind to the library's option `unavailable`, which may be NULL. */
void note_unlisted_autoscalers(json_t **unavailable, const Inventory *inventory);

#endif
