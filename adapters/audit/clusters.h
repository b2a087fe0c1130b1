/* An audit of one or more clusters. */
#ifndef ADAPTERS_CLUSTERS_H
#define ADAPTERS_CLUSTERS_H

#include "audit/cluster_inspection.h"

typedef struct {
    const Catalog *catalog;
    ClientOptions client;
    Words contexts; /* None for the current one. */
    bool all_contexts;
    Selection selection;
    double settle;
} ClustersOptions;

/* The clusters that answered. */
typedef struct {
    Cluster *items;
    size_t count;
} Clusters;

/* A cluster that does not answer is an error of the results, and does not stop the others. */
Clusters clusters_open(const ClustersOptions *options, Results *results);
void clusters_close(Clusters *clusters);
Cluster *clusters_find(const Clusters *clusters, const char *context);

/* Check all, and after one wait check again what had drifted. */
void clusters_audit(const Clusters *clusters, double settle);
void wait_to_settle(double seconds);

#endif
