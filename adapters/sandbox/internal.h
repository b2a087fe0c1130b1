/* Declares what the files of this folder share. */
#ifndef ADAPTERS_SANDBOX_INTERNAL_H
#define ADAPTERS_SANDBOX_INTERNAL_H

#include "base/json.h"
#include "sandbox/api.h"
#include "sandbox/journal.h"
#include "sandbox/pod_setup.h"
#include "sandbox/process.h"
#include "sandbox/relay.h"
#include "sandbox/sandbox.h"
#include "support/support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

#define CRDS_PATH "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

/* ---- cleanup.c ---- */

typedef struct {
    char *path;
    pid_t remover; /* Waits for `lifeline` to close, which even SIGKILL brings about. */
    int lifeline;
} PrivateFolder;

bool private_folder_make(PrivateFolder *folder, Failure *failure);
/* Accepts one that is all zeros. */
void private_folder_remove(PrivateFolder *folder);
/* Writes a file that only this user can read, and gives its path. NULL on failure. */
char *private_folder_write(const PrivateFolder *folder, const char *name, const char *text,
                           Failure *failure);

/* From now on, a signal that asks the program to end only sets the stop flag. */
void defer_signals(void);
/* Puts the earlier handlers back, and raises the signal that came meanwhile, if any. */
void deliver_signals(void);

/* ---- network.c ---- */

/* The port on the child's own 127.0.0.1 that leads to the parent. */
enum { PRIVATE_PORT = 6443 };

/*
 * Starts the process in new user and network namespaces with only loopback, and gives the socket
 * that listens on PRIVATE_PORT there. -1 on failure.
 */
int start_in_private_network(Process *process, Launch launch, bool allows_unix_sockets,
                             Failure *failure);
/* A connection to a port on the loopback of a process that was started so. -1 on failure. */
int connect_in_private_network(const Process *process, int port);

/* ---- isolation.c ---- */

typedef struct {
    const SandboxOptions *options;
    const PrivateFolder *folder;
    char *program;             /* Bubblewrap, or without isolation the operator itself. */
    json_t *private_paths;     /* As from find_private_paths(). */
    Certificates certificates; /* Only for a pod. */
} Isolation;

typedef struct {
    Process process;
    int listener;     /* Where its kubeconfig sends it. */
    char *url_prefix; /* What the path of each of its requests starts with. */
    Relay *relay;     /* Only for a pod: it ends TLS, and passes all on to the listener. */
} IsolatedOperator;

/* Checks that the command exists, and that this machine allows the isolation. */
bool isolation_prepare(Isolation *isolation, const SandboxOptions *options,
                       const PrivateFolder *folder, Failure *failure);
void isolation_free(Isolation *isolation);
/*
 * The caller owns all parts of the result. `is_real` says that the namespace is one of the user's
 * cluster, and not made up.
 */
bool isolation_start(const Isolation *isolation, const char *namespace, bool is_real,
                     IsolatedOperator *started, Failure *failure);

/* ---- servers.c ---- */

/* Start from {0}. */
typedef struct {
    char *etcd_program;
    char *apiserver_program;
    Process etcd;
    Process apiserver;
    Api *api;
    Api *operators_api; /* With a pod, what the proxy passes on goes through this. Else NULL. */
} Servers;

/* Looks in KUBEBUILDER_ASSETS, then where specdrift-setup puts them, then in PATH. */
bool servers_find(Servers *servers, Failure *failure);
/* Returns once they are ready. Stop them after a failure too. */
bool servers_start(Servers *servers, const PrivateFolder *folder, const OperatorPod *pod,
                   Failure *failure);
/* False, with the end of its log, if one has died. */
bool servers_check(const Servers *servers, Failure *failure);
void servers_stop(Servers *servers);

/* A socket that listens on a free port of 127.0.0.1. -1 on failure. */
int listen_on_free_port(int *port, Failure *failure);
/* 32 random hexadecimal digits. */
char *random_token(void);

/* ---- response_cache.c ---- */

typedef struct ResponseCache ResponseCache;

ResponseCache *response_cache_new(void);
void response_cache_free(ResponseCache *cache);
/* `version` stands for the state of all that the answer depends on. The status is 0 if none is
 * known. */
ApiResponse response_cache_find(ResponseCache *cache, const ApiRequest *request, long long version);
void response_cache_keep(ResponseCache *cache, const ApiRequest *request, long long version,
                         const ApiResponse *response);

/* ---- writes.c ---- */

/* An answer that the server never gave. */
ApiResponse own_answer(long status, const char *json);
/* Unless it is a dry run, the request must accept only JSON. */
ApiResponse relay_write(Api *api, Journal *journal, ResponseCache *cache, const ApiRequest *request,
                        const Route *route);
/* A write of the sandbox's own, with the arguments and the result of api_call(). */
json_t *send_write(Api *api, Journal *journal, Writer writer, const char *method, const char *path,
                   const json_t *body, Failure *failure);

/* ---- proxy.c ---- */

typedef struct ApiProxy ApiProxy;

/* It takes over `listener`, and serves only paths that start with `url_prefix`. */
ApiProxy *api_proxy_start(int listener, const char *url_prefix, const Trial *trial, Api *api,
                          Failure *failure);
/* Accepts NULL. */
void api_proxy_stop(ApiProxy *proxy);

/* ---- stand_ins.c ---- */

/*
 * Makes workloads ready, claims bound and Jobs complete, and finishes deletions. Tells whether it
 * changed an object of a kind that the operator watches.
 */
bool run_stand_ins(const Trial *trial);
/* Takes a Deployment's revision and a claim's volume out, so that nothing ever compares them. */
void remove_what_stand_ins_added(json_t *object);
/* Makes the operator reconcile, by an event that means nothing. `serial` must differ each time. */
void wake_operator(Api *api, Journal *journal, size_t serial);

/* ---- sandbox.c, trial.c and progress.c ---- */

struct Sandbox {
    SandboxOptions options;
    PrivateFolder folder;
    Isolation isolation;
    Servers servers;
    Webhooks *webhooks;
    bool makes_up_storage;

    pthread_mutex_t lock; /* Over the rest. */
    pthread_cond_t trial_closed;
    json_t *namespaces;   /* For each that was made, whether a trial has it now. */
    json_t *vain_signs;   /* Its keys are signs of more work after which none came. */
    json_t *contested;    /* For each Deployment that gets no revision, whether it is watched. */
    double longest_pause; /* How long the operator has idled after a wake-up, then gone on. */
};

struct Trial {
    Sandbox *sandbox;
    Api *api;
    char *namespace;
    bool is_named_by_caller;
    char *field_selector; /* If not NULL, this narrows its lists, and not its namespace. */
    Journal *journal;
    Process process;
    ApiProxy *proxy;
    Relay *relay;
    double startup_cost;
    size_t wake_ups;
};

/* The entry is one from journal_objects(). */
bool delete_entry(const Trial *trial, const json_t *entry);

/*
 * Gives a map whose keys say why the operator may have more to do. A value is true if a resource's
 * status says so, and false if we only suspect it.
 */
json_t *signs_of_more_work(Journal *journal);

#endif
