/* Declares how an inventory finds the CRDs that describe its custom kinds. */
#ifndef ADAPTERS_INVENTORY_CRDS_H
#define ADAPTERS_INVENTORY_CRDS_H

#include "inventory/cluster.h"

/* Add each CRD in `files` whose kind has an object in the inventory. */
void inventory_add_crds(Inventory *inventory, const Store *files);
/* Add the CRD of each custom kind that an installed operator derives, if it may be read. */
void cluster_read_crds(Cluster *cluster);
/* The CRD of an operator's own resource; NULL if it is not installed, or may not be read. */
json_t *cluster_get_crd(const Cluster *cluster, const Operator *operator_);

#endif
