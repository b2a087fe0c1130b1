/* Declares how the resources of different namespaces are worked on side by side. */
#ifndef ADAPTERS_RECORDING_BATCHES_H
#define ADAPTERS_RECORDING_BATCHES_H

#include "recording/resources.h"

/* Resources of one namespace. */
typedef struct {
    RecordedResource **items;
    size_t count;
} Batch;

typedef void (*BatchHandler)(Batch batch, void *context);

/* Handle the resources that have no verdict yet, one namespace in each call, on so many threads. */
void for_each_namespace(RecordedResources selected, size_t threads, BatchHandler handle,
                        void *context);

#endif
