/* Requests to one Kubernetes API server. Threads may share a client. */
#ifndef ADAPTERS_CLIENT_H
#define ADAPTERS_CLIENT_H

#include "manifest/list_stream.h"

#include <stdatomic.h>

typedef struct Client Client;

/* Every member may be NULL or 0. */
typedef struct {
    const char *kubeconfig; /* Else $KUBECONFIG, ~/.kube/config, or the pod's service account. */
    const char *context;
    double request_timeout;  /* Seconds for one request; 60 by default. */
    bool verbose;            /* Log each request's method, URL, status and time to stderr. */
    const atomic_bool *stop; /* Once true, requests and waits end within 200 ms. */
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

/* A collection, or with a name one object. Optional members are NULL or "". */
typedef struct {
    const char *api_version;
    const char *kind;
    const char *plural;
    const char *namespace;
    const char *name; /* A list or a watch selects it by field. */
    const char *label_selector;
    bool metadata_only;
} Target;

typedef enum {
    REPLY_OK,
    REPLY_NOT_FOUND,
    REPLY_FORBIDDEN, /* The message names the right that is needed. */
    REPLY_STALE,     /* A guard of a patch failed, or the version to watch from has expired. */
    REPLY_REFUSED,   /* The server understood and said no. The message never quotes the object. */
    REPLY_FAILED,    /* Unreachable, unauthorised or broken, after any retries. */
} Reply;

/*
 * The resources that the server has, subresources aside, as an array of {"apiVersion", "kind",
 * "plural", "singular", "shortNames", "namespaced"}; of one group, the preferred version first.
 * A group version that could not be discovered gives {"apiVersion", "unavailable": true}.
 */
Reply client_discover(Client *client, json_t **resources, Failure *failure);

Reply client_get(Client *client, const Target *target, json_t **object, Failure *failure);

/* Send a JSON Patch as the field manager "specdrift". `patched` is the server's answer. */
Reply client_patch(Client *client, const Target *target, const char *patch, bool dry_run,
                   json_t **patched, Failure *failure);

typedef struct {
    /* May see an object again, when a page is retried. */
    ObjectHandler handle;
    /* The list starts over: forget its objects so far. May be NULL. */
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
 * Watch from `*version`, and keep it current. REPLY_OK: the stream ended or went silent, so watch
 * again. REPLY_STALE: list again first. It makes one attempt, so the caller backs off.
 */
Reply client_watch(Client *client, const Target *target, const WatchHandler *handler,
                   char **version, Failure *failure);

/* Sleep, unless `stop` comes true: then return false. `stop` may be NULL. */
bool pause_unless(const atomic_bool *stop, double seconds);

#endif
