#include "audit/mirror.h"

#include "support/terminal.h"

#include <math.h>

/* In seconds. */
#define SHORTEST_WATCH 0.5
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
    bool may_not_watch;    /* Then its lists are all that keeps it current. */
    Reply state;
    Failure failure; /* Unless the state is REPLY_OK. */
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

/* Says when a feed starts to fail and when it recovers, and nothing in between. */
static void set_state(Feed *feed, Reply state, const Failure *failure)
{
    Mirror *mirror = feed->mirror;
    if (state != REPLY_OK && feed->state == REPLY_OK && !*mirror->stop)
        complain("%s%s; trying again", mirror->survey->prefix, failure->message);
    else if (state == REPLY_OK && feed->state != REPLY_OK)
        complain("%sfollowing %s again", mirror->survey->prefix, feed->target.plural);
    if (state != feed->state)
        touch_resources(mirror);
    feed->state = state;
    if (state != REPLY_OK)
        feed->failure = *failure;
    pthread_cond_signal(&mirror->news);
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
    survey_mark_unreadable(mirror->survey, feed->target.kind, reply != REPLY_OK);
    feed->has_listed = true;
    if (reply != REPLY_OK || !feed->may_not_watch || feed->state == REPLY_FAILED)
        set_state(feed, reply, &failure);
    pthread_mutex_unlock(&mirror->lock);
    return reply;
}

/* A dropped stream is resumed. After a second failure, a list tells when the server is back. */
static Reply watch(Feed *feed, char **version)
{
    Mirror *mirror = feed->mirror;
    Failure failure;
    char *started_from = xstrdup(*version);
    Reply reply = client_watch(mirror->survey->client, &feed->target,
                               &(WatchHandler){on_changed, on_deleted, feed}, version, &failure);
    bool has_moved_on = !equal(started_from, *version);
    free(started_from);
    feed->was_dropped = reply == REPLY_FAILED && (has_moved_on || !feed->was_dropped);
    if (feed->was_dropped)
        return reply;
    if (reply != REPLY_OK) {
        free(*version);
        *version = NULL;
    }
    feed->may_not_watch = reply == REPLY_FORBIDDEN;
    pthread_mutex_lock(&mirror->lock);
    set_state(feed, reply == REPLY_STALE ? REPLY_OK : reply, &failure);
    pthread_mutex_unlock(&mirror->lock);
    return reply;
}

static void *run_feed(void *context)
{
    Feed *feed = context;
    char *version = NULL;
    double delay = FIRST_DELAY;
    while (!*feed->mirror->stop) {
        Reply reply = version ? REPLY_OK : list(feed, &version);
        double started = seconds_now();
        if (reply == REPLY_OK)
            reply = watch(feed, &version);
        /* A server that ends each stream at once must not be asked again at once. */
        bool was_sound = reply == REPLY_OK && seconds_now() - started > SHORTEST_WATCH;
        delay = was_sound ? FIRST_DELAY : fmin(delay * 2, LONGEST_DELAY);
        pause_unless(feed->mirror->stop, was_sound ? 0 : delay);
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

void mirror_follow(Mirror *mirror, const Target *target)
{
    for (size_t i = 0; i < mirror->feed_count; i++) {
        const Target *other = &mirror->feeds[i]->target;
        if (equal(other->kind, target->kind) && equal(other->api_version, target->api_version) &&
            (!other->namespace || equal(other->namespace, target->namespace)))
            return;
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
        feed->state = REPLY_REFUSED;
        feed->has_listed = true;
    }
}

bool mirror_is_loading(const Mirror *mirror)
{
    for (size_t i = 0; i < mirror->feed_count; i++)
        if (!mirror->feeds[i]->has_listed)
            return true;
    return false;
}

bool mirror_is_interrupted(const Mirror *mirror, const char *kind)
{
    for (size_t i = 0; i < mirror->feed_count; i++)
        if (mirror->feeds[i]->state == REPLY_FAILED && equal(mirror->feeds[i]->target.kind, kind))
            return true;
    return false;
}

json_t *mirror_failures(const Mirror *mirror)
{
    json_t *failures = json_array();
    for (size_t i = 0; i < mirror->feed_count; i++)
        if (mirror->feeds[i]->state != REPLY_OK)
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
