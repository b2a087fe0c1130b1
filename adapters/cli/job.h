/* Declares what the commands share: the specs, the cluster settings, and the final report. */
#ifndef ADAPTERS_JOB_H
#define ADAPTERS_JOB_H

#include "cli/cli.h"
#include "report/formats.h"
#include "report/output.h"
#include "support/terminal.h"

/* What --fail-on adds to drift as a reason to exit with 1. */
typedef struct {
    bool health, status_writes, unchecked, empty, ignored;
} FailOn;

typedef struct {
    const Arguments *arguments;
    Catalog catalog;
    Results results;
    Selection selection;
    FailOn fail_on;
    ReportStyle style;
    Format text_format; /* If not NULL, it writes the text report. */
    size_t saved_recordings;
} Job;

/* Check the flags against each other, load the specs and rules, and run the work. */
int run_job(const Arguments *arguments, int (*work)(Job *job));

/* This also initialises libcurl, so that a job on files avoids that cost. */
ClustersOptions job_clusters_options(const Job *job);
/* How many seconds drift in a cluster must last to count. */
double job_settle(const Job *job);
/* Every report passes through here, which is where --hide-values takes effect. */
void job_write_as(const Job *job, FILE *out, Format write, const Results *results);
bool job_write_report(const Job *job, const Results *results);
/* Resources from git have no live objects to compare, and recording them is a job of its own. */
bool job_only_records(const Job *job);
/* Write the report, and return the exit status. */
int job_conclude(Job *job);
/*
 * The same for a command that has its own kind of report. It is written as JSON if the user asked
 * for that, and otherwise through `write`.
 */
int job_conclude_with(const Job *job, const json_t *report, Writer write, bool found);
/* Run `audit --watch`, or `fix --watch` if `fix` is not NULL. */
struct FixOptions;
int job_watch(Job *job, const struct FixOptions *fix);

#endif
