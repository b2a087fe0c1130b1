/* Implements the plan command, which shows what an edit or a newer operator would change. */
#include "cli/no_spec.h"
#include "plan/predict.h"
#include "report/plan_text.h"

static void plan_edits(Setting *setting, Job *job)
{
    const Recorder *recorder = job->arguments->operator_command ? &setting->recorder : NULL;
    json_t *edits = read_edits(job->arguments->files, &setting->source, recorder);
    if (recorder) {
        RecordedResources selected = setting_record(setting, job, edits);
        predict_with_operator(&setting->source, recorder, selected);
        recorded_resources_free(&selected);
    } else {
        predict_with_specs(&setting->source, edits);
    }
    json_decref(edits);
}

/* A new default image is the very thing to show, so no value is put down to the environment. */
static void plan_upgrade(Setting *setting, Job *job)
{
    setting->recorder.has_environment = true;
    RecordedResources selected = setting_record_selected(setting, job);
    predict_with_operator(&setting->source, &setting->recorder, selected);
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

static int plan(Job *job)
{
    const Arguments *arguments = job->arguments;
    if (!arguments->files.count && !arguments->operator_command) {
        complain("usage: specdrift plan %s", arguments->command->operands);
        return EXIT_INCOMPLETE;
    }
    Setting setting;
    if (setting_open(&setting, job, arguments->live, true)) {
        allow_for_secrets(&setting.source);
        (arguments->files.count ? plan_edits : plan_upgrade)(&setting, job);
    }
    setting_close(&setting);
    /* A gate in CI must not take an edit that could not be planned for a harmless one. */
    if (results_count(&job->results).not_compared)
        results_add_error(
            &job->results,
            "a resource is unchecked, so the plan is incomplete; the report says why");
    job->text_format = write_plan_text;
    int status = job_conclude(job);
    return status == EXIT_CLEAN && plan_has_changes(&job->results) ? EXIT_FOUND : status;
}

int run_plan(const Arguments *arguments)
{
    return run_job(arguments, plan);
}
