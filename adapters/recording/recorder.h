/* Declares the recorder: an operator in a sandbox, with the CRDs and the kinds that it reads. */
#ifndef ADAPTERS_RECORDING_RECORDER_H
#define ADAPTERS_RECORDING_RECORDER_H

#include "recording/resources.h"
#include "sandbox/sandbox.h"

#include <pthread.h>

typedef struct {
    SandboxOptions options;
    bool has_environment;  /* The operator has all the variables that it has in the cluster. */
    bool reads_secrets;    /* It gets the real data of Secrets. */
    bool needs_masked;     /* The masked recordings will be saved or shown. */
    bool is_for_plan;      /* A plan tries its edits within one namespace. */
    bool keeps_recordings; /* They are used again later, when their inputs may have changed. */
    json_t *deployment;    /* The operator's own, if the user has named it. */
    /* recorder_open() fills in the rest. */
    json_t *crds;
    json_t *kinds; /* The custom kinds that it reads, as {"apiVersion", "kind", "clusterScoped"}. */
    json_t *first_reads; /* What it reads when it starts, as from trial_reads(). May be NULL. */
    Sandbox *sandbox;
} Recorder;

/*
 * Start the sandbox with the CRDs of the options, or else with the live ones. `log` gets the
 * operator's log if it fails. Close the recorder after a failure too.
 */
bool recorder_open(Recorder *recorder, const LiveStore *live, char **log, Failure *failure);
void recorder_close(Recorder *recorder);

/* The selected resources of the operator's kinds, apart from those that one of them owns. */
json_t *recorder_select(const Recorder *recorder, LiveStore *live);
/* Give each resource a recording, or the reason why it has none. */
void recorder_record(const Recorder *recorder, LiveStore *live, RecordedResources selected);

/* ---- inputs.c ---- */

/*
 * Fill in each resource's `inputs` and `lacked`. `kinds` is an array of {"apiVersion", "kind"}: the
 * custom kinds that the operator reads.
 */
void gather_inputs(LiveStore *live, RecordedResources selected, const json_t *kinds);
/*
 * A copy of a live object that a sandbox can take. A Secret gets its keys with placeholders, which
 * differ for each `run`.
 */
json_t *copy_for_sandbox(const json_t *object, unsigned run);

/* The same for an input. One of a custom kind keeps its status, which the operator may read. */
json_t *copy_as_input(const json_t *object);
/* Describes a value among its Secrets by which the operator may decide something, or gives NULL. */
json_t *setting_in_secrets(const RecordedResource *recorded);
/* It ends with NULL. */
extern const char *const CORE_INPUT_KINDS[];

/* ---- sought_inputs.c ---- */

typedef enum {
    SOUGHT_BY_REQUEST, /* What it has asked for by a name or by labels. */
    SOUGHT_AT_START,   /* What it will cache, as far as that is known to be the work of others. */
    SOUGHT_IN_CACHE,   /* What it may have taken from a list of a whole kind. */
} Sought;

/* What an operator did in a run. */
typedef struct {
    const json_t *reads; /* As from trial_reads(). */
    const json_t *derived;
} Traces;

/*
 * Add such live objects to the resource's inputs, and note those that cannot be had. Tells whether
 * any is new.
 */
bool add_sought_inputs(const Recorder *recorder, LiveStore *live, RecordedResource *recorded,
                       Traces traces, Sought how);
/* Fetch the data of the Secrets among its inputs. */
void read_secrets_of(const LiveStore *live, RecordedResource *recorded);
/*
 * The operator has made these objects outside the resource's namespace. Add the live ones to its
 * inputs, since they may hold what other resources put there. Tells whether any is new.
 */
bool add_shared_inputs(LiveStore *live, RecordedResource *recorded, const json_t *derived);

/* ---- namespaces.c ---- */

/* A new array of the other namespaces that a resource's spec names. */
json_t *namespaces_named_by(const json_t *resource);
/*
 * The same for each value of the operator's flags and variables that could be a namespace. With
 * `must_be_sure`, only for those whose own name says so.
 */
json_t *namespaces_in_settings(const SandboxOptions *options, bool must_be_sure);
/* A cache of the whole cluster is too much to copy. This gives where an operator would look. */
json_t *likely_namespaces(const Recorder *recorder, const json_t *resource, const json_t *derived);
/* "" if it is not known. */
const char *namespace_of_operator(const Recorder *recorder);

/* ---- batches.c ---- */

/* Resources of one namespace. */
typedef struct {
    RecordedResource **items;
    size_t count;
} Batch;

bool has_real_secrets(Batch batch);

typedef void (*BatchHandler)(Batch batch, void *context);

/* Handle the resources that have no verdict yet, one namespace in each call, on so many threads. */
void for_each_namespace(RecordedResources selected, size_t threads, BatchHandler handle,
                        void *context);

/* ---- scrambled_copies.c ---- */

/*
 * Both take over the object. `recorded` is as for copy_scrambling_secrets(), whose "originals" are
 * added to those given. Either may be NULL.
 */
json_t *scrambled_copy(json_t *object, const json_t *recorded, json_t *originals);
json_t *scrambled_secret(json_t *secret);

/* ---- fresh_run.c ---- */

/* What the runs of one recorder share. */
typedef struct {
    const Recorder *recorder;
    json_t *namespaces;     /* Those of the resources. */
    pthread_rwlock_t turns; /* A run that must be alone takes it for writing. */
    pthread_mutex_t lock;   /* Over the trials that are open. */
    Trial **trials;
    size_t trial_count;
    atomic_bool must_take_turns;
} Runner;

/* How a run differs from the first. */
typedef struct {
    unsigned number; /* It decides the placeholders. */
    bool scrambles_data;
    bool scrambles_specs;
    /*
     * If not NULL, the run goes on once the operator is at rest. Each resource then gets the URLs
     * of its live status, and the operator is lent this array of live objects.
     */
    const json_t *lent;
} Variation;

/* What one operator process did. */
typedef struct {
    TrialOutcome outcome;
    TrialOutcome sequel; /* What came of going on. */
    json_t *reads;       /* As from trial_reads(). */
    bool has_read_secrets;
    bool had_real_secrets;
    Verdict verdict; /* None if it went well. */
    Failure failure;
} FreshRun;

/* Run the operator on copies of the resources and their inputs, and wait for the `expected`. */
FreshRun run_afresh(Runner *runner, Batch batch, Variation variation, const json_t *expected);
/* A new map of the fields of a resource's status that hold a URL. */
json_t *addresses_of(const json_t *resource);
void fresh_run_free(FreshRun *run);
/* Create a copy of a live object that nothing owns, and that has no status. */
bool create_unowned(Trial *trial, const json_t *object, unsigned run, Failure *failure);

/* ---- derive.c ---- */

/* Give each resource that has no verdict yet a recording, or the reason why it has none. */
void derive_all(const Recorder *recorder, LiveStore *live, RecordedResources selected);

#endif
