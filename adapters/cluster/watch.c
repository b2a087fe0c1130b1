/* Runs one watch request, hands its events to the handler, and tracks the resourceVersion. */
#include "cluster/client.h"
#include "cluster/metadata_only.h"
#include "cluster/request.h"
#include "cluster/status_error.h"
#include "cluster/target.h"
#include "cluster/watch_framing.h"
#include "manifest/outline.h"

/* How long past its own timeout a server may stay silent before it counts as frozen. */
enum { GRACE_SECONDS = 2 };

typedef struct {
    Client *client;
    const Target *target;
    const WatchHandler *handler;
    char **version;
    WatchFraming framing;
    Reply error; /* What an ERROR event said. */
} Watching;

static bool deliver_event(const Watching *watching, const WatchEvent *event, Failure *failure)
{
    const WatchHandler *handler = watching->handler;
    ObjectHandler handle = event->type == EVENT_DELETED ? handler->deleted : handler->changed;
    JsonScanner scanner = {0};
    json_scanner_read(&scanner, event->object, event->length); /* It is known to be valid JSON. */
    ScannedObject scanned = scanned_object_read(&scanner);
    bool ok = deliver_object(watching->target, &scanned.object, handle, handler->context, failure);
    scanned_object_free(&scanned);
    json_scanner_free(&scanner);
    return ok;
}

static bool on_event(const WatchEvent *event, void *context, Failure *failure)
{
    Watching *watching = context;
    if (event->type == EVENT_ERROR) {
        StatusError error = {.body = event->object,
                             .length = event->length,
                             .verb = "watch",
                             .user = watching->client->rest_config.user_name,
                             .hides_message = watching->client->hides_messages};
        watching->error = status_error_explain(&error, failure);
        return false;
    }
    /* A bookmark's object holds nothing but a resourceVersion. */
    if (event->type != EVENT_BOOKMARK && !deliver_event(watching, event, failure))
        return false;
    if (*event->version) {
        free(*watching->version);
        *watching->version = xstrdup(event->version);
    }
    return true;
}

static bool take_events(void *framing, const char *bytes, size_t length, Failure *failure)
{
    return watch_framing_feed(framing, bytes, length, failure);
}

/* A stream that breaks off loses no event, as the next resumes from the last resourceVersion. */
static bool may_resume(const HttpResponse *response)
{
    return response->end == EXCHANGE_STOPPED ||
           (is_success_status(response->status) && response->end != EXCHANGE_FAILED);
}

static Reply follow_stream(Watching *watching, Request request, Buffer *url, Failure *failure)
{
    Client *client = watching->client;
    long seconds = client->deadline.seconds < 1 ? 1 : (long)client->deadline.seconds;
    url_add_parameter(url, "watch", "true");
    url_add_parameter(url, "allowWatchBookmarks", "true");
    url_add_parameter(url, "resourceVersion", *watching->version);
    url_add_number(url, "timeoutSeconds", seconds);
    request.http = (HttpRequest){
        .path = url->bytes,
        .accept = accept_for_object(watching->target),
        .sink = {.take = take_events, .context = &watching->framing},
        .seconds = (double)(seconds + GRACE_SECONDS),
    };

    HttpResponse response = request_send(client, &request, failure);
    Reply reply = REPLY_OK;
    if (watching->error != REPLY_OK)
        reply = request_failed(&request, watching->error, failure);
    else if (!may_resume(&response))
        reply = request_classify(client, &request, &response, failure);
    buffer_free(&response.body);
    return reply;
}

Reply client_watch(Client *client, const Target *target, const WatchHandler *handler,
                   char **version, Failure *failure)
{
    Watching watching = {
        .client = client, .target = target, .handler = handler, .version = version};
    watching.framing = (WatchFraming){.handle = on_event, .context = &watching};
    Request request = {.verb = "watch", .target = target, .max_attempts = 1};
    Buffer url = {0};
    Reply reply = url_add_collection(&url, target, failure)
                      ? follow_stream(&watching, request, &url, failure)
                      : request_failed(&request, REPLY_FAILED, failure);
    watch_framing_free(&watching.framing);
    buffer_free(&url);
    return reply;
}
