/* Declares the checks that run on one cluster. */
#ifndef ADAPTERS_AUDIT_CLUSTER_INSPECTION_H
#define ADAPTERS_AUDIT_CLUSTER_INSPECTION_H

#include "audit/inspection.h"
#include "inventory/cluster.h"

/* These work like inspect() and inspect_all(), and also look for autoscalers if replicas differ. */
Inspection cluster_inspect(const Cluster *cluster, const Stored *resource);
void cluster_inspect_all(const Cluster *cluster, Matches resources);

/* Warn if an installed operator's CRD loses status writes. A CRD that can't be read is skipped. */
void cluster_inspect_crds(const Cluster *cluster);

#endif
