/* Declares the search for what shows an operator's release: its own Deployment, and its CRD. */
#ifndef ADAPTERS_INVENTORY_OPERATORS_H
#define ADAPTERS_INVENTORY_OPERATORS_H

#include "inventory/cluster.h"

/* An operator that has just been upgraded must not be taken for the old one, and patched back. */
#define OPERATOR_AGE_FOR_PATCH 2.0

/* Find the Deployment of each operator that has a resource among an inventory's files. */
void inventory_find_operators(Inventory *inventory);
/*
 * Read an operator's Deployment and CRD from the cluster, unless that was done in the last
 * `max_age` seconds. What the user may not read is passed over. Returns whether they have changed.
 */
bool cluster_find_operator(Cluster *cluster, const Operator *operator_, double max_age);
/* The same for every operator that has a resource in the store. */
bool cluster_find_operators(Cluster *cluster, double max_age);
/* The objects that were found for an operator, as an array. It may be NULL. */
const json_t *objects_of_operator(const Inventory *inventory, const Operator *operator_);

#endif
