/*
 * Runs an operator where it can do no harm: against a private kube-apiserver and etcd, in a network
 * with only loopback, with stand-ins for the kubelet.
 *
 * A sandbox holds the servers. A trial is one namespace in it, with an operator process that sees
 * only that namespace. Threads may share a sandbox, and each runs trials of its own.
 */
#ifndef ADAPTERS_SANDBOX_H
#define ADAPTERS_SANDBOX_H

#include "sandbox/pod.h"
#include "support/support.h"

#include <stdatomic.h>

typedef struct Sandbox Sandbox;
typedef struct Trial Trial;

/* All of it must outlive the sandbox. */
typedef struct {
    const json_t *crds;             /* An array. Objects of other kinds in it are passed over. */
    const char *const *command;     /* The operator's program and its arguments, then NULL. */
    const char *const *environment; /* NAME=VALUE, then NULL. May be NULL. */
    const char *root;               /* An unpacked image to run in. NULL: the caller's files. */
    bool no_isolation;
    /* So many of the first variables are not the user's words, and so open none of the user's
     * files. */
    size_t copied_variables;
    const char
        *kubeconfig; /* That of --kubeconfig, which the operator must not read. May be NULL. */
    const OperatorPod *pod; /* NULL unless it is an installed operator. */
} SandboxOptions;

/* A new array of the CRDs. Of several with one name the last counts, as with kubectl apply. */
json_t *crds_among(const json_t *objects);

/*
 * Starts the servers and installs the CRDs. NULL on failure. Only one may be open at a time, and
 * the thread that opened it must also close it.
 *
 * While it is open, SIGINT, SIGTERM and SIGHUP only set the stop flag, which makes every call here
 * fail soon. Closing the sandbox then raises the signal again, once nothing is left behind.
 */
Sandbox *sandbox_open(const SandboxOptions *options, Failure *failure);
/* Close its trials first. Accepts NULL. */
void sandbox_close(Sandbox *sandbox);
const atomic_bool *sandbox_stop_flag(void);
/* Whether the sandbox's server has the object's kind, built in or from a CRD. */
bool sandbox_has_kind(const Sandbox *sandbox, const json_t *object);
/* How many trials are worth running at once. Without isolation it is 1, as ports would clash. */
size_t sandbox_capacity(const Sandbox *sandbox);
/*
 * For a sandbox that copies no cluster: it gets a default StorageClass, and any other that a claim
 * names. All let a claim grow. Call it before an operator starts.
 */
void sandbox_make_up_storage(Sandbox *sandbox);
/*
 * A new array of {"kind", "name"}. Each time that such a Deployment is given its revision, the
 * operator takes it away, and so in a real cluster it would never come to rest.
 */
json_t *sandbox_contested_deployments(Sandbox *sandbox);

/*
 * Makes an empty namespace, with no operator yet. With a NULL name it makes one up, always of the
 * same length. If another trial has that name, it waits for that trial to be closed.
 */
Trial *trial_open(Sandbox *sandbox, const char *namespace, Failure *failure);
/* Accepts NULL. */
void trial_close(Trial *trial);
const char *trial_namespace(const Trial *trial);

/* Starts the operator, in place of any that runs. It dies with the calling thread. */
bool trial_start_operator(Trial *trial, Failure *failure);
/* Once it returns, every write of the operator has been entered in the trial's objects. */
void trial_stop_operator(Trial *trial);
/* The CPU seconds that the operator used before it first looked at a custom resource. */
double trial_startup_cost(Trial *trial);
/* Whether the operator has made any request for a resource, such as "pods." or "jobs.batch". */
bool trial_was_asked_for(Trial *trial, const char *resource);
/*
 * Deletes every object but keeps the operator, so that one that is slow to start can serve another
 * trial. False if it did not come to rest: then close the trial.
 */
bool trial_reset(Trial *trial);

/* Whether the sandbox knows the object's kind as one that has no namespace. */
bool trial_is_cluster_scoped(const Trial *trial, const json_t *object);
/*
 * Creates the object in the trial's namespace, without the uid, resourceVersion and managedFields
 * of any earlier life. These three give the object as stored, or NULL with the server's reason.
 */
json_t *trial_create(Trial *trial, const json_t *object, Failure *failure);
/* Sends a JSON merge patch to the object of that apiVersion, kind and name. */
json_t *trial_patch(Trial *trial, const json_t *object, const json_t *patch, Failure *failure);
json_t *trial_patch_status(Trial *trial, const json_t *object, const json_t *patch,
                           Failure *failure);
/*
 * The merge patch that turns the map `from` into `to`. What the operator has added in `stored`,
 * which may be NULL, is left alone, even inside a map that `to` lacks.
 */
json_t *merge_patch_between(const json_t *from, const json_t *to, const json_t *stored);

/* The one answer to whether the operator has finished. With the first two it is at rest. */
typedef enum {
    TRIAL_FINISHED, /* It was woken, changed nothing, and does not say that it has more to do. */
    TRIAL_WAITING,  /* It changes nothing, but a resource's status says that it has not finished. */
    TRIAL_CRASHED,  /* Its process ended, or it logged a panic that it had caught. */
    TRIAL_LOOPING,  /* It changes some object again and again. */
    TRIAL_TIMED_OUT, /* It never looked at a custom resource, or it never came to rest. */
    TRIAL_STOPPED,   /* The stop flag is set, or a server died. */
} TrialState;

static inline bool is_at_rest(TrialState state)
{
    return state <= TRIAL_WAITING;
}

typedef struct {
    TrialState state;
    char *reason; /* A few words on any state but the first, such as "it exited with status 2". */
    char *log;    /* The end of what the operator printed since the last wait. */
    bool has_read_pods; /* It asked for pods or endpoints, which run nothing in a sandbox. */
    json_t *given;      /* These two are as from trial_objects(). */
    json_t *derived;
    /* Each of these arrays holds {"kind", "name"}. */
    json_t *refused;   /* The writes that the server still refuses, each with its "message". */
    json_t *looping;   /* The objects that keep changing. */
    json_t *rewritten; /* Those written to no effect, with the "count" since the last wake-up. */
    /* Those since the caller's last that changed something, each as {"text", "number"}. */
    json_t *writes;
    /* {"kind", "name"} for each verb that its roles lacked, by a key like "list pods in v1". */
    json_t *denied;
    /* {"apiVersion", "plural"} of a kind that it wrote but the sandbox lacks, or NULL. */
    json_t *lacked_kind;
} TrialOutcome;

/*
 * How many seconds an operator must stay idle after a wake-up. Time in which it waits for a
 * processor or for the server does not count.
 */
enum {
    PATIENCE_BRIEF = 0,    /* A fraction of a second, or the longest pause seen of this operator. */
    PATIENCE_USUAL = 2,    /* For a result that no later run will check. */
    PATIENCE_TO_BLAME = 4, /* Before the operator or a spec is said to be at fault. */
    PATIENCE_LONGEST =
        15, /* trial_wait() takes this by itself while there are signs of more work. */
};

/*
 * Plays the kubelet until the operator is at rest. It waits longest while the operator's status
 * says that it has not finished, and while it lacks one of the `expected` objects, which may be
 * NULL.
 */
TrialOutcome trial_wait(Trial *trial, double patience, const json_t *expected);
void trial_outcome_free(TrialOutcome *outcome);
/* Whether an array of objects lacks one of another. Jobs and generated names do not count. */
bool lacks_objects_of(const json_t *objects, const json_t *expected);

typedef enum {
    OBJECTS_DERIVED = 1,      /* Those that the operator made. */
    OBJECTS_GIVEN = 2,        /* Those from trial_create(), as the operator has left them. */
    OBJECTS_OF_STAND_INS = 4, /* Those that a real cluster would have added, such as Pods. */
} ObjectOrigin;

/*
 * The objects of these origins that exist now, with their managedFields, in a fixed order. Events
 * and Leases are left out, and so is what the stand-ins wrote outside a status. The caller owns the
 * array, and may change it.
 */
json_t *trial_objects(Trial *trial, unsigned origins);

#endif
