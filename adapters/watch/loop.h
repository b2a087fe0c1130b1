/* Declares the reconcile loop behind --watch. */
#ifndef ADAPTERS_LOOP_H
#define ADAPTERS_LOOP_H

#include "fix/fix.h"

typedef struct {
    double settle;
    const FixOptions *fix; /* If NULL, nothing is patched. */
    /* Called when a verdict changes or a patch has an outcome. Returning false ends the loop. */
    bool (*announce)(const Report *report, void *context);
    /*
     * Called when the results change, and periodically when they don't. Returning false ends the
     * loop.
     */
    bool (*publish)(Results *results, void *context);
    void *context;
    bool server_side; /* Try each patch as a dry run, even if nothing is patched. */
    /* If not NULL, it runs the operator on a resource, and adds the recording to the catalog. */
    void (*record)(json_t *resource, void *recorder);
    void *recorder;
} WatchOptions;

/* Run until `stop` becomes true. A callback that fails sets `stop` too. */
void watch_cluster(Cluster *cluster, const WatchOptions *options, atomic_bool *stop);

#endif
