/* Tells the informer which kinds to follow, and repeats the API discovery to find new ones. */
#include "watch/kinds.h"

#include "audit/cluster_inspection.h"
#include "support/terminal.h"

#define SECONDS_BETWEEN_DISCOVERIES 15.0

/* Among the errors, this key stands for the discovery itself. */
#define ALL_KINDS ""

static void note_error(WatchedKinds *kinds, const char *kind, const Failure *failure)
{
    if (!json_object_get(kinds->errors, kind) && !*kinds->informer->stop)
        complain("%s%s", kinds->cluster->prefix, failure->message);
    json_object_set_new(kinds->errors, kind, json_of_text(failure->message));
}

static void follow(WatchedKinds *kinds, const Target *target, Availability availability,
                   const Failure *failure)
{
    if (availability == KIND_UNREADABLE) {
        note_error(kinds, target->kind, failure);
        cluster_mark_unreadable(kinds->cluster, target->kind, true);
        return;
    }
    if (json_object_del(kinds->errors, target->kind) == 0)
        cluster_mark_unreadable(kinds->cluster, target->kind, false);
    if (availability == KIND_SERVED)
        informer_follow(kinds->informer, target);
}

static bool pass_over(const RawObject *object, void *context, Failure *failure)
{
    (void)object, (void)context, (void)failure;
    return true;
}

/* An optional kind that may not be listed is left alone, so that it causes no error. */
static bool is_forbidden(WatchedKinds *kinds, Target target)
{
    char *key = xprintf("%s/%s", target.kind, target.namespace ? target.namespace : "");
    if (!json_object_get(kinds->forbidden, key)) {
        target.name = "specdrift"; /* Any name keeps the answer short. */
        target.metadata_only = true;
        Reply reply = client_list(kinds->cluster->client, &target, &(ListHandler){pass_over}, NULL,
                                  &(Failure){""});
        json_object_set_new(kinds->forbidden, key, json_boolean(reply == REPLY_FORBIDDEN));
        if (reply == REPLY_FORBIDDEN)
            cluster_mark_unreadable(kinds->cluster, target.kind, true);
    }
    bool answer = json_is_true(json_object_get(kinds->forbidden, key));
    free(key);
    return answer;
}

void follow_needs(WatchedKinds *kinds, const json_t *needs)
{
    const json_t *need;
    EACH_ITEM (need, needs) {
        Identity name = name_in(need);
        Target target = {name.api_version, name.kind};
        target.namespace = kinds->cluster->selection.namespace ? name.namespace : NULL;
        target.metadata_only = dig(need, "metadataOnly");
        Failure failure;
        Availability availability = cluster_resolve(kinds->cluster, &target, &failure);
        if (!dig(need, "optional") || (availability == KIND_SERVED && !is_forbidden(kinds, target)))
            follow(kinds, &target, availability, &failure);
    }
}

void follow_resources(WatchedKinds *kinds)
{
    const Catalog *catalog = kinds->cluster->inventory.catalog;
    for (size_t i = 0; i < catalog->count; i++) {
        Target target;
        Failure failure;
        follow(kinds, &target,
               cluster_resources_target(kinds->cluster, &catalog->operators[i], &target, &failure),
               &failure);
    }
    json_array_clear(kinds->cluster->results->warnings);
    cluster_inspect_crds(kinds->cluster);
    kinds->discovered_at = seconds_now();
}

/* Returns NULL on failure. The informer goes on meanwhile. */
static json_t *discover(WatchedKinds *kinds)
{
    json_t *discovery;
    Failure failure;
    pthread_mutex_unlock(&kinds->informer->lock);
    client_discover(kinds->cluster->client, &discovery, &failure);
    pthread_mutex_lock(&kinds->informer->lock);
    if (discovery)
        json_object_del(kinds->errors, ALL_KINDS);
    else if (!kinds->informer->reflector_count) /* Otherwise their own errors tell of an outage. */
        note_error(kinds, ALL_KINDS, &failure);
    kinds->discovered_at = seconds_now();
    return discovery;
}

bool follow_new_kinds(WatchedKinds *kinds)
{
    if (seconds_now() - kinds->discovered_at < SECONDS_BETWEEN_DISCOVERIES ||
        informer_is_interrupted(kinds->informer, NULL))
        return false;
    json_t *discovery = discover(kinds);
    bool has_changed = discovery && cluster_rediscover(kinds->cluster, discovery);
    json_decref(discovery);
    if (has_changed)
        follow_resources(kinds);
    return has_changed;
}

json_t *errors_of_kinds(const WatchedKinds *kinds)
{
    json_t *errors = informer_failures(kinds->informer);
    const char *kind;
    json_t *error;
    json_object_foreach (kinds->errors, kind, error)
        json_array_append(errors, error);
    return errors;
}
