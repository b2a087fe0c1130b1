/* A request to the API: credentials, retries, and what its answer means. */
#ifndef ADAPTERS_REQUEST_H
#define ADAPTERS_REQUEST_H

#include "cluster/client.h"
#include "cluster/transport.h"

struct Client {
    Profile profile;
    Endpoint endpoint;
    Keyring *keyring; /* NULL for a server without TLS, which gets no credentials. */
    Transport *transport;
    Deadline deadline; /* For one request. */
    long page_size;
};

typedef struct {
    HttpRequest http;     /* With no seconds, it gets the client's. */
    const char *verb;     /* As RBAC names it. */
    const Target *target; /* NULL for discovery. */
    int max_attempts;     /* 0 for the usual number. */
} Request;

/* Send it until it is answered for good, or retries run out. The caller frees the body. */
HttpResponse request_send(Client *client, const Request *request, Failure *failure);
/* What a response means. Unless it is REPLY_OK, the failure says what was asked and why it failed.
 */
Reply request_judge(const Client *client, const Request *request, const HttpResponse *response,
                    Failure *failure);
/* Both of those, for an answer in JSON. */
Reply request_object(Client *client, const Request *request, json_t **object, Failure *failure);

/* Put what was asked before the failure's message, and give `reply`. */
Reply request_failed(const Request *request, Reply reply, Failure *failure);

#endif
