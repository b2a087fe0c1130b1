/* Sends writes to the API server, and enters in the journal what came of them. */
#include "sandbox/internal.h"
#include "sandbox/logs.h"

#include <curl/curl.h>

typedef struct {
    Api *api;
    Journal *journal;
    const Route *route;
    Writer writer;
    double sent;
} Write;

/* The write that removes a deleted object's last finalizer gets the object as its answer. */
static bool is_gone(const json_t *object)
{
    return dig(object, "metadata.deletionTimestamp") &&
           !json_array_size(dig(object, "metadata.finalizers"));
}

static void enter_object(const Write *write, json_t *object)
{
    if (is_gone(object))
        journal_remove(write->journal, write->route, text_at(object, "metadata.name"),
                       write->writer);
    else if (dig(object, "metadata.resourceVersion"))
        journal_store(write->journal, write->route, object, write->writer, write->sent);
}

/* For writes whose answer does not tell what became of the object. */
static void look_again(const Write *write, const char *name)
{
    char *path = route_path(write->route, name);
    json_t *object = api_call(write->api, "GET", path, NULL, &(Failure){0});
    if (object)
        enter_object(write, object);
    else
        journal_remove(write->journal, write->route, name, write->writer);
    json_decref(object);
    free(path);
}

static void enter_answer(const Write *write, const char *method, json_t *answer)
{
    const Route *route = write->route;
    bool is_deletion = same_text(method, "DELETE");
    bool is_whole = !*route->subresource || same_text(route->subresource, "status");
    if (!is_deletion && is_whole && !same_text(text_at(answer, "kind"), "PartialObjectMetadata")) {
        enter_object(write, answer);
    } else if (*route->name &&
               (is_whole ||
                is_one_of(route->subresource, (const char *[]){"scale", "eviction", NULL}))) {
        char *name = must(curl_easy_unescape(NULL, route->name, 0, NULL));
        if (is_deletion && same_text(text_at(answer, "kind"), "Status"))
            journal_remove(write->journal, route, name, write->writer);
        else
            look_again(write, name);
        curl_free(name);
    } else {
        const json_t *item;
        EACH_ITEM (item, dig(answer, "items"))
            look_again(write, text_at(item, "metadata.name"));
    }
}

/* A conflict, or an object that is already there or already gone, is part of normal work. */
static bool is_refusal(long status)
{
    return status == 400 || status == 403 || status == 413 || status == 422;
}

/* These ask a pod to do something, or ask whether an object is still as it was, and write nothing.
 */
static bool is_mere_request(const ApiRequest *request, const Route *route, const json_t *answer)
{
    static const char *const subresources[] = {"exec", "attach", "portforward", "proxy", NULL};
    return is_one_of(route->subresource, subresources) ||
           (request->content_type && starts_with(request->content_type, "application/json-patch") &&
            same_text(text_at(answer, "reason"), "Invalid") && !dig(answer, "details.name"));
}

/* The body may be protobuf, so a dry run tells what a POST would create. */
static char *name_of_new(const Write *write, ApiRequest request)
{
    char *path = xprintf("%s%cdryRun=All", request.path, strchr(request.path, '?') ? '&' : '?');
    request.path = path;
    request.user_agent = OWN_USER_AGENT;
    ApiResponse response = api_send(write->api, &request);
    json_t *answer = api_response_json(&response);
    char *name = xstrdup(text_at(answer, "metadata.name"));
    json_decref(answer);
    buffer_free(&response.body);
    free(path);
    return name;
}

/* Of the object that is written. `answer` is NULL unless the write has been taken. */
static char *name_of_written(const Write *write, const ApiRequest *request, const json_t *answer)
{
    if (*write->route->name)
        return xstrdup(write->route->name);
    return !answer && same_text(request->method, "POST")
               ? name_of_new(write, *request)
               : xstrdup(text_at(answer, "metadata.name"));
}

static const char *verb_of(const ApiRequest *request, const Route *route)
{
    if (same_text(request->method, "DELETE"))
        return *route->name ? "delete" : "deletecollection";
    return same_text(request->method, "POST")  ? "create"
           : same_text(request->method, "PUT") ? "update"
                                               : "patch";
}

/* Admission plugins answer with 403 too, in other words. */
static bool is_denied_by_roles(const json_t *answer)
{
    return same_text(text_at(answer, "reason"), "Forbidden") &&
           strstr(text_at(answer, "message"), "User \"" OPERATOR_USER "\" cannot ");
}

static void enter_response(const Write *write, const ApiRequest *request, long status,
                           json_t *answer)
{
    if (is_denied_by_roles(answer)) {
        char *name = name_of_written(write, request, NULL);
        json_object_set_new(dig(answer, "details"), "name", json_of_text(name));
        journal_note_denial(write->journal, write->route, verb_of(request, write->route), name);
        free(name);
    }
    if (status / 100 == 2)
        enter_answer(write, request->method, answer);
    else if (status == 409 && *write->route->name)
        journal_note_conflict(write->journal, write->route);
    else if (status == 404 && !*write->route->kind && !same_text(request->method, "DELETE"))
        journal_note_missing_kind(write->journal, write->route, true);
    else if (is_refusal(status) && !same_text(write->route->subresource, "status") &&
             !is_mere_request(request, write->route, answer))
        journal_refuse(write->journal, write->route, answer);
    if (same_text(write->route->plural, "customresourcedefinitions"))
        api_stop_caching(write->api);
}

/* ---- The write log ---- */

ApiResponse own_answer(long status, const char *json)
{
    ApiResponse answer = {status, "application/json"};
    buffer_add_text(&answer.body, json);
    return answer;
}

/* `version` is that of the object before the write. */
static char *describe(const Write *write, const ApiRequest *request, long long version,
                      const json_t *answer)
{
    const Route *route = write->route;
    char *name = name_of_written(write, request, answer);
    const char *action = same_text(request->method, "DELETE")      ? "deletion"
                         : same_text(route->subresource, "status") ? "update of the status"
                         : version > 0                             ? "update"
                                                                   : "creation";
    char *text = xprintf("%s of %s %s", action, route->kind, name);
    free(name);
    return text;
}

static bool must_fail(const Write *write, const ApiRequest *request, long long version)
{
    WriteLog *log = journal_write_log(write->journal);
    if (write_log_awaits_restart(log))
        return true;
    if (write->route->is_dry_run || !write_log_has_writes_to_fail(log))
        return false;
    char *text = describe(write, request, version, NULL);
    bool is_due = write_log_must_fail(log, text);
    free(text);
    return is_due;
}

static void enter_and_log(const Write *write, const ApiRequest *request, long long version,
                          const ApiResponse *response)
{
    json_t *answer = api_response_json(response);
    enter_response(write, request, response->status, answer);
    if (response->status / 100 == 2 && *write->route->namespace &&
        journal_version(write->journal, write->route) != version) {
        char *text = describe(write, request, version, answer);
        write_log_add(journal_write_log(write->journal), text);
        free(text);
    }
    json_decref(answer);
}

/* ---- Sending ---- */

ApiResponse relay_write(Api *api, Journal *journal, ResponseCache *cache, const ApiRequest *request,
                        const Route *route)
{
    Write write = {api, journal, route, WRITER_OPERATOR, seconds_now()};
    long long version = journal_version(journal, route);
    if (must_fail(&write, request, version))
        return own_answer(
            500, "{\"apiVersion\":\"v1\",\"kind\":\"Status\",\"status\":\"Failure\",\"code\":500,"
                 "\"reason\":\"InternalError\",\"message\":\"specdrift made this write fail\"}");
    ApiResponse response = response_cache_find(cache, request, version);
    bool is_cached = response.status != 0;
    if (!is_cached)
        response = api_send(api, request);
    if (!route->is_dry_run)
        enter_and_log(&write, request, version, &response);
    /* An answer is kept only if the write changed nothing, in a namespace that is ours alone. */
    bool is_repeatable = route->is_dry_run || (response.status == 200 && version > 0);
    if (!is_cached && is_repeatable && *route->namespace && response.status < 429 &&
        response.status && journal_version(journal, route) == version)
        response_cache_keep(cache, request, version, &response);
    return response;
}

/* The server quotes the value that it refuses. */
static void hide_secrets_of(const json_t *body, Failure *failure)
{
    json_t *holders = json_pack("[O*]", body);
    char *message = text_hiding_secrets(failure->message, holders);
    failed(failure, "%s", message);
    free(message);
    json_decref(holders);
}

json_t *send_write(Api *api, Journal *journal, Writer writer, const char *method, const char *path,
                   const json_t *body, Failure *failure)
{
    Route route = route_parse(path);
    Write write = {api, journal, &route, writer, seconds_now()};
    json_t *answer = api_call(api, method, path, body, failure);
    if (answer)
        enter_answer(&write, method, answer);
    else if (writer == WRITER_CALLER)
        hide_secrets_of(body, failure);
    return answer;
}
