/* Makes the requests of a fix: it reads single objects, patches them, and records Events. */
#include "fix/requests.h"

#include "fix/findings.h"

#include <time.h>

/* An Event is a courtesy, and must not hold up the next patch for long. */
#define EVENT_SECONDS 5.0

static void release(const Subject *subject)
{
    if (subject->lock)
        pthread_mutex_unlock(subject->lock);
}

static Reply reacquire(const Subject *subject, Reply reply)
{
    if (subject->lock)
        pthread_mutex_lock(subject->lock);
    return reply;
}

static bool resolve(const Subject *subject, Target *target, Failure *failure)
{
    return cluster_resolve(subject->cluster, target, failure) == KIND_SERVED ||
           failed(failure, "the cluster does not serve %s of %s", target->kind,
                  target->api_version);
}

static Target target_of(const json_t *object)
{
    ObjectName name = name_in(object);
    return (Target){name.api_version, name.kind, NULL,
                    name.namespace,   name.name, .metadata_only = equal(name.kind, "Secret")};
}

static Reply get(const Subject *subject, Target target, json_t **live, Failure *failure)
{
    *live = NULL;
    if (!resolve(subject, &target, failure))
        return REPLY_FAILED;
    release(subject);
    return reacquire(subject, client_get(subject->cluster->client, &target, live, failure));
}

Reply read_object(const Subject *subject, const json_t *object, json_t **live, Failure *failure)
{
    return get(subject, target_of(object), live, failure);
}

Reply confirm_resource(const Subject *subject, Failure *failure)
{
    const json_t *resource = subject->now->input.resource;
    Target target = target_of(subject->now->entry);
    target.metadata_only = true;
    json_t *current;
    Reply reply = get(subject, target, &current, failure);
    bool is_same = have_same(resource, current, "metadata.uid") &&
                   have_same(resource, current, "metadata.generation");
    json_decref(current);
    return reply == REPLY_OK && !is_same ? REPLY_STALE : reply;
}

Reply send_patch(const Subject *subject, const json_t *object, bool dry_run, json_t **patched,
                 Failure *failure)
{
    Target target = target_of(object);
    *patched = NULL;
    if (!resolve(subject, &target, failure))
        return REPLY_FAILED;
    char *body;
    specdrift_patch_encode(&body, json_at(object, "patch"), NULL);
    release(subject);
    Reply reply =
        client_patch(subject->cluster->client, &target, must(body), dry_run, patched, failure);
    specdrift_text_free(body);
    return reacquire(subject, reply);
}

/* Many people may read Events, so the message names a place and never a value. */
static json_t *event_message(const json_t *shown)
{
    Buffer text = {0};
    size_t i, count = 0;
    const json_t *finding;
    buffer_printf(&text, "Patched %s %s", text_at(shown, "kind"), text_at(shown, "name"));
    json_array_foreach (json_at(shown, "findings"), i, finding)
        if (is_in_patch(shown, finding) && !count++)
            buffer_printf(&text, ", which had drifted at %s", text_at(finding, "path"));
    if (count > 1)
        buffer_printf(&text, " and %zu more", count - 1);
    if (json_is_true(json_at(shown, "restartsPods")))
        buffer_add_text(&text, "; its pods restart");
    json_t *message = json_of_text(text.bytes);
    buffer_free(&text);
    return message;
}

static json_t *reference_to(const json_t *resource)
{
    return json_pack("{sOsOsO*sOsO*}", "apiVersion", json_at(resource, "apiVersion"), "kind",
                     json_at(resource, "kind"), "namespace",
                     json_at(resource, "metadata.namespace"), "name",
                     json_at(resource, "metadata.name"), "uid", json_at(resource, "metadata.uid"));
}

static json_t *event_for(const json_t *resource, const json_t *shown)
{
    char stamp[32];
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    return must(json_pack("{sssss{ss}sosssssos{ss}sssssi}", "apiVersion", "v1", "kind", "Event",
                          "metadata", "generateName", "specdrift-", "involvedObject",
                          reference_to(resource), "type", "Normal", "reason", "DriftPatched",
                          "message", event_message(shown), "source", "component", "specdrift",
                          "firstTimestamp", stamp, "lastTimestamp", stamp, "count", 1));
}

void record_event(const Subject *subject, const json_t *object)
{
    const json_t *resource = subject->now->input.resource;
    const char *namespace = text_at(resource, "metadata.namespace");
    /* The server accepts the Events of a cluster-scoped object only in this namespace. */
    Target events = {"v1", "Event", "events", *namespace ? namespace : "default"};
    json_t *event = event_for(resource, entry_for_object(subject->now->entry, name_in(object)));
    Failure ignored;
    release(subject);
    reacquire(subject,
              client_create(subject->cluster->client, &events, event, EVENT_SECONDS, &ignored));
    json_decref(event);
}
