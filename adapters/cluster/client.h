/* The client for one Kubernetes API server, which several threads may share. */
#ifndef ADAPTERS_CLIENT_H
#define ADAPTERS_CLIENT_H

#include "cluster/deadline.h"
#include "cluster/types.h"
#include "manifest/list_stream.h"
#include "support/words.h"

#include <stdatomic.h>

typedef struct Client Client;

/* Every member may be NULL or 0. */
typedef struct {
    /* If not given: $KUBECONFIG, ~/.kube/config, or the pod's service account. */
    const char *kubeconfig;
    const char *context;
    double request_timeout;  /* Seconds for one request; 60 by default. */
    bool verbose;            /* Log each request's method, URL, status and time to stderr. */
    const atomic_bool *stop; /* Once true, requests and waits end within 200 ms. */
    bool hides_messages;     /* Failures give the status code, and quote nothing from the server. */
    const char *as;          /* The user to impersonate, in place of any in the kubeconfig. */
    Words as_groups;
} ClientOptions;

/* The names of the kubeconfig's contexts, as a sorted JSON array. NULL on failure. */
json_t *client_contexts(const ClientOptions *options, Failure *failure);
/* Reads the configuration, and makes no request. NULL on failure. */
Client *client_open(const ClientOptions *options, Failure *failure);
void client_close(Client *client);
/* The context's name; "" in a pod. */
const char *client_context(const Client *client);
/* The context's or the pod's namespace, or "default". */
const char *client_namespace(const Client *client);

/*
 * The resources that the server has, subresources aside, as an array of {"apiVersion", "kind",
 * "plural", "singular", "shortNames", "namespaced"}; of one group, the preferred version first.
 * A group version that could not be discovered gives {"apiVersion", "unavailable": true}.
 */
Reply client_discover(Client *client, json_t **resources, Failure *failure);

/* The server's version, such as "v1.34.3", as a new JSON string; NULL if it does not say. */
json_t *client_server_version(Client *client);

Reply client_get(Client *client, const Target *target, json_t **object, Failure *failure);

/*
 * Send a JSON Patch as the field manager "specdrift". `patched` is the server's answer. A patch
 * that may have been stored is not retried, and gives REPLY_UNKNOWN.
 */
Reply client_patch(Client *client, const Target *target, const char *patch, bool dry_run,
                   json_t **patched, Failure *failure);
/* Create an object in a collection, with one attempt that takes at most `seconds`. */
Reply client_create(Client *client, const Target *collection, const json_t *object, double seconds,
                    Failure *failure);

typedef struct {
    /* Is called for each object, and again for the same one if its page is retried. */
    ObjectHandler handle;
    /* Is called when the list starts over, to discard the objects so far. May be NULL. */
    void (*restart)(void *context);
    void *context;
} ListHandler;

/* List in pages. `version`, if given, gets the list's resourceVersion, which the caller frees. */
Reply client_list(Client *client, const Target *target, const ListHandler *handler, char **version,
                  Failure *failure);

typedef struct {
    ObjectHandler changed;
    ObjectHandler deleted;
    void *context;
} WatchHandler;

/*
 * Watch from the resourceVersion `*version`, which is updated with each event. REPLY_OK means that
 * the stream ended or went silent, so watch again. REPLY_STALE means that the caller must list
 * again first. There are no retries here, so the caller must back off.
 */
Reply client_watch(Client *client, const Target *target, const WatchHandler *handler,
                   char **version, Failure *failure);

#endif
