/* Declares what audit, render and plan share when the operator or its recordings stand for a spec.
 */
#ifndef ADAPTERS_CLI_NO_SPEC_H
#define ADAPTERS_CLI_NO_SPEC_H

#include "cli/job.h"
#include "cli/operator_flags.h"
#include "recording/recorder.h"

typedef struct {
    LiveStore store;
    Recorder recorder; /* It has no sandbox unless there is a COMMAND. */
    OperatorFlags flags;
} OperatorRun;

/* The probe has no live objects, and opens the cluster only for --env-from. */
bool read_flags_for_probe(OperatorFlags *flags, Job *job, Failure *failure);

/*
 * Open the files, or the cluster if there are none, and start the sandbox if there is a COMMAND.
 * Failures become errors in the job's results. Close the run in either case.
 */
bool operator_run_open(OperatorRun *run, Job *job, Words files, bool complete);
void operator_run_close(OperatorRun *run);
/* Record an array of resources, and say on standard error why any has no recording. */
RecordedResources operator_run_record(OperatorRun *run, const Job *job, const json_t *resources);
/* The same for the operator's selected resources. */
RecordedResources operator_run_record_selected(OperatorRun *run, Job *job);

/*
 * Open a run for the job's files or a context, run the operator on the selected resources, and
 * add the recordings to the job's catalog. Returns whether the operator started. Close the run.
 */
bool record_for_audit(OperatorRun *run, Job *job, const char *context);
/* The same for each context of the job in turn. Returns whether the operator started for any. */
bool record_in_each_cluster(Job *job);
/* Replace one resource's recording, with a run that is still open. */
void record_again(OperatorRun *run, Job *job, json_t *resource);

#endif
