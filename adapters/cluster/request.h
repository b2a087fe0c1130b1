/* Sends an API request with credentials and retries, and interprets the response. */
#ifndef ADAPTERS_REQUEST_H
#define ADAPTERS_REQUEST_H

#include "cluster/transport.h"
#include "cluster/types.h"
#include "cluster/warnings.h"

typedef struct Client {
    RestConfig rest_config;
    Endpoint endpoint;
    CredentialCache *credentials; /* NULL for a server without TLS, which gets no credentials. */
    Transport *transport;
    Warnings *warnings;
    Deadline deadline; /* For one request. */
    long page_size;
    bool hides_messages;
} Client;

typedef struct {
    HttpRequest http;     /* If its `seconds` is 0, the client's timeout applies. */
    const char *verb;     /* As RBAC names it. */
    const Target *target; /* NULL for discovery. */
    int max_attempts;     /* 0 for the usual number. */
} Request;

/* Send the request, and retry it after transient errors. The caller frees the body. */
HttpResponse request_send(Client *client, const Request *request, Failure *failure);
/* Classify a response. Unless it is REPLY_OK, the failure says what was asked and why it failed. */
Reply request_classify(const Client *client, const Request *request, const HttpResponse *response,
                       Failure *failure);
/* Send the request, classify the response, and parse its body as JSON. */
Reply request_object(Client *client, const Request *request, json_t **object, Failure *failure);

/* Prefix the failure's message with "cannot VERB TARGET: ", and return `reply`. */
Reply request_failed(const Request *request, Reply reply, Failure *failure);
/* The same for a successful status whose body makes no sense. */
Reply request_garbled(const Request *request, Failure *failure);

#endif
