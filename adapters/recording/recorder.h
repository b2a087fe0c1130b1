/* Declares the recorder: an operator in a sandbox, with the CRDs and the kinds that it reads. */
#ifndef ADAPTERS_RECORDING_RECORDER_H
#define ADAPTERS_RECORDING_RECORDER_H

#include "recording/resources.h"
#include "sandbox/sandbox.h"

typedef struct {
    SandboxOptions options;
    bool has_environment; /* The operator has all the variables that it has in the cluster. */
    json_t *deployment;   /* The operator's own, if the user has named it. */
    /* recorder_open() fills in the rest. */
    json_t *crds;
    json_t *kinds; /* The custom kinds that the operator reads, as {"apiVersion", "kind"}. */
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
/* It ends with NULL. */
extern const char *const CORE_INPUT_KINDS[];

/* ---- sought_inputs.c ---- */

/*
 * Add what the operator looked for in vain to the inputs, or to the sandbox if it has no namespace.
 * Tells whether any resource must now be derived again. Such a one loses its recording and verdict.
 */
bool add_sought_inputs(const Recorder *recorder, LiveStore *live, RecordedResources selected);

/* ---- batches.c ---- */

/* Resources of one namespace. */
typedef struct {
    RecordedResource **items;
    size_t count;
} Batch;

typedef void (*BatchHandler)(Batch batch, void *context);

/* Handle the resources that have no verdict yet, one namespace in each call, on so many threads. */
void for_each_namespace(RecordedResources selected, size_t threads, BatchHandler handle,
                        void *context);

/* ---- derive.c ---- */

/*
 * Derive each resource twice, and give it a recording or the reason why it has none. One that has a
 * verdict or a recording already is passed over.
 */
void derive_all(const Recorder *recorder, RecordedResources selected);

/* Create a copy of a live object that nothing owns, and that has no status. */
bool create_unowned(Trial *trial, const json_t *object, unsigned run, Failure *failure);

#endif
