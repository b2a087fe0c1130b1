/* Implements the fix command, which audits, asks for confirmation and applies the patches. */
#include "cli/no_spec.h"
#include "fix/fix.h"

#include <signal.h>
#include <strings.h>
#include <unistd.h>

/* After a signal, a patch that is on its way gets this many seconds for its answer. */
enum { GRACE_SECONDS = 3 };

/* These are global because a signal handler can reach nothing else. */
static atomic_bool stop_sending;
static atomic_bool stop_requests;

/* The alarm, or a second signal, ends the grace. */
static void on_signal(int number)
{
    (void)number;
    if (atomic_exchange(&stop_sending, true))
        stop_requests = true;
    else
        alarm(GRACE_SECONDS);
}

static bool is_confirmed(const Job *job, const PatchCounts *plan)
{
    job_write_as(job, stderr, write_text, &job->results);
    fprintf(stderr, "Send %zu patch%s, of which %zu restart%s pods", plan->patches,
            plan->patches == 1 ? "" : "es", plan->restarts, plan->restarts == 1 ? "s" : "");
    if (plan->overrides)
        fprintf(stderr, " and %zu undo%s hand edits", plan->overrides,
                plan->overrides == 1 ? "es" : "");
    fputs("? [y/N] ", stderr);
    char answer[16] = "";
    if (fgets(answer, sizeof answer, stdin))
        answer[strcspn(answer, " \r\n")] = '\0';
    return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
}

static bool may_patch(Job *job, const PatchCounts *plan)
{
    if (!plan->patches || job->arguments->yes || job->arguments->dry_run)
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

/* From here on the cluster may change, so a signal must not end the program without its report. */
static bool apply(Job *job, const Clusters *clusters, const FixOptions *fix_options)
{
    signal(SIGALRM, on_signal);
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    bool has_rolled_out = fix_apply(clusters, &job->results, fix_options);
    if (stop_sending)
        results_add_error(&job->results, "stopped by a signal before the job was done; a verdict "
                                         "may be from before its patches");
    return has_rolled_out;
}

static int fix_once(Job *job, ClustersOptions *settings, const FixOptions *fix_options)
{
    if (job->arguments->operator_command && !record_in_each_cluster(job))
        return job_conclude(job);
    settings->client.stop = &stop_requests;
    job->style.shows_health |= fix_options->wait >= 0;
    Clusters clusters = clusters_open(settings, &job->results);
    clusters_audit(&clusters, settings->settle);
    PatchCounts plan = fix_plan(&job->results);
    bool has_rolled_out = !may_patch(job, &plan) || apply(job, &clusters, fix_options);
    clusters_close(&clusters);
    int status = job_conclude(job);
    return status == EXIT_CLEAN && !has_rolled_out ? EXIT_FOUND : status;
}

static int fix(Job *job)
{
    const Arguments *arguments = job->arguments;
    ClustersOptions settings = job_clusters_options(job);
    FixOptions fix_options = {arguments->dry_run, arguments->yes || arguments->dry_run,
                              settings.settle, arguments->wait, &stop_sending};
    if (!arguments->watch)
        return fix_once(job, &settings, &fix_options);
    if (!fix_options.approved_in_advance)
        complain("fix --watch cannot ask before each patch, so it needs --yes");
    else if (arguments->wait >= 0)
        complain("give --wait or --watch, not both");
    else
        return job_watch(job, &fix_options);
    return EXIT_INCOMPLETE;
}

int run_fix(const Arguments *arguments)
{
    return run_job(arguments, fix);
}
