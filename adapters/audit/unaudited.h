/* Declares the search for operators that an audit did not cover. */
#ifndef ADAPTERS_AUDIT_UNAUDITED_H
#define ADAPTERS_AUDIT_UNAUDITED_H

#include "inventory/cluster.h"

/*
 * Add to the results each custom kind that owns workloads and has no spec. What the user may not
 * list is passed over in silence.
 */
void find_unaudited_kinds(const Cluster *cluster);

#endif
