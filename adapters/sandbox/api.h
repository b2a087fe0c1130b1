/*
 * Requests to the sandbox's own API server, passed on byte for byte. Threads may share one Api.
 * The client of adapters/cluster cannot serve here: the proxy must relay any method, content type
 * and stream as it is, and must never retry.
 */
#ifndef ADAPTERS_SANDBOX_API_H
#define ADAPTERS_SANDBOX_API_H

#include "support/support.h"

/* A request with this User-Agent is the sandbox's own, and has all rights. */
#define OWN_USER_AGENT "specdrift"

typedef struct Api Api;

typedef struct {
    const char *method;
    const char *path;   /* It starts with "/", and may have a query. */
    const char *accept; /* These may be NULL. */
    const char *content_type;
    const char *user_agent;
    const char *body;
    size_t length;
} ApiRequest;

typedef struct {
    long status; /* 0 if there was no answer. */
    char content_type[160];
    Buffer body;
} ApiResponse;

Api *api_open(int port, const char *certificate_file, const char *token);
/*
 * The same for an installed operator. What is passed on for it has its own token, and so its own
 * rights. api_call() still has all.
 */
Api *api_open_for_operator(int port, const char *certificate_file, const char *token,
                           const char *operators_token);
void api_close(Api *api);

ApiResponse api_send(Api *api, const ApiRequest *request);
/* The same for a request whose answer does not change. Only a 200 is remembered. */
ApiResponse api_send_cached(Api *api, const ApiRequest *request);
/* Something was done that changes those answers. */
void api_stop_caching(Api *api);

/* Sends JSON, as a merge patch if the method is PATCH. On failure it gives NULL. */
json_t *api_call(Api *api, const char *method, const char *path, const json_t *body,
                 Failure *failure);
json_t *api_response_json(const ApiResponse *response);

/* The entry in discovery whose `key`, "kind" or "name", has that value. NULL if there is none. */
json_t *api_find_resource(Api *api, const char *api_version, const char *key, const char *value);
/* "/api/v1" or "/apis/GROUP/VERSION". */
char *api_prefix(const char *api_version);

/* An answer that is read as it comes. Waiting ends when the file `cancel` becomes readable. */
typedef struct ApiStream ApiStream;

/* Waits for the headers, and gives their status and content type in `head`. */
ApiStream *api_stream_open(Api *api, const ApiRequest *request, int cancel, ApiResponse *head);
/* Waits for some bytes. 0 at the end. */
size_t api_stream_read(ApiStream *stream, char *bytes, size_t limit);
void api_stream_close(ApiStream *stream);

#endif
