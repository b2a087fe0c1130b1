/* Implements the plan command, which shows what an edit or a newer operator would change. */
#include "cli/no_spec.h"
#include "plan/predict.h"
#include "report/plan_text.h"
#include "report/plan_totals.h"

static void plan_edits(Setting *setting, Job *job)
{
    const Arguments *arguments = job->arguments;
    const Recorder *recorder = setting->recorder.sandbox ? &setting->recorder : NULL;
    EditFiles files = {arguments->files, arguments->kustomization, arguments->field_manager,
                       arguments->base};
    ResourceEdits edits = read_edits(&files, &setting->source, recorder);
    if (recorder)
        predict_with_operator(&setting->source, recorder, edits);
    else
        predict_with_specs(&setting->source, edits);
    predict_removals(&setting->source, edits);
    edits_free(&edits);
}

/* A new default image is the very thing to show, so no value is put down to the environment. */
static void plan_upgrade(Setting *setting, Job *job)
{
    setting->recorder.has_environment = true;
    RecordedResources selected = setting_record_selected(setting, job);
    predict_upgrade(&setting->source, &setting->recorder, selected);
    recorded_resources_free(&selected);
}

/* Few exports hold Secrets, so one that is not in the files may well exist. */
static void allow_for_secrets(Source *source)
{
    Matches secrets = {0};
    store_select(source->cluster.inventory.store, (ObjectName){"v1", "Secret"}, &secrets);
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
    Setting setting;
    if (setting_open(&setting, job, arguments->live, true)) {
        allow_for_secrets(&setting.source);
        (has_edit ? plan_edits : plan_upgrade)(&setting, job);
    }
    setting_close(&setting);
    return conclude(job);
}

int run_plan(const Arguments *arguments)
{
    return run_job(arguments, plan);
}
