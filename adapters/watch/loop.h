/* The reconcile loop of --watch. */
#ifndef ADAPTERS_LOOP_H
#define ADAPTERS_LOOP_H

#include "fix/fix.h"

typedef struct {
    double settle;
    const FixOptions *fix; /* NULL to patch nothing. */
    /* A verdict has changed, or an object has an outcome. Returning false ends the loop. */
    bool (*announce)(const json_t *entry, void *context);
    /* The results have changed, or have been the same for a while. The same goes for false. */
    bool (*publish)(const Results *results, void *context);
    void *context;
} WatchOptions;

/* Runs until `stop` comes true or a callback fails, and then sets `stop`. */
void watch_cluster(Cluster *cluster, const WatchOptions *options, atomic_bool *stop);

#endif
