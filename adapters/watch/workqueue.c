#include "watch/workqueue.h"

void workqueue_schedule(WorkQueue *queue, WorkItem *tracked, double due)
{
    if (!table_get(&queue->pending, tracked->key) || due < tracked->due)
        tracked->due = due;
    table_set(&queue->pending, tracked->key, tracked);
}

static WorkItem *find_tracked(const WorkQueue *queue, const char *kind, const char *namespace,
                              const char *name)
{
    char *key = result_key(queue->inventory->context, kind, namespace, name);
    WorkItem *tracked = table_get(&queue->tracked, key);
    free(key);
    return tracked;
}

static WorkItem *track(WorkQueue *queue, const Operator *operator_, const Stored *resource)
{
    WorkItem *tracked = find_tracked(queue, resource->kind, resource->namespace, resource->name);
    if (tracked)
        return tracked;
    tracked = xcalloc(1, sizeof *tracked);
    *tracked = (WorkItem){
        .key = result_key(queue->inventory->context, resource->kind, resource->namespace,
                          resource->name),
        .operator_ = operator_,
        .namespace = xstrdup(resource->namespace),
        .name = xstrdup(resource->name),
    };
    table_set(&queue->tracked, tracked->key, tracked);
    return tracked;
}

/* An empty name or namespace stands for all. */
static void touch_interested(WorkQueue *queue, const char *kind, const char *namespace,
                             const char *name)
{
    char *key = result_key("", kind, namespace, name);
    const Table *interested = table_get(&queue->interests, key);
    void **all = interested ? table_values(interested) : NULL;
    for (size_t i = 0; all && i < interested->count; i++)
        workqueue_schedule(queue, all[i], 0);
    free(all);
    free(key);
}

void workqueue_touch(WorkQueue *queue, const Stored *object)
{
    const Operator *operator_ =
        catalog_find(queue->inventory->catalog, object->api_version, object->kind);
    if (operator_)
        workqueue_schedule(queue, track(queue, operator_, object), 0);
    for (size_t i = 0; i < object->owner_count; i++) {
        const OwnerReference *owner = &object->owners[i];
        WorkItem *tracked = find_tracked(queue, owner->kind, object->namespace, owner->name);
        tracked = tracked ? tracked : find_tracked(queue, owner->kind, "", owner->name);
        if (tracked)
            workqueue_schedule(queue, tracked, 0);
    }
    touch_interested(queue, object->kind, object->namespace, object->name);
    touch_interested(queue, object->kind, object->namespace, "");
    touch_interested(queue, object->kind, "", "");
}

WorkItem **workqueue_take_due(WorkQueue *queue, double now)
{
    size_t pending = queue->pending.count;
    WorkItem **list = xrealloc(table_values(&queue->pending), pending + 1, sizeof *list);
    size_t count = 0;
    for (size_t i = 0; i < pending; i++)
        if (list[i]->due <= now) {
            table_remove(&queue->pending, list[i]->key);
            list[count++] = list[i];
        }
    list[count] = NULL;
    return list;
}

static void drop_interests(WorkQueue *queue, WorkItem *tracked)
{
    size_t i;
    const json_t *key;
    json_array_foreach (tracked->interests, i, key) {
        Table *interested = table_get(&queue->interests, json_string_value(key));
        if (!interested)
            continue;
        table_remove(interested, tracked->key);
        if (interested->count == 0) {
            table_remove(&queue->interests, json_string_value(key));
            free(interested);
        }
    }
    json_decref(tracked->interests);
    tracked->interests = NULL;
}

void workqueue_set_needs(WorkQueue *queue, WorkItem *tracked, const json_t *needs)
{
    drop_interests(queue, tracked);
    tracked->interests = json_array();
    size_t i;
    const json_t *need;
    json_array_foreach (needs, i, need) {
        if (equal(text_at(need, "role"), "owned"))
            continue;
        char *key = result_key("", text_at(need, "kind"), text_at(need, "namespace"),
                               text_at(need, "name"));
        Table *interested = table_get(&queue->interests, key);
        if (!interested)
            table_set(&queue->interests, key, interested = xcalloc(1, sizeof *interested));
        table_set(interested, tracked->key, tracked);
        json_array_append_new(tracked->interests, json_string_nocheck(key));
        free(key);
    }
}

void workqueue_forget(WorkQueue *queue, WorkItem *tracked)
{
    drop_interests(queue, tracked);
    table_remove(&queue->pending, tracked->key);
    table_remove(&queue->tracked, tracked->key);
    json_decref(tracked->patched);
    free(tracked->key);
    free(tracked->namespace);
    free(tracked->name);
    free(tracked->verdict);
    free(tracked);
}

void workqueue_free(WorkQueue *queue)
{
    void **all = table_values(&queue->tracked);
    for (size_t i = queue->tracked.count; i > 0; i--)
        workqueue_forget(queue, all[i - 1]);
    free(all);
}
