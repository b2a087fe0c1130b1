/* Declares one cluster connection, with the inventory of the objects that were read from it. */
#ifndef ADAPTERS_CLUSTER_H
#define ADAPTERS_CLUSTER_H

#include "cluster/client.h"
#include "inventory/inventory.h"

typedef struct {
    Client *client;
    json_t *discovery;
    Selection selection; /* Its namespace is resolved; NULL means all namespaces. */
    Inventory inventory;
    size_t list_failures; /* How often a readable kind has become unreadable. */
    Results *results;
    char *prefix; /* Starts each message with the context's name, if one was given. */
} Cluster;

/*
 * Connect and run API discovery. On failure the results get an error. Call cluster_close() in
 * either case.
 */
bool cluster_open(Cluster *cluster, const Catalog *catalog, const ClientOptions *options,
                  const Selection *selection, Results *results);
/* Take up a newer result of client_discover(). Returns false if nothing has changed. */
bool cluster_rediscover(Cluster *cluster, json_t *discovery);
void cluster_close(Cluster *cluster);
/* Add a failure to the results as an error. */
void cluster_fail(const Cluster *cluster, const Failure *failure);
/* The key of a resource's result. The caller frees it. */
char *cluster_key(const Cluster *cluster, const Stored *resource);

typedef enum { KIND_SERVED, KIND_ABSENT, KIND_UNREADABLE } Availability;

/*
 * Fill in the plural of a target that has an apiVersion and a kind, and clear its namespace if the
 * kind is cluster-scoped. `failure` explains a result of KIND_UNREADABLE.
 */
Availability cluster_resolve(const Cluster *cluster, Target *target, Failure *failure);
/* Resolve a target and list it. A kind that the cluster lacks has no objects, and is no failure. */
bool cluster_list_target(const Cluster *cluster, Target target, const ListHandler *handler,
                         Failure *failure);
/* A handler that puts every object into the Store that is its context. */
bool keep_in_store(const RawObject *object, void *store, Failure *failure);
/*
 * Build the target that lists an operator's selected resources. Returns KIND_ABSENT if there is
 * nothing to list.
 */
Availability cluster_resources_target(const Cluster *cluster, const Operator *operator_,
                                      Target *target, Failure *failure);
void cluster_mark_unreadable(Cluster *cluster, const char *kind, bool unreadable);
bool cluster_is_unreadable(const Cluster *cluster, const char *kind);

/*
 * Replace the store with the selected resources and the objects that they need, and return the
 * resources. If `only` is given, it selects by result key instead.
 */
Matches cluster_list(Cluster *cluster, const Table *only);
/* Read one resource and its objects again. `*resource` is NULL if it is gone. */
bool cluster_refresh(Cluster *cluster, Identity name, const Stored **resource, Failure *failure);

/*
 * Say why no resource was found, so that a misspelt namespace or a cluster without a known operator
 * does not look like a clean result.
 */
void cluster_explain_nothing(const Cluster *cluster);
/* Returns false and adds an error only if the selected namespace is known not to exist. */
bool cluster_check_namespace(const Cluster *cluster);

#endif
