/* Implements the audit and diff commands. */
#include "audit/diff.h"
#include "audit/files.h"
#include "audit/unaudited.h"
#include "cli/no_spec.h"
#include "fix/server_side.h"
#include "inventory/crds.h"
#include "inventory/files.h"
#include "recording/folder.h"

static Inventory inventory_of(Job *job, Words paths)
{
    return inventory_of_files(&job->catalog, paths, job->selection.namespace,
                              job->arguments->complete, &job->results);
}

static void audit_job_files(Job *job)
{
    const Arguments *arguments = job->arguments;
    if (!arguments->operator_command) {
        Inventory inventory = inventory_of(job, arguments->files);
        audit_files(&inventory, &job->selection, &job->results);
        inventory_free(&inventory);
        return;
    }
    OperatorRun run;
    bool ok = record_for_audit(&run, job, NULL);
    recorder_close(&run.recorder);
    if (ok)
        audit_files(&run.store.cluster.inventory, &job->selection, &job->results);
    operator_run_close(&run);
}

static void audit_job_clusters(Job *job)
{
    if (job->arguments->operator_command && !record_in_each_cluster(job))
        return;
    ClustersOptions settings = job_clusters_options(job);
    Clusters clusters = clusters_open(&settings, &job->results);
    clusters_audit(&clusters, settings.settle);
    for (size_t i = 0; i < clusters.count; i++)
        find_unaudited_kinds(&clusters.items[i]);
    if (job->arguments->server_side)
        audit_server_side(&clusters, &job->results);
    clusters_close(&clusters);
}

static int audit(Job *job)
{
    const Arguments *arguments = job->arguments;
    if (arguments->recordings && !arguments->operator_command)
        load_recordings(arguments->recordings, &job->catalog, &job->results);
    if (arguments->recordings || arguments->operator_command)
        job->style.how_to_patch = "Patch it: -o kubectl prints the command.";
    if (arguments->watch)
        return job_watch(job, NULL);
    (arguments->files.count ? audit_job_files : audit_job_clusters)(job);
    if (arguments->files.count && !job_only_records(job))
        require_comparison(&job->results,
                           arguments->recordings || arguments->operator_command
                               ? "every resource is unchecked, and the report says why"
                               : "the files hold none of the derived objects; add them with -f");
    return job_conclude(job);
}

int run_audit(const Arguments *arguments)
{
    return run_job(arguments, audit);
}

static int diff(Job *job)
{
    const char **paths = job->arguments->operands.items;
    Store *desired = load_files((Words){paths, 1}, false, &job->results);
    Inventory live = inventory_of(job, (Words){paths + 1, 1});
    inventory_add_crds(&live, desired);
    diff_files(&live, desired, &job->results);
    inventory_free(&live);
    store_free(desired);
    return job_conclude(job);
}

int run_diff(const Arguments *arguments)
{
    return run_job(arguments, diff);
}
