/* Works out which resources a changed object affects, and queues them for a check. */
#include "watch/workqueue.h"

#include "inventory/filter.h"
#include "watch/attempts.h"

void workqueue_schedule(WorkQueue *queue, WorkItem *item, double due)
{
    if (!table_get(&queue->pending, item->key) || due < item->due)
        item->due = due;
    table_set(&queue->pending, item->key, item);
}

static WorkItem *find_item(const WorkQueue *queue, const char *kind, const char *namespace,
                           const char *name)
{
    char *key = result_key(queue->inventory->context, kind, namespace, name);
    WorkItem *item = table_get(&queue->items, key);
    free(key);
    return item;
}

static WorkItem *find_or_add_item(WorkQueue *queue, const Operator *operator_,
                                  const Stored *resource)
{
    WorkItem *item = find_item(queue, resource->kind, resource->namespace, resource->name);
    if (item)
        return item;
    item = xcalloc(1, sizeof *item);
    *item = (WorkItem){
        .key = result_key(queue->inventory->context, resource->kind, resource->namespace,
                          resource->name),
        .operator_ = operator_,
        .namespace = xstrdup(resource->namespace),
        .name = xstrdup(resource->name),
    };
    table_set(&queue->items, item->key, item);
    return item;
}

/*
 * The items that need this object, or NULL. An empty name or namespace selects those that need all
 * names or all namespaces.
 */
static const Table *dependents_of(const WorkQueue *queue, const char *kind, const char *namespace,
                                  const char *name)
{
    char *key = result_key("", kind, namespace, name);
    const Table *dependents = table_get(&queue->dependents, key);
    free(key);
    return dependents;
}

static void schedule_dependents(WorkQueue *queue, const char *kind, const char *namespace,
                                const char *name)
{
    const Table *dependents = dependents_of(queue, kind, namespace, name);
    void **all = dependents ? table_values(dependents) : NULL;
    for (size_t i = 0; all && i < dependents->count; i++)
        workqueue_schedule(queue, all[i], 0);
    free(all);
}

bool workqueue_needs(const WorkQueue *queue, const RawObject *object)
{
    const Catalog *catalog = queue->inventory->catalog;
    return catalog_find(catalog, object->api_version, object->kind) ||
           is_owned_by_resource(catalog, object) ||
           dependents_of(queue, object->kind, object->namespace, object->name) ||
           dependents_of(queue, object->kind, object->namespace, "") ||
           dependents_of(queue, object->kind, "", object->name) ||
           dependents_of(queue, object->kind, "", "");
}

void workqueue_touch(WorkQueue *queue, const Stored *object)
{
    const Operator *operator_ =
        catalog_find(queue->inventory->catalog, object->api_version, object->kind);
    if (operator_)
        workqueue_schedule(queue, find_or_add_item(queue, operator_, object), 0);
    for (size_t i = 0; i < object->owner_count; i++) {
        const OwnerReference *owner = &object->owners[i];
        WorkItem *item = find_item(queue, owner->kind, object->namespace, owner->name);
        item = item ? item : find_item(queue, owner->kind, "", owner->name);
        if (item)
            workqueue_schedule(queue, item, 0);
    }
    schedule_dependents(queue, object->kind, object->namespace, object->name);
    schedule_dependents(queue, object->kind, object->namespace, "");
    schedule_dependents(queue, object->kind, "", "");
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

static void drop_dependencies(WorkQueue *queue, WorkItem *item)
{
    const json_t *key;
    EACH_ITEM (key, item->dependencies) {
        Table *dependents = table_get(&queue->dependents, json_string_value(key));
        if (!dependents)
            continue;
        table_remove(dependents, item->key);
        if (dependents->count == 0) {
            table_remove(&queue->dependents, json_string_value(key));
            free(dependents);
        }
    }
    json_decref(item->dependencies);
    item->dependencies = NULL;
}

void workqueue_set_needs(WorkQueue *queue, WorkItem *item, const json_t *needs)
{
    drop_dependencies(queue, item);
    item->dependencies = json_array();
    const json_t *need;
    EACH_ITEM (need, needs) {
        if (same_text(text_at(need, "role"), "owned"))
            continue;
        char *key = result_key("", text_at(need, "kind"), text_at(need, "namespace"),
                               text_at(need, "name"));
        Table *dependents = table_get(&queue->dependents, key);
        if (!dependents)
            table_set(&queue->dependents, key, dependents = xcalloc(1, sizeof *dependents));
        table_set(dependents, item->key, item);
        json_array_append_new(item->dependencies, json_string_nocheck(key));
        free(key);
    }
}

void workqueue_forget(WorkQueue *queue, WorkItem *item)
{
    drop_dependencies(queue, item);
    table_remove(&queue->pending, item->key);
    table_remove(&queue->items, item->key);
    attempts_clear(&item->attempts);
    free(item->key);
    free(item->namespace);
    free(item->name);
    free(item);
}

void workqueue_free(WorkQueue *queue)
{
    void **all = table_values(&queue->items);
    for (size_t i = queue->items.count; i > 0; i--)
        workqueue_forget(queue, all[i - 1]);
    free(all);
}
