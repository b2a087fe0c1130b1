/* Declares the recorder: an operator in a sandbox, with the CRDs and the kinds that it reads. */
#ifndef ADAPTERS_RECORDING_RECORDER_H
#define ADAPTERS_RECORDING_RECORDER_H

#include "recording/resources.h"
#include "sandbox/sandbox.h"

typedef struct {
    SandboxOptions options;
    bool has_environment; /* The user gave the operator's environment. */
    /* recorder_open() fills in the rest. */
    json_t *crds;
    json_t *kinds; /* The custom kinds that the operator reads, as {"apiVersion", "kind"}. */
    Sandbox *sandbox;
} Recorder;

/*
 * Start the sandbox with the CRDs of the options, or else with those of the source. `log` gets the
 * operator's, or NULL. Close the recorder after a failure too.
 */
bool recorder_open(Recorder *recorder, const Source *source, char **log, Failure *failure);
void recorder_close(Recorder *recorder);

/* The selected resources of the operator's kinds, apart from those that one of them owns. */
json_t *recorder_select(const Recorder *recorder, Source *source);
/* Give each resource a recording, or the reason why it has none. */
void recorder_record(const Recorder *recorder, Source *source, RecordedResources selected);

#endif
