/* Groups resources by namespace, and hands the groups to threads. */
#include "recording/recorder.h"

#include "support/threads.h"

typedef struct {
    Batch **batches;
    size_t count;
    BatchHandler handle;
    void *context;
    atomic_size_t next;
} Queue;

static void *take_batches(void *context)
{
    Queue *queue = context;
    for (size_t i; (i = queue->next++) < queue->count;)
        queue->handle(*queue->batches[i], queue->context);
    return NULL;
}

bool has_real_secrets(Batch batch)
{
    for (size_t i = 0; i < batch.count; i++)
        if (json_array_size(batch.items[i]->secrets))
            return true;
    return false;
}

void for_each_namespace(RecordedResources selected, size_t threads, BatchHandler handle,
                        void *context)
{
    Table by_namespace = {0};
    for (size_t i = 0; i < selected.count; i++) {
        const char *namespace = name_of(selected.items[i].resource).namespace;
        if (selected.items[i].verdict)
            continue;
        Batch *batch = table_get(&by_namespace, namespace);
        if (!batch)
            table_set(&by_namespace, namespace, batch = xcalloc(1, sizeof *batch));
        *APPEND(batch->items, batch->count) = &selected.items[i];
    }
    Queue queue = {(Batch **)table_values(&by_namespace), by_namespace.count, handle, context};
    run_on_threads(threads < queue.count ? threads : queue.count, take_batches, &queue);
    for (size_t i = 0; i < queue.count; i++) {
        free(queue.batches[i]->items);
        free(queue.batches[i]);
    }
    free(queue.batches);
    table_clear(&by_namespace);
}
