/* Runs the reconcile loop: checks each resource when its objects change, and publishes results. */
#include "watch/loop.h"

#include "inventory/operators.h"
#include "support/terminal.h"
#include "watch/attempts.h"
#include "watch/fix.h"
#include "watch/kinds.h"
#include "watch/workqueue.h"

#include <time.h>

/* These times are in seconds. */
#define TICK 0.1
#define PUBLISH_GAP 1.0
#define PUBLISH_ANYWAY 30.0
#define FETCH_AGAIN 5.0
#define OPERATOR_AGE 120.0
#define DAY 86400

typedef struct {
    Cluster *cluster;
    const WatchOptions *options;
    atomic_bool *stop;
    Informer informer;
    WorkQueue queue;
    WatchedKinds kinds;
    bool has_changes;
    double published_at;
    double operators_read_at;
    time_t day; /* Counted from 1970, in UTC. */
} Loop;

static bool is_wanted(const RawObject *object, void *context)
{
    return workqueue_needs(&((Loop *)context)->queue, object);
}

static void touch_all(Loop *loop)
{
    Matches resources = inventory_resources(&loop->cluster->inventory);
    for (size_t i = 0; i < resources.count; i++)
        workqueue_touch(&loop->queue, resources.items[i]);
    free(resources.items);
}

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
    touch_all(loop);
}

static void announce(Loop *loop, const Report *report)
{
    if (!loop->options->announce(report, loop->options->context))
        *loop->stop = true;
}

static void start_over_if_edited(WorkItem *item, const Inspection *now)
{
    json_int_t generation = json_integer_value(dig(now->input.resource, "metadata.generation"));
    if (generation != item->generation) {
        attempts_clear(&item->attempts);
        item->generation = generation;
        item->drifted_since = 0;
    }
}

/* Drift counts once it has lasted for the settling time, with the resource unchanged. */
static bool has_settled(Loop *loop, WorkItem *item, const Inspection *now)
{
    if (now->shown->verdict != VERDICT_DRIFTED && now->shown->verdict != VERDICT_BLOCKED) {
        item->drifted_since = 0;
        return true;
    }
    item->drifted_since = item->drifted_since > 0 ? item->drifted_since : seconds_now();
    double settled_at = item->drifted_since + loop->options->settle;
    if (seconds_now() < settled_at)
        workqueue_schedule(&loop->queue, item, settled_at);
    return seconds_now() >= settled_at;
}

static void record(Loop *loop, WorkItem *item, const Report *report)
{
    results_put(loop->cluster->results, report);
    loop->has_changes = true;
    if (item->verdict == report->verdict)
        return;
    item->verdict = report->verdict;
    announce(loop, report);
}

static void forget(Loop *loop, WorkItem *item)
{
    Identity gone = {item->operator_->api_version, item->operator_->kind, item->namespace,
                     item->name};
    Report *report =
        report_with_verdict(gone, VERDICT_SKIPPED, "it is deleted, or no longer selected");
    report->spec = item->operator_->name;
    report->context = text_in(report, loop->cluster->inventory.context);
    if (item->verdict)
        announce(loop, report);
    specdrift_report_free(report);
    results_remove(loop->cluster->results, item->key);
    loop->has_changes = true;
    workqueue_forget(&loop->queue, item);
}

/* While the server is unreachable the last verdict stands, and the report's errors say so. */
static bool is_unreachable(const Loop *loop, const WorkItem *item, const json_t *needs)
{
    const json_t *need;
    EACH_ITEM (need, needs)
        if (informer_is_interrupted(&loop->informer, text_at(need, "kind")))
            return true;
    return informer_is_interrupted(&loop->informer, item->operator_->kind);
}

static void act_on_verdict(Loop *loop, WorkItem *item, Inspection *now)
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
    if (now->shown->verdict == VERDICT_IN_SYNC)
        item->drifted_since = 0;
    record(loop, item, now->shown);
    /* Nothing watches for a Secret that no object names yet. */
    if (now->unavailable)
        workqueue_schedule(&loop->queue, item, seconds_now() + FETCH_AGAIN);
    if (options->fix)
        send_patches(&fixer);
}

/* NULL if the item's resource is deleted, or is not selected. */
static const Stored *resource_of(const Loop *loop, const WorkItem *item)
{
    Identity name = {item->operator_->api_version, item->operator_->kind, item->namespace,
                     item->name};
    const Inventory *inventory = &loop->cluster->inventory;
    const Stored *resource = is_selected(&loop->cluster->selection, item->operator_, name)
                                 ? store_find(inventory->store, name)
                                 : NULL;
    return resource && !is_nested(inventory->catalog, item->operator_, resource->owners,
                                  resource->owner_count)
               ? resource
               : NULL;
}

/*
 * An object that nothing needed when it was last seen is not in the store, and would look missing.
 * If the item needs such an object, this fetches it, queues the item again, and returns true.
 */
static bool fetch_skipped(Loop *loop, WorkItem *item, const json_t *needs)
{
    const json_t *need;
    EACH_ITEM (need, needs) {
        Identity name = name_in(need);
        name.namespace = *name.namespace ? name.namespace : NULL;
        if (same_text(text_at(need, "role"), "owned") ||
            !informer_has_skipped(&loop->informer, name))
            continue;
        Failure failure;
        bool ok = informer_fetch_skipped(&loop->informer, name, &failure);
        if (!ok && !*loop->stop)
            complain("%s%s; trying again", loop->cluster->prefix, failure.message);
        workqueue_schedule(&loop->queue, item, ok ? 0 : seconds_now() + FETCH_AGAIN);
        return true;
    }
    return false;
}

/* Drift may only mean that the operator was upgraded, so its Deployment is read again first. */
static Inspection inspect_with_current_operator(Loop *loop, const WorkItem *item,
                                                const Stored *resource)
{
    bool is_reachable = !informer_is_interrupted(&loop->informer, NULL);
    if (is_reachable && cluster_find_operator(loop->cluster, item->operator_, OPERATOR_AGE))
        touch_all(loop);
    Inspection now = cluster_inspect(loop->cluster, resource);
    if (!is_reachable || !now.report->needs_updating ||
        !cluster_find_operator(loop->cluster, item->operator_, OPERATOR_AGE_FOR_PATCH))
        return now;
    touch_all(loop);
    inspection_free(&now);
    return cluster_inspect(loop->cluster, resource);
}

/* A resource that is new or was edited is derived again. The informer goes on meanwhile. */
static bool record_if_edited(Loop *loop, WorkItem *item, const Inspection *now)
{
    if (!loop->options->record || !now->input.recorded)
        return false;
    char *edition = edition_of(now->input.resource);
    bool is_edited = !same_text(edition, now->input.recorded->edition);
    free(edition);
    if (!is_edited)
        return false;
    pthread_mutex_unlock(&loop->informer.lock);
    loop->options->record(now->input.resource, loop->options->recorder);
    pthread_mutex_lock(&loop->informer.lock);
    workqueue_schedule(&loop->queue, item, 0);
    return true;
}

static void reconcile(Loop *loop, WorkItem *item)
{
    const Stored *resource = resource_of(loop, item);
    if (!resource) {
        forget(loop, item);
        return;
    }
    Inspection now = inspect_with_current_operator(loop, item, resource);
    workqueue_set_needs(&loop->queue, item, now.input.needs);
    follow_needs(&loop->kinds, now.input.needs);
    if (informer_is_loading(&loop->informer))
        workqueue_schedule(&loop->queue, item, 0);
    else if (!record_if_edited(loop, item, &now) && !fetch_skipped(loop, item, now.input.needs))
        act_on_verdict(loop, item, &now);
    inspection_free(&now);
}

/* Knowing the needs of all new resources before a kind is listed saves fetching them one by one. */
static void learn_needs(Loop *loop, WorkItem *item)
{
    const Stored *resource = item->dependencies ? NULL : resource_of(loop, item);
    if (!resource)
        return;
    CheckInput input;
    Failure ignored;
    check_input_gather(&input, &loop->cluster->inventory, resource, &ignored);
    workqueue_set_needs(&loop->queue, item, input.needs);
    check_input_free(&input);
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
    for (WorkItem **item = due; *item; item++)
        learn_needs(loop, *item);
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
    json_t *errors = errors_of_kinds(&loop->kinds);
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

/* A waiver expires at midnight, without any change to an object. */
static bool is_new_day(Loop *loop)
{
    time_t before = loop->day;
    loop->day = time(NULL) / DAY;
    return loop->day != before;
}

/* An operator can be upgraded and leave every object as it is, so no event would tell of that. */
static bool has_operator_changed(Loop *loop)
{
    if (seconds_now() - loop->operators_read_at < OPERATOR_AGE ||
        informer_is_interrupted(&loop->informer, NULL))
        return false;
    loop->operators_read_at = seconds_now();
    return cluster_find_operators(loop->cluster, OPERATOR_AGE / 2);
}

void watch_cluster(Cluster *cluster, const WatchOptions *options, atomic_bool *stop)
{
    Loop loop = {cluster, options, stop, .queue = {&cluster->inventory},
                 .kinds = {cluster, &loop.informer, json_object(), json_object()}};
    informer_init(&loop.informer, cluster->client, cluster->inventory.store, stop,
                  (InformerHandler){on_object_changed, on_kind_listed, on_kind_state_changed, &loop,
                                    is_wanted});
    pthread_mutex_lock(&loop.informer.lock);
    follow_resources(&loop.kinds);
    while (!*stop) {
        if (follow_new_kinds(&loop.kinds) || is_new_day(&loop) || has_operator_changed(&loop))
            touch_all(&loop);
        bool was_busy = reconcile_due(&loop);
        publish(&loop, *stop);
        if (!was_busy)
            wait_for_change(&loop);
    }
    publish(&loop, true);
    pthread_mutex_unlock(&loop.informer.lock);
    informer_close(&loop.informer);
    workqueue_free(&loop.queue);
    json_decref(loop.kinds.errors);
    json_decref(loop.kinds.forbidden);
}
