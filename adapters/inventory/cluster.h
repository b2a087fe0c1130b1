/* Reading from one cluster the selected resources, and all that they need. */
#ifndef ADAPTERS_CLUSTER_H
#define ADAPTERS_CLUSTER_H

#include "cluster/client.h"
#include "inventory/inventory.h"

typedef struct {
    Client *client;
    json_t *discovery;
    Selection selection; /* With its namespace settled: NULL for all. */
    Inventory inventory;
    size_t list_failures; /* How often a kind has turned unreadable. */
    Results *results;
    char *prefix; /* Names the context in messages, when there are several. */
} Cluster;

/* Connect and discover. On failure the results get an error, and the survey is still closed. */
bool cluster_open(Cluster *cluster, const Catalog *catalog, const ClientOptions *options,
                  const Selection *selection, Results *results);
void cluster_close(Cluster *cluster);
void cluster_fail(const Cluster *cluster, const Failure *failure);
/* The key of a resource's result. The caller frees it. */
char *cluster_key(const Cluster *cluster, const Stored *resource);

typedef enum { KIND_SERVED, KIND_ABSENT, KIND_UNREADABLE } Availability;

/* Complete a target that has an apiVersion and a kind. Only KIND_UNREADABLE fills in `failure`. */
Availability cluster_resolve(const Cluster *cluster, Target *target, Failure *failure);
/* The list of an operator's selected resources. KIND_ABSENT if there is none to make. */
Availability cluster_resources_target(const Cluster *cluster, const Operator *operator_,
                                      Target *target, Failure *failure);
void cluster_mark_unreadable(Cluster *cluster, const char *kind, bool unreadable);
bool cluster_is_unreadable(const Cluster *cluster, const char *kind);

/*
 * Fill a new store, and give the resources in it: the selected ones, or with `only` just those
 * whose result key it has. The requests grow with the pages, not with the resources.
 */
Matches cluster_list(Cluster *cluster, const Table *only);
/* Read one resource and its objects again. `*resource` is NULL if it is gone. */
bool cluster_refresh(Cluster *cluster, ObjectName name, const Stored **resource, Failure *failure);

/* Tell a misspelt namespace, or a cluster with no known operator, from a clean one. */
void cluster_explain_nothing(const Cluster *cluster);
/* False, with an error, only if the selected namespace is known not to exist. */
bool cluster_check_namespace(const Cluster *cluster);

#endif
