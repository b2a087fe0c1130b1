/* Declares which kinds a watch follows, and how it notices an operator that is installed later. */
#ifndef ADAPTERS_WATCH_KINDS_H
#define ADAPTERS_WATCH_KINDS_H

#include "inventory/cluster.h"
#include "watch/informer.h"

/* The caller of each function below must hold the informer's lock. */
typedef struct {
    Cluster *cluster;
    Informer *informer;
    json_t *errors;    /* Maps each kind that the discovery shows to be unreadable to a message. */
    json_t *forbidden; /* Whether each optional kind, in a namespace, may not be listed. */
    double discovered_at;
} WatchedKinds;

/* Follow the resources of each installed operator. */
void follow_resources(WatchedKinds *kinds);
/* Follow the kinds in a result of specdrift_needs(). */
void follow_needs(WatchedKinds *kinds, const json_t *needs);
/*
 * From time to time, ask the server which kinds it has. Returns true if they have changed, in
 * which case any verdict may change too.
 */
bool follow_new_kinds(WatchedKinds *kinds);
/* A new array that holds the error message of each kind that is not current. */
json_t *errors_of_kinds(const WatchedKinds *kinds);

#endif
