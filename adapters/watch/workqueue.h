/* Declares the queue of a watch: its resources, what each depends on, and when each is due. */
#ifndef ADAPTERS_WORKQUEUE_H
#define ADAPTERS_WORKQUEUE_H

#include "inventory/inventory.h"

/* What a watch remembers about one custom resource. Times are those of seconds_now(). */
typedef struct {
    char *key;
    const Operator *operator_;
    char *namespace;
    char *name;
    json_t *dependencies; /* The keys of the objects that it needs. */
    double due;
    Verdict verdict; /* The last one announced. */
    json_int_t generation;
    double drifted_since; /* 0 unless it is drifted or blocked. */
    Table attempts;       /* An Attempt for each object that has had a patch in this generation. */
} WorkItem;

typedef struct {
    const Inventory *inventory;
    Table items;
    Table pending;
    Table dependents; /* Maps an object's key to a Table of the items that need it. */
} WorkQueue;

/* Make each resource that a change to this object affects due now. */
void workqueue_touch(WorkQueue *queue, const Stored *object);
/* Whether an object is a resource, is owned by one, or is among the dependencies of an item. */
bool workqueue_needs(const WorkQueue *queue, const RawObject *object);
/* Queue an item. If it is queued already, the earlier time wins. */
void workqueue_schedule(WorkQueue *queue, WorkItem *item, double due);
/* Remove and return the items that are due. The caller frees the array, which ends with NULL. */
WorkItem **workqueue_take_due(WorkQueue *queue, double now);
/* Replace an item's dependencies with those in a result of specdrift_needs(). */
void workqueue_set_needs(WorkQueue *queue, WorkItem *item, const json_t *needs);
void workqueue_forget(WorkQueue *queue, WorkItem *item);
void workqueue_free(WorkQueue *queue);

#endif
