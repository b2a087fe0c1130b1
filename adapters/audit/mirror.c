#include "audit/mirror.h"

#include "support/terminal.h"

#define FIRST_DELAY 0.25
#define LONGEST_DELAY 8.0

struct Feed {
    Mirror *mirror;
    Target target;
    json_t *strings; /* Keeps the target's strings alive. */
    pthread_t thread;
    bool has_thread;
    bool was_dropped;
    bool has_listed;       /* Or has failed to. */
    size_t first_sequence; /* Of the list in progress: older objects were not in it. */
    Failure failure;       /* Empty while all is well. */
};

static bool on_changed(const RawObject *object, void *context, Failure *failure)
{
    (void)failure;
    Feed *feed = context;
    Mirror *mirror = feed->mirror;
    Store *store = mirror->survey->inventory.store;
    pthread_mutex_lock(&mirror->lock);
    const Stored *stored = store_find(
        store, (ObjectName){object->api_version, object->kind, object->namespace, object->name});
    if (stored && stored->owner_count) /* Its old owner is concerned too. */
        mirror->touched(stored, mirror->context);
    stored = store_put(store, object);
    if (stored->sequence < feed->first_sequence)
        feed->first_sequence = stored->sequence;
    mirror->touched(stored, mirror->context);
    pthread_mutex_unlock(&mirror->lock);
    return true;
}

static void drop(Mirror *mirror, const Stored *stored)
{
    if (stored) {
        mirror->touched(stored, mirror->context);
        store_remove(mirror->survey->inventory.store, stored);
    }
}

static bool on_deleted(const RawObject *object, void *context, Failure *failure)
{
    (void)failure;
    Mirror *mirror = ((Feed *)context)->mirror;
    pthread_mutex_lock(&mirror->lock);
    drop(mirror, store_find(mirror->survey->inventory.store,
                            (ObjectName){object->api_version, object->kind, object->namespace,
                                         object->name}));
    pthread_mutex_unlock(&mirror->lock);
    return true;
}

static void on_restart(void *context)
{
    ((Feed *)context)->first_sequence = SIZE_MAX;
}

static void drop_unlisted(const Feed *feed)
{
    const Target *target = &feed->target;
    Matches held = {0};
    store_select(feed->mirror->survey->inventory.store,
                 (ObjectName){target->api_version, target->kind, target->namespace, NULL}, &held);
    for (size_t i = 0; i < held.count; i++)
        if (held.items[i]->sequence < feed->first_sequence)
            drop(feed->mirror, held.items[i]);
    free(held.items);
}

/* Says when a feed starts to fail and when it recovers, and nothing in between. */
static void set_state(Feed *feed, const Failure *failure)
{
    Mirror *mirror = feed->mirror;
    bool was_failing = *feed->failure.message;
    feed->failure = failure ? *failure : (Failure){""};
    if (failure && !was_failing && !*mirror->stop)
        complain("%s%s; trying again", mirror->survey->prefix, failure->message);
    else if (!failure && was_failing)
        complain("%sfollowing %s again", mirror->survey->prefix, feed->target.plural);
    pthread_cond_signal(&mirror->news);
}

/* Resources that were judged while a kind was unreadable need another look. */
static void touch_resources(Mirror *mirror)
{
    const Inventory *inventory = &mirror->survey->inventory;
    Matches resources = {0};
    for (size_t i = 0; i < inventory->catalog->count; i++) {
        const Operator *operator_ = &inventory->catalog->operators[i];
        store_select(inventory->store, (ObjectName){operator_->api_version, operator_->kind},
                     &resources);
    }
    for (size_t i = 0; i < resources.count; i++)
        mirror->touched(resources.items[i], mirror->context);
    free(resources.items);
}

static Reply list(Feed *feed, char **version)
{
    Mirror *mirror = feed->mirror;
    Failure failure;
    on_restart(feed);
    Reply reply = client_list(mirror->survey->client, &feed->target,
                              &(ListHandler){on_changed, on_restart, feed}, version, &failure);
    pthread_mutex_lock(&mirror->lock);
    if (reply == REPLY_OK)
        drop_unlisted(feed);
    if (reply == REPLY_OK && *feed->failure.message)
        touch_resources(mirror);
    survey_mark_unreadable(mirror->survey, feed->target.kind, reply != REPLY_OK);
    feed->has_listed = true;
    set_state(feed, reply == REPLY_OK ? NULL : &failure);
    pthread_mutex_unlock(&mirror->lock);
    return reply;
}

/* A dropped stream is resumed. After a second failure, a list tells when the server is back. */
static void watch(Feed *feed, char **version)
{
    Mirror *mirror = feed->mirror;
    Failure failure;
    char *started_from = xstrdup(*version);
    Reply reply = client_watch(mirror->survey->client, &feed->target,
                               &(WatchHandler){on_changed, on_deleted, feed}, version, &failure);
    bool has_moved_on = !equal(started_from, *version);
    free(started_from);
    feed->was_dropped = reply == REPLY_FAILED && (has_moved_on || !feed->was_dropped);
    if (reply == REPLY_OK || feed->was_dropped)
        return;
    free(*version);
    *version = NULL;
    pthread_mutex_lock(&mirror->lock);
    set_state(feed, reply == REPLY_STALE ? NULL : &failure);
    pthread_mutex_unlock(&mirror->lock);
}

static void *run_feed(void *context)
{
    Feed *feed = context;
    char *version = NULL;
    double delay = FIRST_DELAY;
    while (!*feed->mirror->stop) {
        double started = seconds_now();
        if (version || list(feed, &version) == REPLY_OK)
            watch(feed, &version);
        bool lasted = seconds_now() - started > LONGEST_DELAY;
        delay = lasted ? FIRST_DELAY : delay * 2 > LONGEST_DELAY ? LONGEST_DELAY : delay * 2;
        pause_unless(feed->mirror->stop, delay);
    }
    free(version);
    return NULL;
}

static const char *kept(Feed *feed, const char *text)
{
    json_t *string = text && *text ? json_of_text(text) : NULL;
    json_array_append_new(feed->strings, string);
    return json_string_value(string);
}

bool mirror_follow(Mirror *mirror, const Target *target)
{
    for (size_t i = 0; i < mirror->feed_count; i++) {
        const Target *other = &mirror->feeds[i]->target;
        if (equal(other->kind, target->kind) && equal(other->api_version, target->api_version) &&
            (!other->namespace || equal(other->namespace, target->namespace)))
            return mirror->feeds[i]->has_listed;
    }
    Feed *feed = *APPEND(mirror->feeds, mirror->feed_count) = xcalloc(1, sizeof *feed);
    *feed = (Feed){.mirror = mirror, .target = *target, .strings = json_array()};
    feed->target.api_version = kept(feed, target->api_version);
    feed->target.kind = kept(feed, target->kind);
    feed->target.namespace = kept(feed, target->namespace);
    feed->has_thread = pthread_create(&feed->thread, NULL, run_feed, feed) == 0;
    if (!feed->has_thread) {
        failed(&feed->failure, "cannot start a thread to follow %s", target->plural);
        survey_mark_unreadable(mirror->survey, target->kind, true);
        feed->has_listed = true;
    }
    return feed->has_listed;
}

json_t *mirror_failures(const Mirror *mirror)
{
    json_t *failures = json_array();
    for (size_t i = 0; i < mirror->feed_count; i++)
        if (*mirror->feeds[i]->failure.message)
            json_array_append_new(failures, json_of_text(mirror->feeds[i]->failure.message));
    return failures;
}

void mirror_close(Mirror *mirror)
{
    for (size_t i = 0; i < mirror->feed_count; i++) {
        if (mirror->feeds[i]->has_thread)
            pthread_join(mirror->feeds[i]->thread, NULL);
        json_decref(mirror->feeds[i]->strings);
        free(mirror->feeds[i]);
    }
    free(mirror->feeds);
}
