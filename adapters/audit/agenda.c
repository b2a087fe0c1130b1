#include "audit/agenda.h"

void agenda_schedule(Agenda *agenda, Tracked *tracked, double due)
{
    if (!table_get(&agenda->pending, tracked->key) || due < tracked->due)
        tracked->due = due;
    table_set(&agenda->pending, tracked->key, tracked);
}

static Tracked *find_tracked(const Agenda *agenda, const char *kind, const char *namespace,
                             const char *name)
{
    char *key = result_key(agenda->inventory->context, kind, namespace, name);
    Tracked *tracked = table_get(&agenda->tracked, key);
    free(key);
    return tracked;
}

static Tracked *track(Agenda *agenda, const Operator *operator_, const Stored *resource)
{
    Tracked *tracked = find_tracked(agenda, resource->kind, resource->namespace, resource->name);
    if (tracked)
        return tracked;
    tracked = xcalloc(1, sizeof *tracked);
    *tracked = (Tracked){
        .key = result_key(agenda->inventory->context, resource->kind, resource->namespace,
                          resource->name),
        .operator_ = operator_,
        .namespace = xstrdup(resource->namespace),
        .name = xstrdup(resource->name),
    };
    table_set(&agenda->tracked, tracked->key, tracked);
    return tracked;
}

/* An empty name or namespace stands for all. */
static void touch_interested(Agenda *agenda, const char *kind, const char *namespace,
                             const char *name)
{
    char *key = result_key("", kind, namespace, name);
    const Table *interested = table_get(&agenda->interests, key);
    void **all = interested ? table_values(interested) : NULL;
    for (size_t i = 0; all && i < interested->count; i++)
        agenda_schedule(agenda, all[i], 0);
    free(all);
    free(key);
}

void agenda_touch(Agenda *agenda, const Stored *object)
{
    const Operator *operator_ =
        catalog_find(agenda->inventory->catalog, object->api_version, object->kind);
    if (operator_)
        agenda_schedule(agenda, track(agenda, operator_, object), 0);
    for (size_t i = 0; i < object->owner_count; i++) {
        const OwnerReference *owner = &object->owners[i];
        Tracked *tracked = find_tracked(agenda, owner->kind, object->namespace, owner->name);
        tracked = tracked ? tracked : find_tracked(agenda, owner->kind, "", owner->name);
        if (tracked)
            agenda_schedule(agenda, tracked, 0);
    }
    touch_interested(agenda, object->kind, object->namespace, object->name);
    touch_interested(agenda, object->kind, object->namespace, "");
    touch_interested(agenda, object->kind, "", "");
}

Tracked **agenda_take_due(Agenda *agenda, double now)
{
    size_t pending = agenda->pending.count;
    Tracked **list = xrealloc(table_values(&agenda->pending), pending + 1, sizeof *list);
    size_t count = 0;
    for (size_t i = 0; i < pending; i++)
        if (list[i]->due <= now) {
            table_remove(&agenda->pending, list[i]->key);
            list[count++] = list[i];
        }
    list[count] = NULL;
    return list;
}

static void drop_interests(Agenda *agenda, Tracked *tracked)
{
    size_t i;
    const json_t *key;
    json_array_foreach (tracked->interests, i, key) {
        Table *interested = table_get(&agenda->interests, json_string_value(key));
        if (!interested)
            continue;
        table_remove(interested, tracked->key);
        if (interested->count == 0) {
            table_remove(&agenda->interests, json_string_value(key));
            free(interested);
        }
    }
    json_decref(tracked->interests);
    tracked->interests = NULL;
}

void agenda_set_needs(Agenda *agenda, Tracked *tracked, const json_t *needs)
{
    drop_interests(agenda, tracked);
    tracked->interests = json_array();
    size_t i;
    const json_t *need;
    json_array_foreach (needs, i, need) {
        if (equal(text_at(need, "role"), "owned"))
            continue;
        char *key = result_key("", text_at(need, "kind"), text_at(need, "namespace"),
                               text_at(need, "name"));
        Table *interested = table_get(&agenda->interests, key);
        if (!interested)
            table_set(&agenda->interests, key, interested = xcalloc(1, sizeof *interested));
        table_set(interested, tracked->key, tracked);
        json_array_append_new(tracked->interests, json_string_nocheck(key));
        free(key);
    }
}

void agenda_forget(Agenda *agenda, Tracked *tracked)
{
    drop_interests(agenda, tracked);
    table_remove(&agenda->pending, tracked->key);
    table_remove(&agenda->tracked, tracked->key);
    json_decref(tracked->patched);
    free(tracked->key);
    free(tracked->namespace);
    free(tracked->name);
    free(tracked->verdict);
    free(tracked);
}

void agenda_free(Agenda *agenda)
{
    void **all = table_values(&agenda->tracked);
    for (size_t i = agenda->tracked.count; i > 0; i--)
        agenda_forget(agenda, all[i - 1]);
    free(all);
}
