#include "watch/loop.h"

#include "support/terminal.h"
#include "watch/informer.h"
#include "watch/workqueue.h"

#include <time.h>

/* In seconds. */
#define TICK 0.1
#define PUBLISH_GAP 1.0
#define PUBLISH_ANYWAY 30.0
#define RETRY_DELAY 10.0
#define LONGEST_BACKOFF 300.0

typedef struct {
    Cluster *cluster;
    const WatchOptions *options;
    atomic_bool *stop;
    Informer informer;
    WorkQueue queue;
    json_t *lasting_errors;
    bool has_news;
    double published_at;
} Loop;

static void on_touched(const Stored *object, void *context)
{
    Loop *loop = context;
    workqueue_touch(&loop->queue, object);
    pthread_cond_signal(&loop->informer.news);
}

static void announce(Loop *loop, const json_t *entry)
{
    if (!loop->options->announce(entry, loop->options->context))
        *loop->stop = true;
}

static void note_unreadable(Loop *loop, const char *kind, const Failure *failure)
{
    json_t *message = json_of_text(failure->message);
    if (!json_object_get(loop->lasting_errors, kind))
        complain("%s%s", loop->cluster->prefix, failure->message);
    json_object_set_new(loop->lasting_errors, kind, message);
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

/* Kinds are followed only once a resource needs them. */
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

/* A copy of the resource's entry, in which `shown` is the object's. */
static json_t *copy_entry(const Inspection *now, const json_t *object, json_t **shown)
{
    json_t *entry = json_deep_copy(now->entry);
    *shown = entry_for_object(entry, name_in(object));
    return entry;
}

static void announce_outcome(Loop *loop, const Inspection *now, const json_t *object,
                             const char *outcome, const char *reason)
{
    json_t *shown;
    json_t *entry = copy_entry(now, object, &shown);
    set_outcome(shown, outcome, reason);
    announce(loop, entry);
    json_decref(entry);
}

/* An object needs its patch again: wait longer each time, so as not to fight without end. */
static void back_off(Loop *loop, WorkItem *tracked, const Inspection *now, const json_t *object)
{
    bool is_fresh_quarrel = seconds_now() - tracked->patched_at > 2 * LONGEST_BACKOFF;
    tracked->reverts = is_fresh_quarrel ? 1 : tracked->reverts + (tracked->reverts < 16);
    double delay = (double)(1 << tracked->reverts);
    delay = delay > LONGEST_BACKOFF ? LONGEST_BACKOFF : delay;
    tracked->next_patch_at = seconds_now() + delay;
    const char *writer = last_other_writer(object, object_for_entry(now->objects, object));
    char *reason = xprintf("%s changed it back; backing off for %g s", writer, delay);
    json_t *shown;
    json_t *entry = copy_entry(now, object, &shown);
    set_outcome(shown, "reverted", reason);
    json_object_set_new(shown, "revertedBy", json_of_text(writer));
    announce(loop, entry);
    json_decref(entry);
    free(reason);
}

/* The resource's stream may lag behind the object's, and no guard of the patch would tell. */
static Reply send_if_still_wanted(Loop *loop, const Inspection *now, const json_t *object,
                                  Failure *failure)
{
    pthread_mutex_unlock(&loop->informer.lock);
    Reply reply = confirm_resource(loop->cluster, now->resource, failure);
    if (reply == REPLY_OK)
        reply = send_patch(loop->cluster, object, loop->options->fix->dry_run, failure);
    pthread_mutex_lock(&loop->informer.lock);
    return reply;
}

/* `reason` is why to withhold the patch, or NULL. */
static void send_and_record(Loop *loop, WorkItem *tracked, const Inspection *now,
                            const json_t *object, const char *key, const char *reason)
{
    const FixOptions *options = loop->options->fix;
    Failure failure;
    Reply reply = reason ? REPLY_REFUSED : send_if_still_wanted(loop, now, object, &failure);
    if (reply == REPLY_STALE || reply == REPLY_NOT_FOUND)
        return; /* An event is on its way. */
    if (reply == REPLY_OK)
        announce_outcome(loop, now, object, options->dry_run ? "accepted" : "applied", NULL);
    else
        announce_outcome(loop, now, object, reason ? "withheld" : "refused",
                         reason ? reason : failure.message);
    if (reply == REPLY_FAILED || reply == REPLY_FORBIDDEN) {
        tracked->next_patch_at = seconds_now() + RETRY_DELAY;
        return;
    }
    tracked->patched_at = seconds_now();
    json_object_set_new(tracked->patched, key,
                        json_pack("{sOsbsb}", "object", object, "withheld", reason != NULL,
                                  "accepted", reply == REPLY_OK));
}

static bool is_same_patch(const json_t *attempt, const json_t *object)
{
    return json_equal(json_at(attempt, "object.patch"), json_at(object, "patch"));
}

/* True if the server has accepted the object's present patch. */
static bool mend_object(Loop *loop, WorkItem *tracked, const Inspection *now, const json_t *object,
                        const json_t *accepted)
{
    const FixOptions *options = loop->options->fix;
    char *key = xprintf("%s/%s", text_at(object, "kind"), text_at(object, "name"));
    const json_t *last = json_object_get(tracked->patched, key);
    const char *reason =
        reason_to_withhold(specdrift_report_json(now->report), object, accepted, options);
    bool may_send_now = json_is_true(json_at(last, "withheld")) && !reason;
    /* The same guards mean that the event of the last patch has not come yet. */
    bool is_tried = is_same_patch(last, object);
    if (!is_tried && json_is_true(json_at(last, "accepted")) && !options->dry_run &&
        shares_finding(json_at(last, "object"), object)) {
        back_off(loop, tracked, now, object);
        json_object_del(tracked->patched, key);
    } else if ((!is_tried || may_send_now) && seconds_now() >= tracked->next_patch_at) {
        send_and_record(loop, tracked, now, object, key, reason);
    }
    if (tracked->next_patch_at > seconds_now())
        workqueue_schedule(&loop->queue, tracked, tracked->next_patch_at);
    last = json_object_get(tracked->patched, key);
    free(key);
    return json_is_true(json_at(last, "accepted")) && is_same_patch(last, object);
}

static void mend(Loop *loop, WorkItem *tracked, const Inspection *now)
{
    json_t *ordered = in_patching_order(specdrift_report_json(now->report));
    json_t *accepted = json_array();
    size_t i;
    json_t *object;
    tracked->patched = tracked->patched ? tracked->patched : json_object();
    json_array_foreach (ordered, i, object)
        if (has_patch(object) && !*loop->stop && mend_object(loop, tracked, now, object, accepted))
            json_array_append(accepted, object);
    json_decref(accepted);
    json_decref(ordered);
}

/* Drift counts once it has lasted for the settling time, with the resource unchanged. */
static bool has_settled(Loop *loop, WorkItem *tracked, const Inspection *now)
{
    const char *verdict = text_at(now->entry, "verdict");
    json_int_t generation = json_integer_value(json_at(now->resource, "metadata.generation"));
    if (generation != tracked->generation) {
        json_object_clear(tracked->patched);
        tracked->generation = generation;
        tracked->amiss_since = tracked->next_patch_at = tracked->reverts = 0;
    }
    if (!equal(verdict, "drifted") && !equal(verdict, "blocked")) {
        tracked->amiss_since = 0;
        return true;
    }
    tracked->amiss_since = tracked->amiss_since > 0 ? tracked->amiss_since : seconds_now();
    double settled_at = tracked->amiss_since + loop->options->settle;
    if (seconds_now() < settled_at)
        workqueue_schedule(&loop->queue, tracked, settled_at);
    return seconds_now() >= settled_at;
}

static void record(Loop *loop, WorkItem *tracked, const json_t *entry)
{
    results_put(loop->cluster->results, entry);
    loop->has_news = true;
    if (equal(tracked->verdict, text_at(entry, "verdict")))
        return;
    free(tracked->verdict);
    tracked->verdict = xstrdup(text_at(entry, "verdict"));
    announce(loop, entry);
}

static void forget(Loop *loop, WorkItem *tracked)
{
    Stored gone = {tracked->operator_->api_version, tracked->operator_->kind, tracked->namespace,
                   tracked->name};
    json_t *entry = entry_with_verdict(&gone, "skipped", "it is deleted, or no longer selected");
    const char *context = loop->cluster->inventory.context;
    json_object_set_new(entry, "spec", json_of_text(tracked->operator_->name));
    if (*context)
        json_object_set_new(entry, "context", json_of_text(context));
    if (tracked->verdict)
        announce(loop, entry);
    json_decref(entry);
    results_remove(loop->cluster->results, tracked->key);
    loop->has_news = true;
    workqueue_forget(&loop->queue, tracked);
}

/* While the server is away a verdict stands, and the errors of the report say so. */
static bool is_out_of_reach(const Loop *loop, const WorkItem *tracked, const json_t *needs)
{
    size_t i;
    const json_t *need;
    json_array_foreach (needs, i, need)
        if (informer_is_interrupted(&loop->informer, text_at(need, "kind")))
            return true;
    return informer_is_interrupted(&loop->informer, tracked->operator_->kind);
}

static void judge(Loop *loop, WorkItem *tracked, const Inspection *now)
{
    if ((tracked->verdict && is_out_of_reach(loop, tracked, now->needs)) ||
        !has_settled(loop, tracked, now))
        return;
    record(loop, tracked, now->entry);
    if (loop->options->fix && now->report && specdrift_report_needs_updating(now->report))
        mend(loop, tracked, now);
}

static void reconcile(Loop *loop, WorkItem *tracked)
{
    const Inventory *inventory = &loop->cluster->inventory;
    Words names = loop->cluster->selection.names;
    const Stored *resource = store_find(
        inventory->store, (ObjectName){tracked->operator_->api_version, tracked->operator_->kind,
                                       tracked->namespace, tracked->name});
    if (!resource || (names.count && !has_word(names, tracked->name))) {
        forget(loop, tracked);
        return;
    }
    Inspection now = cluster_inspect(loop->cluster, resource);
    workqueue_set_needs(&loop->queue, tracked, now.needs);
    follow_needs(loop, now.needs);
    if (informer_is_loading(&loop->informer))
        workqueue_schedule(&loop->queue, tracked, 0);
    else
        judge(loop, tracked, &now);
    inspection_free(&now);
}

/* False if there was nothing to do. A first list needs the lock, so all else waits for it. */
static bool reconcile_due(Loop *loop)
{
    if (informer_is_loading(&loop->informer))
        return false;
    WorkItem **due = workqueue_take_due(&loop->queue, seconds_now());
    bool any = *due;
    for (WorkItem **tracked = due; *tracked && !*loop->stop; tracked++)
        if (informer_is_loading(&loop->informer))
            workqueue_schedule(&loop->queue, *tracked, 0);
        else
            reconcile(loop, *tracked);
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
    json_object_foreach (loop->lasting_errors, kind, error)
        json_array_append(errors, error);
    loop->has_news |= !json_equal(errors, results->errors);
    if (is_last) {
        json_decref(errors); /* Stopping makes the feeds fail. */
    } else {
        json_decref(results->errors);
        results->errors = errors;
    }
    double age = seconds_now() - loop->published_at;
    bool is_whole = loop->published_at > 0 || (!informer_is_loading(&loop->informer) &&
                                               results->table.count == loop->queue.tracked.count);
    if (!is_whole || !(is_last || age > (loop->has_news ? PUBLISH_GAP : PUBLISH_ANYWAY)))
        return;
    loop->has_news = false;
    loop->published_at = seconds_now();
    if (!loop->options->publish(results, loop->options->context))
        *loop->stop = true;
}

static void wait_for_news(Loop *loop)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += (long)(TICK * 1e9);
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_cond_timedwait(&loop->informer.news, &loop->informer.lock, &until);
}

void watch_cluster(Cluster *cluster, const WatchOptions *options, atomic_bool *stop)
{
    Loop loop = {cluster, options, stop, .queue = {&cluster->inventory},
                 .lasting_errors = json_object()};
    loop.informer = (Informer){
        cluster, stop, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, on_touched, &loop};
    pthread_mutex_lock(&loop.informer.lock);
    follow_resources(&loop);
    while (!*stop) {
        bool was_busy = reconcile_due(&loop);
        publish(&loop, *stop);
        if (!was_busy)
            wait_for_news(&loop);
    }
    publish(&loop, true);
    pthread_mutex_unlock(&loop.informer.lock);
    informer_close(&loop.informer);
    workqueue_free(&loop.queue);
    json_decref(loop.lasting_errors);
}
