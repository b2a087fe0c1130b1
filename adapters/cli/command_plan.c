/* Implements the plan command, which shows what an edit or a newer operator would change. */
#include "cli/no_spec.h"
#include "plan/predict.h"
#include "report/plan_text.h"
#include "report/plan_totals.h"

static void plan_edits(OperatorRun *run, Job *job)
{
    const Arguments *arguments = job->arguments;
    const Recorder *recorder = run->recorder.sandbox ? &run->recorder : NULL;
    EditFiles files = {arguments->files, arguments->kustomization, arguments->field_manager,
                       arguments->base};
    ResourceEdits edits = read_edits(&files, &run->store, recorder);
    if (recorder)
        predict_with_operator(&run->store, recorder, edits);
    else
        predict_with_specs(&run->store, edits);
    predict_removals(&run->store, edits);
    edits_free(&edits);
}

/* A new default image is the very thing to show, so no value is put down to the environment. */
static void plan_upgrade(OperatorRun *run, Job *job)
{
    run->recorder.has_environment = true;
    RecordedResources selected = operator_run_record_selected(run, job);
    predict_upgrade(&run->store, &run->recorder, selected);
    recorded_resources_free(&selected);
}

/* Few exports hold Secrets, so one that is not in the files may well exist. */
static void allow_for_secrets(LiveStore *source)
{
    Matches secrets = {0};
    store_select(source->cluster.inventory.store, (Identity){"v1", "Secret"}, &secrets);
    if (!source->is_cluster && !secrets.count)
        cluster_mark_unreadable(&source->cluster, "Secret", true);
    free(secrets.items);
}

/* Drift that is there already does not decide the exit status. */
static int conclude(Job *job)
{
    const Arguments *arguments = job->arguments;
    PlanTotals totals = plan_totals(&job->results);
    /* A gate in CI must not take an edit that could not be planned for a harmless one. */
    if (totals.unplanned)
        results_add_error(
            &job->results,
            "a resource was not compared, so the plan is incomplete; the report says why");
    job->text_format = write_plan_text;
    job->style.is_plan = true;
    if (!arguments->files.count && arguments->kustomization)
        job->style.inputs = (Words){(const char **)&arguments->kustomization, 1};
    if (job_conclude(job) == EXIT_INCOMPLETE)
        return EXIT_INCOMPLETE;
    return has_any_change(totals) ? EXIT_FOUND : EXIT_CLEAN;
}

static int plan(Job *job)
{
    const Arguments *arguments = job->arguments;
    bool has_edit = arguments->files.count || arguments->kustomization;
    if (!has_edit &&
        (!arguments->operator_command || arguments->base.count || arguments->field_manager)) {
        complain("usage: specdrift plan %s", arguments->command->operands);
        return EXIT_INCOMPLETE;
    }
    OperatorRun run;
    if (operator_run_open(&run, job, arguments->live, true)) {
        allow_for_secrets(&run.store);
        (has_edit ? plan_edits : plan_upgrade)(&run, job);
    }
    operator_run_close(&run);
    return conclude(job);
}

int run_plan(const Arguments *arguments)
{
    return run_job(arguments, plan);
}
