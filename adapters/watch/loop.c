/* Runs the reconcile loop: checks each resource when its objects change, and publishes results. */
#include "watch/loop.h"

#include "support/terminal.h"
#include "watch/attempts.h"
#include "watch/fix.h"
#include "watch/informer.h"
#include "watch/workqueue.h"

#include <time.h>

/* These times are in seconds. */
#define TICK 0.1
#define PUBLISH_GAP 1.0
#define PUBLISH_ANYWAY 30.0

typedef struct {
    Cluster *cluster;
    const WatchOptions *options;
    atomic_bool *stop;
    Informer informer;
    WorkQueue queue;
    json_t *permanent_errors;
    bool has_changes;
    double published_at;
} Loop;

static void on_object_changed(const Stored *object, void *context)
{
    workqueue_touch(&((Loop *)context)->queue, object);
}

static void on_kind_listed(const Target *kind, bool succeeded, void *context)
{
    cluster_mark_unreadable(((Loop *)context)->cluster, kind->kind, !succeeded);
}

/*
 * Any verdict may depend on the kind, so every resource is checked again. The user hears when the
 * kind starts to fail and when it recovers, and nothing in between.
 */
static void on_kind_state_changed(const Target *kind, Reply before, Reply after,
                                  const Failure *failure, void *context)
{
    Loop *loop = context;
    if (before == REPLY_OK && !*loop->stop)
        complain("%s%s; trying again", loop->cluster->prefix, failure->message);
    else if (after == REPLY_OK)
        complain("%sfollowing %s again", loop->cluster->prefix, kind->plural);
    Matches resources = inventory_resources(&loop->cluster->inventory);
    for (size_t i = 0; i < resources.count; i++)
        workqueue_touch(&loop->queue, resources.items[i]);
    free(resources.items);
}

static void announce(Loop *loop, const json_t *entry)
{
    if (!loop->options->announce(entry, loop->options->context))
        *loop->stop = true;
}

static void note_unreadable(Loop *loop, const char *kind, const Failure *failure)
{
    json_t *message = json_of_text(failure->message);
    if (!json_object_get(loop->permanent_errors, kind))
        complain("%s%s", loop->cluster->prefix, failure->message);
    json_object_set_new(loop->permanent_errors, kind, message);
    cluster_mark_unreadable(loop->cluster, kind, true);
}

static void follow(Loop *loop, const Target *target, Availability availability,
                   const Failure *failure)
{
    if (availability == KIND_SERVED)
        informer_follow(&loop->informer, target);
    else if (availability == KIND_UNREADABLE)
        note_unreadable(loop, target->kind, failure);
}

/* A kind is watched only once some resource needs it. */
static void follow_needs(Loop *loop, const json_t *needs)
{
    size_t i;
    const json_t *need;
    json_array_foreach (needs, i, need) {
        ObjectName name = name_in(need);
        Target target = {name.api_version, name.kind};
        target.namespace = loop->cluster->selection.namespace ? name.namespace : NULL;
        target.metadata_only = json_at(need, "metadataOnly");
        Failure failure;
        follow(loop, &target, cluster_resolve(loop->cluster, &target, &failure), &failure);
    }
}

static void follow_resources(Loop *loop)
{
    const Catalog *catalog = loop->cluster->inventory.catalog;
    for (size_t i = 0; i < catalog->count; i++) {
        Target target;
        Failure failure;
        follow(loop, &target,
               cluster_resources_target(loop->cluster, &catalog->operators[i], &target, &failure),
               &failure);
    }
}

static void start_over_if_edited(WorkItem *item, const Inspection *now)
{
    json_int_t generation = json_integer_value(json_at(now->input.resource, "metadata.generation"));
    if (generation != item->generation) {
        attempts_clear(&item->attempts);
        item->generation = generation;
        item->drifted_since = 0;
    }
}

/* Drift counts once it has lasted for the settling time, with the resource unchanged. */
static bool has_settled(Loop *loop, WorkItem *item, const Inspection *now)
{
    const char *verdict = text_at(now->entry, "verdict");
    if (!equal(verdict, "drifted") && !equal(verdict, "blocked")) {
        item->drifted_since = 0;
        return true;
    }
    item->drifted_since = item->drifted_since > 0 ? item->drifted_since : seconds_now();
    double settled_at = item->drifted_since + loop->options->settle;
    if (seconds_now() < settled_at)
        workqueue_schedule(&loop->queue, item, settled_at);
    return seconds_now() >= settled_at;
}

static void record(Loop *loop, WorkItem *item, const json_t *entry)
{
    results_put(loop->cluster->results, entry);
    loop->has_changes = true;
    if (equal(item->verdict, text_at(entry, "verdict")))
        return;
    free(item->verdict);
    item->verdict = xstrdup(text_at(entry, "verdict"));
    announce(loop, entry);
}

static void forget(Loop *loop, WorkItem *item)
{
    Stored gone = {item->operator_->api_version, item->operator_->kind, item->namespace,
                   item->name};
    json_t *entry = entry_with_verdict(&gone, "skipped", "it is deleted, or no longer selected");
    const char *context = loop->cluster->inventory.context;
    json_object_set_new(entry, "spec", json_of_text(item->operator_->name));
    if (*context)
        json_object_set_new(entry, "context", json_of_text(context));
    if (item->verdict)
        announce(loop, entry);
    json_decref(entry);
    results_remove(loop->cluster->results, item->key);
    loop->has_changes = true;
    workqueue_forget(&loop->queue, item);
}

/* While the server is unreachable the last verdict stands, and the report's errors say so. */
static bool is_unreachable(const Loop *loop, const WorkItem *item, const json_t *needs)
{
    size_t i;
    const json_t *need;
    json_array_foreach (needs, i, need)
        if (informer_is_interrupted(&loop->informer, text_at(need, "kind")))
            return true;
    return informer_is_interrupted(&loop->informer, item->operator_->kind);
}

static void act_on_verdict(Loop *loop, WorkItem *item, const Inspection *now)
{
    if (item->verdict && is_unreachable(loop, item, now->input.needs))
        return;
    const WatchOptions *options = loop->options;
    Fixer fixer = {
        {loop->cluster, now, &loop->informer.lock}, options, loop->stop, &loop->queue, item};
    bool asks_server = options->fix || options->server_side;
    start_over_if_edited(item, now);
    if (asks_server)
        recall_answers(&fixer);
    if (!has_settled(loop, item, now) || (asks_server && !try_patches(&fixer)))
        return;
    /* What the server has explained is no drift, so the next drift gets its full time to settle. */
    if (equal(text_at(now->entry, "verdict"), "in-sync"))
        item->drifted_since = 0;
    record(loop, item, now->entry);
    if (options->fix)
        send_patches(&fixer);
}

static void reconcile(Loop *loop, WorkItem *item)
{
    const Inventory *inventory = &loop->cluster->inventory;
    Words names = loop->cluster->selection.names;
    const Stored *resource = store_find(
        inventory->store, (ObjectName){item->operator_->api_version, item->operator_->kind,
                                       item->namespace, item->name});
    if (!resource || (names.count && !has_word(names, item->name))) {
        forget(loop, item);
        return;
    }
    Inspection now = cluster_inspect(loop->cluster, resource);
    workqueue_set_needs(&loop->queue, item, now.input.needs);
    follow_needs(loop, now.input.needs);
    if (informer_is_loading(&loop->informer))
        workqueue_schedule(&loop->queue, item, 0);
    else
        act_on_verdict(loop, item, &now);
    inspection_free(&now);
}

/*
 * Returns false if nothing was due. No resource is checked while a kind's first list is under way,
 * because that list needs the lock.
 */
static bool reconcile_due(Loop *loop)
{
    if (informer_is_loading(&loop->informer))
        return false;
    WorkItem **due = workqueue_take_due(&loop->queue, seconds_now());
    bool any = *due;
    for (WorkItem **item = due; *item && !*loop->stop; item++)
        if (informer_is_loading(&loop->informer))
            workqueue_schedule(&loop->queue, *item, 0);
        else
            reconcile(loop, *item);
    free(due);
    return any;
}

/* The first report waits until every resource has a verdict, or it would look too clean. */
static void publish(Loop *loop, bool is_last)
{
    Results *results = loop->cluster->results;
    json_t *errors = informer_failures(&loop->informer);
    const char *kind;
    json_t *error;
    json_object_foreach (loop->permanent_errors, kind, error)
        json_array_append(errors, error);
    loop->has_changes |= !json_equal(errors, results->errors);
    if (is_last) {
        json_decref(errors); /* Stopping interrupts the watches, which is no error. */
    } else {
        json_decref(results->errors);
        results->errors = errors;
    }
    double age = seconds_now() - loop->published_at;
    bool is_complete = loop->published_at > 0 || (!informer_is_loading(&loop->informer) &&
                                                  results->table.count == loop->queue.items.count);
    if (!is_complete || !(is_last || age > (loop->has_changes ? PUBLISH_GAP : PUBLISH_ANYWAY)))
        return;
    loop->has_changes = false;
    loop->published_at = seconds_now();
    if (!loop->options->publish(results, loop->options->context))
        *loop->stop = true;
}

static void wait_for_change(Loop *loop)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += (long)(TICK * 1e9);
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_cond_timedwait(&loop->informer.changed, &loop->informer.lock, &until);
}

void watch_cluster(Cluster *cluster, const WatchOptions *options, atomic_bool *stop)
{
    Loop loop = {cluster, options, stop, .queue = {&cluster->inventory},
                 .permanent_errors = json_object()};
    informer_init(
        &loop.informer, cluster->client, cluster->inventory.store, stop,
        (InformerHandler){on_object_changed, on_kind_listed, on_kind_state_changed, &loop});
    pthread_mutex_lock(&loop.informer.lock);
    follow_resources(&loop);
    while (!*stop) {
        bool was_busy = reconcile_due(&loop);
        publish(&loop, *stop);
        if (!was_busy)
            wait_for_change(&loop);
    }
    publish(&loop, true);
    pthread_mutex_unlock(&loop.informer.lock);
    informer_close(&loop.informer);
    workqueue_free(&loop.queue);
    json_decref(loop.permanent_errors);
}
