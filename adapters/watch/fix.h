/* Declares the step of the reconcile loop that sends patches, for `fix --watch`. */
#ifndef ADAPTERS_WATCH_FIX_H
#define ADAPTERS_WATCH_FIX_H

#include "watch/loop.h"
#include "watch/workqueue.h"

/* The parts of the reconcile loop that patching uses. */
typedef struct {
    const Cluster *cluster;
    const WatchOptions *options;
    atomic_bool *stop;
    WorkQueue *queue;
    pthread_mutex_t *lock; /* The caller holds it. It is released during each request. */
} Fixer;

/* Send the patches of a drifted resource that are safe and due, and announce each outcome. */
void fix_work_item(const Fixer *fixer, WorkItem *item, const Inspection *now);

#endif
