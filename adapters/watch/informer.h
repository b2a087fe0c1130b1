/* Keeps a store current with a cluster, using one thread for each kind to list and then watch. */
#ifndef ADAPTERS_WATCH_INFORMER_H
#define ADAPTERS_WATCH_INFORMER_H

#include "cluster/client.h"
#include "store/store.h"

#include <pthread.h>
#include <stdatomic.h>

/* The callbacks run with the informer's lock held. Any of them may be NULL. */
typedef struct {
    /*
     * Called after an object is stored and before it is removed. An object that has owners is also
     * reported before it is replaced, since its owners may change.
     */
    void (*object_changed)(const Stored *object, void *context);
    /* Called after each attempt to list a kind. */
    void (*kind_listed)(const Target *kind, bool succeeded, void *context);
    /*
     * Called when a kind starts to fail, fails in another way, or recovers. REPLY_OK means that it
     * is current; any other new state comes with a `failure`.
     */
    void (*kind_state_changed)(const Target *kind, Reply before, Reply after,
                               const Failure *failure, void *context);
    void *context;
    /* Of an object that is not wanted, only the name is kept. Without this, all are wanted. */
    bool (*is_wanted)(const RawObject *object, void *context);
} InformerHandler;

typedef struct Reflector Reflector;

typedef struct {
    Client *client;
    Store *store;
    const atomic_bool *stop;
    InformerHandler handler;
    pthread_mutex_t lock;   /* Guards the store and everything that the callbacks use. */
    pthread_cond_t changed; /* Signalled when an object or the state of a kind may have changed. */
    Reflector **reflectors;
    size_t reflector_count;
    Store *skipped; /* The names of the objects that were not wanted. */
} Informer;

/* The informer borrows the client and the store. Its threads end when `stop` becomes true. */
void informer_init(Informer *informer, Client *client, Store *store, const atomic_bool *stop,
                   InformerHandler handler);
/* Wait for the threads to end. Call it without the lock, after `stop` has become true. */
void informer_close(Informer *informer);

/* The caller of each function below must hold the lock. */

/*
 * Start to list and watch a kind, unless that is already being done. The target's name and label
 * selector must outlive the informer; its other strings are copied.
 */
void informer_follow(Informer *informer, const Target *target);
/* Whether an object that matches exists, but was not wanted. A NULL namespace or name is any. */
bool informer_has_skipped(const Informer *informer, Identity pattern);
/* Read those objects into the store, now that they are wanted. */
bool informer_fetch_skipped(Informer *informer, Identity pattern, Failure *failure);
/* Whether the first list of some kind is still under way. */
bool informer_is_loading(const Informer *informer);
/*
 * Whether requests for a kind, or for any if it is NULL, are failing in a way that may pass, as
 * when the server is down.
 */
bool informer_is_interrupted(const Informer *informer, const char *kind);
/* A new array that holds the error message of each kind that is not current. */
json_t *informer_failures(const Informer *informer);

#endif
