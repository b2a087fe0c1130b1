/* Declares the steps of the reconcile loop that try patches and send them. */
#ifndef ADAPTERS_WATCH_FIX_H
#define ADAPTERS_WATCH_FIX_H

#include "fix/requests.h"
#include "watch/loop.h"
#include "watch/workqueue.h"

/* The parts of the reconcile loop that patching uses, and the resource in hand. */
typedef struct {
    LiveResource resource;
    const WatchOptions *options;
    atomic_bool *stop;
    WorkQueue *queue;
    WorkItem *item;
} Fixer;

/* Turn the findings that the server is already known to keep into notes. */
void recall_answers(const Fixer *fixer);
/*
 * Do the same for the other patches, by trying each as a dry run. Returns false if an object has
 * changed, so that the check is out of date.
 */
bool try_patches(const Fixer *fixer);
/* After try_patches(), take the steps of the plan that are due, and announce each outcome. */
void send_patches(const Fixer *fixer);

#endif
