/* Declares what audit, render and plan share when the operator or its recordings stand for a spec.
 */
#ifndef ADAPTERS_CLI_NO_SPEC_H
#define ADAPTERS_CLI_NO_SPEC_H

#include "cli/job.h"
#include "recording/recorder.h"

typedef struct {
    Source source;
    Recorder recorder; /* It has no sandbox unless there is a COMMAND. */
    SandboxOptions flags;
    json_t *copied_variables; /* Those of --env-from. */
    const char **variables;   /* Those, and then those of --env. */
} Setting;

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

int audit_with_no_spec(Job *job);

#endif
