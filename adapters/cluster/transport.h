/* Sends HTTP requests, one at a time in each thread, and keeps the connections for reuse. */
#ifndef ADAPTERS_TRANSPORT_H
#define ADAPTERS_TRANSPORT_H

#include "cluster/endpoint.h"
#include "cluster/warnings.h"

/* Takes the body of a successful answer, in pieces that may end anywhere. */
typedef struct {
    void (*begin)(void *context); /* Before each attempt. May be NULL. */
    bool (*take)(void *context, const char *bytes, size_t length, Failure *failure);
    void *context;
} BodySink;

typedef struct {
    const char *path; /* Encoded, with its query. */
    const char *accept;
    const char *patch;  /* Makes it a PATCH. */
    const char *object; /* Makes it a POST. With neither body, it is a GET. */
    bool is_write;      /* The server stores it, so it must never be sent twice unnoticed. */
    BodySink sink;      /* If there is no sink, the body is kept in the response. */
    double seconds;
    Warnings *warnings; /* Gets the answer's Warning headers. */
} HttpRequest;

typedef enum {
    EXCHANGE_ANSWERED, /* A complete response came, with any status. */
    EXCHANGE_UNREACHABLE,
    EXCHANGE_DROPPED,
    EXCHANGE_TIMED_OUT,
    EXCHANGE_STOPPED,
    EXCHANGE_FAILED, /* A retry would not help. */
} ExchangeEnd;

typedef struct {
    ExchangeEnd end;
    long status; /* 0 if none came. */
    double retry_after;
    Buffer body; /* The body, unless a sink took it. The caller frees it. */
} HttpResponse;

typedef struct Transport Transport;

/* The endpoint is borrowed. */
Transport *transport_new(const Endpoint *endpoint, const atomic_bool *stop, bool verbose);
void transport_free(Transport *transport);

/* The failure is filled in unless the exchange was answered. */
HttpResponse transport_send(Transport *transport, const HttpRequest *request,
                            const Credentials *credentials, Failure *failure);

static inline bool is_success_status(long status)
{
    return status / 100 == 2;
}

#endif
