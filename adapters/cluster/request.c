/* Retries requests with backoff, renews credentials after a 401, and reports what failed. */
#include "cluster/request.h"

#include "cluster/encoding.h"
#include "cluster/status_error.h"
#include "cluster/target.h"
#include "manifest/json_text.h"

enum { USUAL_ATTEMPTS = 6, UNREACHABLE_ATTEMPTS = 3 };
static const double first_backoff_seconds = 0.25;

/* A 401 is tried once more if there may be newer credentials. */
static HttpResponse send_authenticated(Client *client, const HttpRequest *http, Failure *failure)
{
    for (bool renewed = false;; renewed = true) {
        Credentials credentials = {0};
        if (client->credentials &&
            !credential_cache_get(client->credentials, &credentials, failure))
            return (HttpResponse){.end = EXCHANGE_FAILED};
        HttpResponse response = transport_send(client->transport, http, &credentials, failure);
        bool may_renew = response.status == 401 && client->credentials &&
                         credential_cache_reject(client->credentials, credentials.generation);
        credentials_free(&credentials);
        if (!may_renew || renewed)
            return response;
        buffer_free(&response.body);
    }
}

/* A 5xx proves nothing: the server or a gateway may have given up on a write that went through. */
static bool may_have_been_stored(const HttpRequest *request, const HttpResponse *response)
{
    if (!request->is_write || response->end == EXCHANGE_UNREACHABLE)
        return false;
    if (response->end == EXCHANGE_FAILED)
        return is_success_status(response->status);
    return response->end != EXCHANGE_ANSWERED || response->status >= 500;
}

static bool is_transient(const HttpResponse *response)
{
    if (response->end != EXCHANGE_ANSWERED)
        return response->end == EXCHANGE_UNREACHABLE || response->end == EXCHANGE_DROPPED;
    return response->status == 429 || (response->status >= 500 && response->status != 501);
}

static double seconds_before_retry(const HttpResponse *response, int attempts)
{
    /* The clock's microseconds are random enough to keep threads from retrying in step. */
    double jitter = (double)((uint64_t)(seconds_now() * 1e6) % 250) / 1000;
    double backoff = first_backoff_seconds * (1 << (attempts - 1)) * (1 + jitter);
    return response->retry_after > backoff ? response->retry_after : backoff;
}

HttpResponse request_send(Client *client, const Request *request, Failure *failure)
{
    HttpRequest http = request->http;
    if (http.seconds <= 0)
        http.seconds = client->deadline.seconds;
    http.warnings = client->warnings;
    int max_attempts = request->max_attempts ? request->max_attempts : USUAL_ATTEMPTS;
    double last_start = seconds_now() + client->deadline.seconds;
    /* A server that was reached once may be restarting, so it gets more attempts. */
    bool was_reached = false;

    for (int attempts = 1;; attempts++) {
        HttpResponse response = send_authenticated(client, &http, failure);
        was_reached |= response.end != EXCHANGE_UNREACHABLE;
        double pause = seconds_before_retry(&response, attempts);
        if (!is_transient(&response) || may_have_been_stored(&http, &response) ||
            attempts >= max_attempts || (!was_reached && attempts >= UNREACHABLE_ATTEMPTS) ||
            seconds_now() + pause > last_start)
            return response;
        buffer_free(&response.body);
        if (!pause_unless(client->deadline.stop, pause)) {
            failed(failure, "interrupted");
            return (HttpResponse){.end = EXCHANGE_STOPPED};
        }
    }
}

Reply request_failed(const Request *request, Reply reply, Failure *failure)
{
    char *subject =
        request->target ? target_describe(request->target) : xstrdup(request->http.path);
    failed(failure, "cannot %s %s: %s", request->verb, subject, failure->message);
    make_printable(failure->message);
    free(subject);
    return reply;
}

Reply request_garbled(const Request *request, Failure *failure)
{
    return request_failed(request, request->http.is_write ? REPLY_UNKNOWN : REPLY_FAILED, failure);
}

Reply request_classify(const Client *client, const Request *request, const HttpResponse *response,
                       Failure *failure)
{
    if (response->end != EXCHANGE_ANSWERED)
        return request_failed(request, REPLY_FAILED, failure);
    if (is_success_status(response->status))
        return REPLY_OK;
    const char *impersonated = text_at(client->rest_config.user, "as");
    StatusError error = {
        .code = response->status,
        .body = response->body.bytes,
        .length = response->body.length,
        .verb = request->verb,
        .user = *impersonated ? impersonated : client->rest_config.user_name,
        .has_oidc_token = dig(client->rest_config.user, "auth-provider"),
        .patch = request->http.patch,
        .hides_message = client->hides_messages,
    };
    return request_failed(request, status_error_explain(&error, failure), failure);
}

static json_t *parse_answer(const Buffer *body, Failure *failure)
{
    const char *cause = NULL;
    json_t *answer =
        json_text_parse(body->length ? body->bytes : "", body->length, LAST_KEY_WINS, &cause);
    if (!answer)
        failed(failure, "the answer cannot be read: %s", cause);
    return answer;
}

Reply request_object(Client *client, const Request *request, json_t **object, Failure *failure)
{
    HttpResponse response = request_send(client, request, failure);
    Reply reply = request_classify(client, request, &response, failure);
    *object = reply == REPLY_OK ? parse_answer(&response.body, failure) : NULL;
    buffer_free(&response.body);
    if (reply == REPLY_OK && !*object)
        return request_garbled(request, failure);
    return reply == REPLY_FAILED && may_have_been_stored(&request->http, &response) ? REPLY_UNKNOWN
                                                                                    : reply;
}
