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
    /* Objects kept or skipped before these sequence numbers were not in the current list. */
    size_t first_kept, first_skipped;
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

static void drop(Informer *informer, const Stored *stored)
{
    if (stored) {
        notify_changed(informer, stored);
        store_remove(informer->store, stored);
    }
}

static Identity raw_name(const RawObject *object)
{
    return (Identity){object->api_version, object->kind, object->namespace, object->name};
}

static void forget_skipped(Informer *informer, const RawObject *object)
{
    const Stored *skipped = store_find(informer->skipped, raw_name(object));
    if (skipped)
        store_remove(informer->skipped, skipped);
}

static void lower_to(size_t *first, const Stored *stored)
{
    *first = stored->sequence < *first ? stored->sequence : *first;
}

/* The caller holds the lock. */
static bool keep(const RawObject *object, void *context, Failure *failure)
{
    (void)failure;
    Reflector *reflector = context;
    Informer *informer = reflector->informer;
    const Stored *stored = store_find(informer->store, raw_name(object));
    if (stored && stored->owner_count) /* The previous owner is affected too. */
        notify_changed(informer, stored);
    forget_skipped(informer, object);
    stored = store_put(informer->store, object);
    lower_to(&reflector->first_kept, stored);
    notify_changed(informer, stored);
    return true;
}

static void skip(Reflector *reflector, const RawObject *object)
{
    Informer *informer = reflector->informer;
    RawObject name_only = {object->api_version,    object->kind, object->namespace,
                           object->name,           "",           .text = "{}",
                           .length = strlen("{}"), .file = ""};
    drop(informer, store_find(informer->store, raw_name(object)));
    lower_to(&reflector->first_skipped, store_put(informer->skipped, &name_only));
}

static bool on_changed(const RawObject *object, void *context, Failure *failure)
{
    Reflector *reflector = context;
    const InformerHandler *handler = &reflector->informer->handler;
    pthread_mutex_lock(&reflector->informer->lock);
    if (!handler->is_wanted || handler->is_wanted(object, handler->context))
        keep(object, reflector, failure);
    else
        skip(reflector, object);
    pthread_mutex_unlock(&reflector->informer->lock);
    return true;
}

static bool on_deleted(const RawObject *object, void *context, Failure *failure)
{
    (void)failure;
    Informer *informer = ((Reflector *)context)->informer;
    pthread_mutex_lock(&informer->lock);
    drop(informer, store_find(informer->store, raw_name(object)));
    forget_skipped(informer, object);
    pthread_mutex_unlock(&informer->lock);
    return true;
}

static void on_restart(void *context)
{
    Reflector *reflector = context;
    pthread_mutex_lock(&reflector->informer->lock);
    reflector->first_kept = reflector->first_skipped = SIZE_MAX;
    pthread_mutex_unlock(&reflector->informer->lock);
}

/* Remove the target's objects that were added to one of the two stores before `sequence`. */
static void remove_older(Informer *informer, Store *store, const Target *target, size_t sequence)
{
    Matches held = {0};
    store_select(store,
                 (Identity){target->api_version, target->kind, target->namespace, target->name},
                 &held);
    for (size_t i = 0; i < held.count; i++) {
        if (held.items[i]->sequence >= sequence)
            continue;
        if (store == informer->store)
            notify_changed(informer, held.items[i]);
        store_remove(store, held.items[i]);
    }
    free(held.items);
}

/* Objects that the new list did not contain were deleted while no watch was open. */
static void drop_unlisted(const Reflector *reflector)
{
    Informer *informer = reflector->informer;
    remove_older(informer, informer->store, &reflector->target, reflector->first_kept);
    remove_older(informer, informer->skipped, &reflector->target, reflector->first_skipped);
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
    bool has_advanced = !same_text(started_from, *version);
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
    *informer = (Informer){client,
                           store,
                           stop,
                           handler,
                           PTHREAD_MUTEX_INITIALIZER,
                           PTHREAD_COND_INITIALIZER,
                           .skipped = store_new()};
}

static Reflector *reflector_for(const Informer *informer, const char *api_version, const char *kind,
                                const char *namespace)
{
    for (size_t i = 0; i < informer->reflector_count; i++) {
        const Target *target = &informer->reflectors[i]->target;
        if (same_text(target->kind, kind) && same_text(target->api_version, api_version) &&
            (!target->namespace || same_text(target->namespace, namespace)))
            return informer->reflectors[i];
    }
    return NULL;
}

bool informer_has_skipped(const Informer *informer, Identity pattern)
{
    if (pattern.namespace && pattern.name)
        return store_find(informer->skipped, pattern);
    Matches skipped = {0};
    store_select(informer->skipped, pattern, &skipped);
    free(skipped.items);
    return skipped.count > 0;
}

/* The lock is held throughout, so the watch delivers each later change after this list. */
bool informer_fetch_skipped(Informer *informer, Identity pattern, Failure *failure)
{
    Reflector *reflector =
        reflector_for(informer, pattern.api_version, pattern.kind, pattern.namespace);
    if (!reflector)
        return failed(failure, "%s of %s is not watched", pattern.kind, pattern.api_version);
    Target target = reflector->target;
    target.namespace = pattern.namespace;
    target.name = pattern.name;
    if (client_list(informer->client, &target, &(ListHandler){keep, NULL, reflector}, NULL,
                    failure) != REPLY_OK)
        return false;
    remove_older(informer, informer->skipped, &target, SIZE_MAX);
    return true;
}

void informer_follow(Informer *informer, const Target *target)
{
    if (reflector_for(informer, target->api_version, target->kind, target->namespace))
        return;
    Reflector *reflector = *APPEND(informer->reflectors, informer->reflector_count) =
        xcalloc(1, sizeof *reflector);
    *reflector = (Reflector){.informer = informer, .target = *target, .strings = json_array()};
    reflector->target.api_version = copy_string(reflector, target->api_version);
    reflector->target.kind = copy_string(reflector, target->kind);
    reflector->target.plural = copy_string(reflector, target->plural);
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
            (!kind || same_text(informer->reflectors[i]->target.kind, kind)))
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
    store_free(informer->skipped);
}
