/* Implements the fix command, which audits, asks for confirmation and applies the patches. */
#include "cli/job.h"
#include "fix/fix.h"

#include <strings.h>
#include <unistd.h>

static bool is_confirmed(const Job *job, Plan plan)
{
    write_text(stderr, &job->results, &job->style);
    fprintf(stderr, "Send %zu patch%s, of which %zu restart%s pods? [y/N] ", plan.patches,
            plan.patches == 1 ? "" : "es", plan.restarts, plan.restarts == 1 ? "s" : "");
    char answer[16] = "";
    if (fgets(answer, sizeof answer, stdin))
        answer[strcspn(answer, " \r\n")] = '\0';
    return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
}

static bool may_patch(Job *job, Plan plan)
{
    if (job->arguments->yes || job->arguments->dry_run)
        return true;
    if (!isatty(STDIN_FILENO))
        results_add_error(&job->results, "nothing was written: there is no terminal to ask on, "
                                         "and --yes was not given");
    else if (is_confirmed(job, plan))
        return true;
    else
        fix_cancel(&job->results);
    return false;
}

static int fix(Job *job)
{
    const Arguments *arguments = job->arguments;
    ClustersOptions settings = job_clusters_options(job);
    FixOptions fix_options = {arguments->dry_run, arguments->allow_data_loss,
                              arguments->yes || arguments->dry_run, settings.settle};
    if (arguments->watch && !fix_options.approved_in_advance) {
        complain("fix --watch cannot ask before each patch, so it needs --yes");
        return EXIT_INCOMPLETE;
    }
    if (arguments->watch)
        return job_watch(job, &fix_options);
    Clusters clusters = clusters_open(&settings, &job->results);
    clusters_audit(&clusters, settings.settle);
    Plan plan = fix_plan(&job->results, &fix_options);
    if (plan.patches && may_patch(job, plan))
        fix_apply(&clusters, &job->results, &fix_options);
    clusters_close(&clusters);
    return job_conclude(job);
}

int run_fix(const Arguments *arguments)
{
    return run_job(arguments, fix);
}
