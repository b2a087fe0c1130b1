/* Lists a collection page by page, and streams each page's objects to the handler. */
#include "cluster/client.h"
#include "cluster/metadata_only.h"
#include "cluster/request.h"
#include "cluster/target.h"

enum { MAX_PAGE_MIB = 512, MAX_PAGES = 10000, MAX_OBJECTS = 1000000, MAX_RESTARTS = 3 };

typedef struct {
    Client *client;
    const ListHandler *handler;
    Request request;

    char *token; /* The continue token; "" before the first page and after the last. */
    char *version;
    size_t earlier_objects;

    ListStream *page;
    size_t page_bytes;
    size_t page_objects;
} Listing;

static bool on_listed_object(const RawObject *object, void *context, Failure *failure)
{
    Listing *listing = context;
    if (listing->earlier_objects + ++listing->page_objects > MAX_OBJECTS)
        return failed(failure, "the list is over the limit of %d objects", MAX_OBJECTS);
    return deliver_object(listing->request.target, object, listing->handler->handle,
                          listing->handler->context, failure);
}

static void begin_page(void *context)
{
    Listing *listing = context;
    const Target *target = listing->request.target;
    list_stream_free(listing->page);
    listing->page =
        list_stream_new("", target->api_version, target->kind, on_listed_object, listing);
    listing->page_bytes = 0;
    listing->page_objects = 0;
}

static bool take_page_bytes(void *context, const char *bytes, size_t length, Failure *failure)
{
    Listing *listing = context;
    listing->page_bytes += length;
    if (listing->page_bytes > (size_t)MAX_PAGE_MIB << 20)
        return failed(failure, "a page is over the limit of %d MiB", MAX_PAGE_MIB);
    return list_stream_feed(listing->page, bytes, length, failure);
}

static void replace_text(char **text, const char *replacement)
{
    free(*text);
    *text = xstrdup(replacement);
}

static bool finish_page(Listing *listing, Failure *failure)
{
    if (!list_stream_finish(listing->page, failure))
        return false;
    /* A 200 from something else, such as a login page, must not count as an empty list. */
    const json_t *metadata = list_stream_metadata(listing->page);
    if (!metadata)
        return failed(failure, "the answer is not a list");
    const char *token = text_at(metadata, "continue");
    if (*token && same_text(token, listing->token))
        return failed(failure, "the server gave the same page token twice");
    replace_text(&listing->token, token);
    replace_text(&listing->version, text_at(metadata, "resourceVersion"));
    listing->earlier_objects += listing->page_objects;
    return true;
}

static Reply read_page(Listing *listing, const char *first_url, Failure *failure)
{
    Buffer url = {0};
    buffer_add_text(&url, first_url);
    url_add_parameter(&url, "continue", listing->token);
    Request request = listing->request;
    request.http.path = url.bytes;
    HttpResponse response = request_send(listing->client, &request, failure);
    Reply reply = request_classify(listing->client, &request, &response, failure);
    if (reply == REPLY_OK && !finish_page(listing, failure))
        reply = request_failed(&request, REPLY_FAILED, failure);
    buffer_free(&response.body);
    buffer_free(&url);
    return reply;
}

static Reply read_all_pages(Listing *listing, const char *first_url, Failure *failure)
{
    replace_text(&listing->token, "");
    listing->earlier_objects = 0;
    /* An empty page may have more after it, so only an empty token ends the list. */
    for (int pages = 0; pages < MAX_PAGES; pages++) {
        Reply reply = read_page(listing, first_url, failure);
        if (reply != REPLY_OK || !*listing->token)
            return reply;
    }
    failed(failure, "the list is over the limit of %d pages", MAX_PAGES);
    return request_failed(&listing->request, REPLY_FAILED, failure);
}

/*
 * When a continue token expires, the list starts over. The server offers a new token to go on with,
 * but the result would mix two snapshots.
 */
static Reply read_one_snapshot(Listing *listing, const char *first_url, Failure *failure)
{
    Reply reply = read_all_pages(listing, first_url, failure);
    for (int restarts = 0; reply == REPLY_STALE && restarts < MAX_RESTARTS; restarts++) {
        if (listing->handler->restart)
            listing->handler->restart(listing->handler->context);
        reply = read_all_pages(listing, first_url, failure);
    }
    return reply == REPLY_STALE ? REPLY_FAILED : reply;
}

Reply client_list(Client *client, const Target *target, const ListHandler *handler, char **version,
                  Failure *failure)
{
    Listing listing = {.client = client, .handler = handler};
    listing.request = (Request){
        .http = {.accept = accept_for_list(target),
                 .sink = {begin_page, take_page_bytes, &listing}},
        .verb = "list",
        .target = target,
    };
    Buffer url = {0};
    Reply reply;
    if (url_add_collection(&url, target, failure)) {
        url_add_number(&url, "limit", client->page_size);
        reply = read_one_snapshot(&listing, url.bytes, failure);
    } else {
        reply = request_failed(&listing.request, REPLY_FAILED, failure);
    }
    if (version)
        *version = reply == REPLY_OK ? xstrdup(listing.version) : NULL;
    list_stream_free(listing.page);
    free(listing.token);
    free(listing.version);
    buffer_free(&url);
    return reply;
}
