/* Makes the requests of a fix: it reads single objects, patches them, and records Events. */
#include "fix/requests.h"

#include "fix/findings.h"

#include <time.h>

/* An Event is a courtesy, and must not hold up the next patch for long. */
#define EVENT_SECONDS 5.0

static void release(const LiveResource *resource)
{
    if (resource->lock)
        pthread_mutex_unlock(resource->lock);
}

static Reply reacquire(const LiveResource *resource, Reply reply)
{
    if (resource->lock)
        pthread_mutex_lock(resource->lock);
    return reply;
}

static bool resolve(const LiveResource *resource, Target *target, Failure *failure)
{
    return cluster_resolve(resource->cluster, target, failure) == KIND_SERVED ||
           failed(failure, "the cluster does not serve %s of %s", target->kind,
                  target->api_version);
}

static Target target_of(Identity name)
{
    return (Target){name.api_version, name.kind, NULL,
                    name.namespace,   name.name, .metadata_only = same_text(name.kind, "Secret")};
}

static Reply get(const LiveResource *resource, Target target, json_t **live, Failure *failure)
{
    *live = NULL;
    if (!resolve(resource, &target, failure))
        return REPLY_FAILED;
    release(resource);
    return reacquire(resource, client_get(resource->cluster->client, &target, live, failure));
}

Reply read_object(const LiveResource *resource, Identity object, json_t **live, Failure *failure)
{
    return get(resource, target_of(object), live, failure);
}

Reply confirm_resource(const LiveResource *resource, Failure *failure)
{
    const json_t *checked = resource->now->input.resource;
    Target target = target_of(resource->now->report->identity);
    target.metadata_only = true;
    json_t *current;
    Reply reply = get(resource, target, &current, failure);
    bool is_same = have_same(checked, current, "metadata.uid") &&
                   have_same(checked, current, "metadata.generation");
    json_decref(current);
    return reply == REPLY_OK && !is_same ? REPLY_STALE : reply;
}

Reply send_patch(const LiveResource *resource, const ReportObject *object, bool dry_run,
                 json_t **patched, Failure *failure)
{
    Target target = target_of(object->identity);
    *patched = NULL;
    if (!resolve(resource, &target, failure))
        return REPLY_FAILED;
    char *body;
    specdrift_patch_encode(&body, object->patch, NULL);
    release(resource);
    Reply reply =
        client_patch(resource->cluster->client, &target, must(body), dry_run, patched, failure);
    specdrift_text_free(body);
    return reacquire(resource, reply);
}

/* Many people may read Events, so the message names a place and never a value. */
static json_t *event_message(const ReportObject *shown)
{
    Buffer text = {0};
    size_t count = 0;
    buffer_printf(&text, "Patched %s %s", shown->identity.kind, shown->identity.name);
    EACH_IN (finding, shown->findings)
        if (is_in_patch(shown, finding) && !count++)
            buffer_printf(&text, ", which had drifted at %s", finding->path);
    if (count > 1)
        buffer_printf(&text, " and %zu more", count - 1);
    if (shown->restarts_pods)
        buffer_add_text(&text, "; its pods restart");
    json_t *message = json_of_text(text.bytes);
    buffer_free(&text);
    return message;
}

static json_t *reference_to(const json_t *resource)
{
    return json_pack("{sOsOsO*sOsO*}", "apiVersion", dig(resource, "apiVersion"), "kind",
                     dig(resource, "kind"), "namespace", dig(resource, "metadata.namespace"),
                     "name", dig(resource, "metadata.name"), "uid", dig(resource, "metadata.uid"));
}

static json_t *event_for(const json_t *resource, const ReportObject *shown)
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

void record_event(const LiveResource *resource, const ReportObject *object)
{
    const json_t *checked = resource->now->input.resource;
    const char *namespace = text_at(checked, "metadata.namespace");
    /* The server accepts the Events of a cluster-scoped object only in this namespace. */
    Target events = {"v1", "Event", "events", *namespace ? namespace : "default"};
    Report *masked = report_as_shown(resource->now->shown, SHOW_MASKED);
    json_t *event = event_for(checked, report_object(masked, object->identity));
    specdrift_report_free(masked);
    Failure ignored;
    release(resource);
    reacquire(resource,
              client_create(resource->cluster->client, &events, event, EVENT_SECONDS, &ignored));
    json_decref(event);
}
