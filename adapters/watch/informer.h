/* A store that follows a cluster: a thread for each kind lists, then watches. */
#ifndef ADAPTERS_INFORMER_H
#define ADAPTERS_INFORMER_H

#include "inventory/cluster.h"

typedef struct Reflector Reflector;

typedef struct {
    Cluster *cluster;
    const atomic_bool *stop;
    /* Guards the survey's store and all that the callback touches. */
    pthread_mutex_t lock;
    pthread_cond_t news;
    /* Called with the lock held, after an object was put and before one is removed. */
    void (*touched)(const Stored *object, void *context);
    void *context;
    Reflector **reflectors;
    size_t reflector_count;
} Informer;

/* All but informer_close() need the lock. */

/* Follow a kind, unless it is followed. */
void informer_follow(Informer *informer, const Target *target);
/* Whether the first list of some kind is still under way. */
bool informer_is_loading(const Informer *informer);
/* Whether a kind is out of reach for now. When that ends, every resource is touched. */
bool informer_is_interrupted(const Informer *informer, const char *kind);
/* What keeps each failing feed from being current, as an array of strings. */
json_t *informer_failures(const Informer *informer);
/* After `stop` has come true. */
void informer_close(Informer *informer);

#endif
