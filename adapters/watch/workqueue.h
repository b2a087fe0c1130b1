/* The resources that a watch knows of, what each depends on, and which are due for a check. */
#ifndef ADAPTERS_WORKQUEUE_H
#define ADAPTERS_WORKQUEUE_H

#include "inventory/inventory.h"

typedef struct {
    char *key;
    const Operator *operator_;
    char *namespace;
    char *name;
    json_t *dependencies; /* The keys of the objects that it needs. */
    double due;
    char *verdict; /* As last announced; NULL before that. */
    json_int_t generation;
    double drifted_since; /* 0 while it is in order. */
    double patched_at;
    double next_patch_at;
    int reverts;
    json_t *patched; /* For each object, the last patch that was tried. */
} WorkItem;

typedef struct {
    const Inventory *inventory;
    Table items;
    Table pending;
    Table dependents; /* From an object's key to a Table of the Tracked that need it. */
} WorkQueue;

/* Make each resource that this object concerns due now. */
void workqueue_touch(WorkQueue *queue, const Stored *object);
void workqueue_schedule(WorkQueue *queue, WorkItem *item, double due);
/* Take those that are due off the agenda. The array ends with NULL, and the caller frees it. */
WorkItem **workqueue_take_due(WorkQueue *queue, double now);
void workqueue_set_needs(WorkQueue *queue, WorkItem *item, const json_t *needs);
void workqueue_forget(WorkQueue *queue, WorkItem *item);
void workqueue_free(WorkQueue *queue);

#endif
