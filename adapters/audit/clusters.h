/* Declares the audit of one or more clusters. */
#ifndef ADAPTERS_CLUSTERS_H
#define ADAPTERS_CLUSTERS_H

#include "audit/cluster_inspection.h"

typedef struct {
    const Catalog *catalog;
    ClientOptions client;
    Words contexts; /* If empty, the current context is used. */
    bool all_contexts;
    Selection selection;
    double settle;
} ClustersOptions;

/* The clusters that answered. */
typedef struct {
    Cluster *items;
    size_t count;
} Clusters;

/* A cluster that does not answer adds an error to the results, and the others are still opened. */
Clusters clusters_open(const ClustersOptions *options, Results *results);
void clusters_close(Clusters *clusters);
Cluster *clusters_find(const Clusters *clusters, const char *context);

/*
 * Check every resource. If some are drifted or blocked, wait `settle` seconds once for all
 * clusters, and check those again.
 */
void clusters_audit(const Clusters *clusters, double settle);
void wait_to_settle(double seconds);

#endif
