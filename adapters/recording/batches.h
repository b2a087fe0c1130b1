/* Declares how the subjects of different namespaces are worked on side by side. */
#ifndef ADAPTERS_RECORDING_BATCHES_H
#define ADAPTERS_RECORDING_BATCHES_H

#include "recording/subjects.h"

/* Subjects of one namespace. */
typedef struct {
    Subject **items;
    size_t count;
} Batch;

typedef void (*BatchHandler)(Batch batch, void *context);

/* Handle the subjects that have no verdict yet, one namespace in each call, on so many threads. */
void for_each_namespace(Subjects subjects, size_t threads, BatchHandler handle, void *context);

#endif
