/* Declares what audit, render and plan share when the operator or its recordings stand for a spec.
 */
#ifndef ADAPTERS_CLI_NO_SPEC_H
#define ADAPTERS_CLI_NO_SPEC_H

#include "cli/job.h"
#include "cli/operator_flags.h"
#include "recording/recorder.h"

typedef struct {
    Source source;
    Recorder recorder; /* It has no sandbox unless there is a COMMAND. */
    OperatorFlags flags;
} Setting;

/* The probe has no live objects, and opens the cluster only for --env-from. */
bool read_flags_for_probe(OperatorFlags *flags, Job *job, Failure *failure);

/*
 * Open the files, or the cluster if there are none, and start the sandbox if there is a COMMAND.
 * Failures become errors in the job's results. Close the setting in either case.
 */
bool setting_open(Setting *setting, Job *job, Words files, bool complete);
void setting_close(Setting *setting);
/* Record an array of resources, and say on standard error why any has no recording. */
RecordedResources setting_record(Setting *setting, const Job *job, const json_t *resources);
/* The same for the operator's selected resources. */
RecordedResources setting_record_selected(Setting *setting, Job *job);

/*
 * Open a setting for the job's files or a context, run the operator on the selected resources, and
 * add the recordings to the job's catalog. Returns whether the operator started. Close the setting.
 */
bool record_for_audit(Setting *setting, Job *job, const char *context);
/* The same for each context of the job in turn. Returns whether the operator started for any. */
bool record_in_each_cluster(Job *job);
/* Replace one resource's recording, with a setting that is still open. */
void record_again(Setting *setting, Job *job, json_t *resource);

#endif
