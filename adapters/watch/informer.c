/* Lists and watches kinds into a store, and retries with backoff when a request fails. */
#include "watch/informer.h"

#include "support/terminal.h"

#include <math.h>

/* These times are in seconds. */
#define SHORTEST_WATCH 0.5
#define FIRST_DELAY 0.25
#define LONGEST_DELAY 8.0

/* As in client-go, a reflector lists and watches one kind. */
struct Reflector {
    Informer *informer;
    Target target;
    json_t *strings; /* Owns the strings that the target points to. */
    pthread_t thread;
    bool has_thread;
    bool was_dropped;
    bool has_listed; /* True once the first list has ended, even in failure. */
    /* Objects stored before this sequence number were not in the current list. */
    size_t first_sequence;
    bool is_watch_forbidden; /* If so, only repeated lists keep the kind current. */
    Reply state;
    Failure failure; /* Valid unless the state is REPLY_OK. */
};

static void notify_changed(Informer *informer, const Stored *object)
{
    if (informer->handler.object_changed)
        informer->handler.object_changed(object, informer->handler.context);
    pthread_cond_signal(&informer->changed);
}

static bool on_changed(const RawObject *object, void *context, Failure *failure)
{
    (void)failure;
    Reflector *reflector = context;
    Informer *informer = reflector->informer;
    Store *store = informer->store;
    pthread_mutex_lock(&informer->lock);
    const Stored *stored = store_find(
        store, (ObjectName){object->api_version, object->kind, object->namespace, object->name});
    if (stored && stored->owner_count) /* The previous owner is affected too. */
        notify_changed(informer, stored);
    stored = store_put(store, object);
    if (stored->sequence < reflector->first_sequence)
        reflector->first_sequence = stored->sequence;
    notify_changed(informer, stored);
    pthread_mutex_unlock(&informer->lock);
    return true;
}

static void drop(Informer *informer, const Stored *stored)
{
    if (stored) {
        notify_changed(informer, stored);
        store_remove(informer->store, stored);
    }
}

static bool on_deleted(const RawObject *object, void *context, Failure *failure)
{
    (void)failure;
    Informer *informer = ((Reflector *)context)->informer;
    pthread_mutex_lock(&informer->lock);
    drop(informer, store_find(informer->store, (ObjectName){object->api_version, object->kind,
                                                            object->namespace, object->name}));
    pthread_mutex_unlock(&informer->lock);
    return true;
}

static void on_restart(void *context)
{
    ((Reflector *)context)->first_sequence = SIZE_MAX;
}

/* Objects that the new list did not contain were deleted while no watch was open. */
static void drop_unlisted(const Reflector *reflector)
{
    const Target *target = &reflector->target;
    Matches held = {0};
    store_select(reflector->informer->store,
                 (ObjectName){target->api_version, target->kind, target->namespace, NULL}, &held);
    for (size_t i = 0; i < held.count; i++)
        if (held.items[i]->sequence < reflector->first_sequence)
            drop(reflector->informer, held.items[i]);
    free(held.items);
}

static void notify_listed(const Reflector *reflector, bool succeeded)
{
    const InformerHandler *handler = &reflector->informer->handler;
    if (handler->kind_listed)
        handler->kind_listed(&reflector->target, succeeded, handler->context);
}

static void set_state(Reflector *reflector, Reply state, const Failure *failure)
{
    Informer *informer = reflector->informer;
    Reply before = reflector->state;
    reflector->state = state;
    if (state != REPLY_OK)
        reflector->failure = *failure;
    if (state != before && informer->handler.kind_state_changed)
        informer->handler.kind_state_changed(&reflector->target, before, state, failure,
                                             informer->handler.context);
    pthread_cond_signal(&informer->changed);
}

static Reply list(Reflector *reflector, char **version)
{
    Informer *informer = reflector->informer;
    Failure failure;
    on_restart(reflector);
    Reply reply = client_list(informer->client, &reflector->target,
                              &(ListHandler){on_changed, on_restart, reflector}, version, &failure);
    pthread_mutex_lock(&informer->lock);
    if (reply == REPLY_OK)
        drop_unlisted(reflector);
    notify_listed(reflector, reply == REPLY_OK);
    reflector->has_listed = true;
    if (reply != REPLY_OK || !reflector->is_watch_forbidden || reflector->state == REPLY_FAILED)
        set_state(reflector, reply, &failure);
    pthread_mutex_unlock(&informer->lock);
    return reply;
}

/*
 * A dropped stream is resumed from the last resourceVersion. If it fails again without progress,
 * the kind is listed afresh, which shows when the server is back.
 */
static Reply watch(Reflector *reflector, char **version)
{
    Informer *informer = reflector->informer;
    Failure failure;
    char *started_from = xstrdup(*version);
    Reply reply =
        client_watch(informer->client, &reflector->target,
                     &(WatchHandler){on_changed, on_deleted, reflector}, version, &failure);
    bool has_advanced = !equal(started_from, *version);
    free(started_from);
    reflector->was_dropped = reply == REPLY_FAILED && (has_advanced || !reflector->was_dropped);
    if (reflector->was_dropped)
        return reply;
    if (reply != REPLY_OK) {
        free(*version);
        *version = NULL;
    }
    reflector->is_watch_forbidden = reply == REPLY_FORBIDDEN;
    pthread_mutex_lock(&informer->lock);
    set_state(reflector, reply == REPLY_STALE ? REPLY_OK : reply, &failure);
    pthread_mutex_unlock(&informer->lock);
    return reply;
}

static void *run_reflector(void *context)
{
    Reflector *reflector = context;
    char *version = NULL;
    double delay = FIRST_DELAY;
    while (!*reflector->informer->stop) {
        Reply reply = version ? REPLY_OK : list(reflector, &version);
        double started = seconds_now();
        if (reply == REPLY_OK)
            reply = watch(reflector, &version);
        /* Back off even after a success if the server ends each stream immediately. */
        bool was_healthy = reply == REPLY_OK && seconds_now() - started > SHORTEST_WATCH;
        delay = was_healthy ? FIRST_DELAY : fmin(delay * 2, LONGEST_DELAY);
        pause_unless(reflector->informer->stop, was_healthy ? 0 : delay);
    }
    free(version);
    return NULL;
}

static const char *copy_string(Reflector *reflector, const char *text)
{
    json_t *string = text && *text ? json_of_text(text) : NULL;
    json_array_append_new(reflector->strings, string);
    return json_string_value(string);
}

void informer_init(Informer *informer, Client *client, Store *store, const atomic_bool *stop,
                   InformerHandler handler)
{
    *informer = (Informer){
        client, store, stop, handler, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
}

void informer_follow(Informer *informer, const Target *target)
{
    for (size_t i = 0; i < informer->reflector_count; i++) {
        const Target *other = &informer->reflectors[i]->target;
        if (equal(other->kind, target->kind) && equal(other->api_version, target->api_version) &&
            (!other->namespace || equal(other->namespace, target->namespace)))
            return;
    }
    Reflector *reflector = *APPEND(informer->reflectors, informer->reflector_count) =
        xcalloc(1, sizeof *reflector);
    *reflector = (Reflector){.informer = informer, .target = *target, .strings = json_array()};
    reflector->target.api_version = copy_string(reflector, target->api_version);
    reflector->target.kind = copy_string(reflector, target->kind);
    reflector->target.namespace = copy_string(reflector, target->namespace);
    reflector->has_thread = pthread_create(&reflector->thread, NULL, run_reflector, reflector) == 0;
    if (!reflector->has_thread) {
        failed(&reflector->failure, "cannot start a thread to follow %s", target->plural);
        notify_listed(reflector, false);
        reflector->state = REPLY_REFUSED;
        reflector->has_listed = true;
    }
}

bool informer_is_loading(const Informer *informer)
{
    for (size_t i = 0; i < informer->reflector_count; i++)
        if (!informer->reflectors[i]->has_listed)
            return true;
    return false;
}

bool informer_is_interrupted(const Informer *informer, const char *kind)
{
    for (size_t i = 0; i < informer->reflector_count; i++)
        if (informer->reflectors[i]->state == REPLY_FAILED &&
            equal(informer->reflectors[i]->target.kind, kind))
            return true;
    return false;
}

json_t *informer_failures(const Informer *informer)
{
    json_t *failures = json_array();
    for (size_t i = 0; i < informer->reflector_count; i++)
        if (informer->reflectors[i]->state != REPLY_OK)
            json_array_append_new(failures, json_of_text(informer->reflectors[i]->failure.message));
    return failures;
}

void informer_close(Informer *informer)
{
    for (size_t i = 0; i < informer->reflector_count; i++) {
        if (informer->reflectors[i]->has_thread)
            pthread_join(informer->reflectors[i]->thread, NULL);
        json_decref(informer->reflectors[i]->strings);
        free(informer->reflectors[i]);
    }
    free(informer->reflectors);
}
