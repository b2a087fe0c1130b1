/* The inside of a sandbox and of a trial, for the files of this folder. */
#ifndef ADAPTERS_SANDBOX_TRIAL_H
#define ADAPTERS_SANDBOX_TRIAL_H

#include "sandbox/isolation.h"
#include "sandbox/proxy.h"
#include "sandbox/servers.h"

#include <pthread.h>

struct Sandbox {
    SandboxOptions options;
    PrivateFolder folder;
    Isolation isolation;
    Servers servers;

    pthread_mutex_t lock; /* Over the rest. */
    pthread_cond_t trial_closed;
    json_t *namespaces;   /* For each that was made, whether a trial has it now. */
    double longest_pause; /* How long the operator has idled after a wake-up, then gone on. */
};

struct Trial {
    Sandbox *sandbox;
    Api *api;
    char *namespace;
    bool is_named_by_caller;
    Journal *journal;
    Process process;
    ApiProxy *proxy;
    double startup_cost;
    size_t wake_ups;
};

#endif
