/* Sets up the live objects and the sandbox from the flags, and audits with no spec. */
#include "cli/no_spec.h"

#include "cli/operator_flags.h"
#include "recording/environment.h"
#include "recording/folder.h"
#include "recording/judge.h"

static bool open_cluster(Source *source, Job *job)
{
    ClustersOptions settings = job_clusters_options(job);
    settings.client.context = settings.contexts.count ? settings.contexts.items[0] : NULL;
    return source_open_cluster(source, &job->catalog, &settings.client, &job->selection,
                               &job->results);
}

/* ---- The operator's environment ---- */

/* If the files do not hold the operator's Deployment, the cluster may. */
static json_t *find_deployment(const Source *source, Job *job, ObjectName name, Failure *failure)
{
    json_t *deployment = source_get(source, name, failure);
    if (deployment || source->is_cluster)
        return deployment;
    Source cluster;
    if (open_cluster(&cluster, job))
        deployment = source_get(&cluster, name, failure);
    source_close(&cluster);
    return deployment;
}

static bool copy_environment(Setting *setting, Job *job, Failure *failure)
{
    const char *given = job->arguments->environment_from, *slash = strchr(given, '/');
    if (!slash || slash == given || !slash[1] || strchr(slash + 1, '/'))
        return failed(failure, "--env-from takes NAMESPACE/DEPLOYMENT, not \"%s\"", given);
    char *namespace = xstrndup(given, (size_t)(slash - given));
    json_t *deployment =
        find_deployment(&setting->source, job,
                        (ObjectName){"apps/v1", "Deployment", namespace, slash + 1}, failure);
    free(namespace);
    if (!deployment)
        return failed(failure, "--env-from %s: %s", given, failure->message);
    setting->copied_variables =
        environment_of(deployment, job->arguments->variables, &setting->recorder.has_environment);
    json_decref(deployment);
    return true;
}

static bool set_environment(Setting *setting, Job *job, Failure *failure)
{
    Words given = job->arguments->variables;
    if (job->arguments->environment_from && !copy_environment(setting, job, failure))
        return false;
    size_t copied = json_array_size(setting->copied_variables);
    setting->variables = xcalloc(copied + given.count + 1, sizeof *setting->variables);
    for (size_t i = 0; i < copied + given.count; i++)
        setting->variables[i] =
            i < copied ? json_string_value(json_array_get(setting->copied_variables, i))
                       : given.items[i - copied];
    setting->recorder.options.environment = setting->variables;
    return true;
}

/* ---- The setting ---- */

static bool start_sandbox(Setting *setting, Job *job)
{
    Failure failure;
    char *log = NULL;
    bool ok = read_operator_flags(job->arguments, job->catalog.crds, &setting->flags, &failure);
    setting->recorder.options = setting->flags;
    ok = ok && set_environment(setting, job, &failure) &&
         recorder_open(&setting->recorder, &setting->source, &log, &failure);
    if (!ok) {
        complain_about_operator(&failure, job->arguments->hide_values ? NULL : log);
        json_array_append_new(job->results.errors, json_of_text(failure.message));
    }
    free(log);
    return ok;
}

bool setting_open(Setting *setting, Job *job, Words files, bool complete)
{
    *setting = (Setting){0};
    if (files.count)
        source_open_files(&setting->source, &job->catalog, files, complete, &job->selection,
                          &job->results);
    else if (!open_cluster(&setting->source, job))
        return false;
    return !job->arguments->operator_command || start_sandbox(setting, job);
}

void setting_close(Setting *setting)
{
    recorder_close(&setting->recorder);
    source_close(&setting->source);
    operator_flags_free(&setting->flags);
    json_decref(setting->copied_variables);
    free((void *)setting->variables);
}

RecordedResources setting_record(Setting *setting, const Job *job, const json_t *resources)
{
    RecordedResources selected = recorded_resources_of(&setting->source, resources);
    recorder_record(&setting->recorder, &setting->source, selected);
    for (size_t i = 0; i < selected.count && !*sandbox_stop_flag(); i++)
        if (selected.items[i].verdict && !equal(selected.items[i].verdict, "skipped"))
            complain_of_unrecorded(&selected.items[i], !job->arguments->hide_values);
    return selected;
}

/* Finding nothing must not look like a clean result. */
static void require_resources(const Source *source, Job *job, RecordedResources selected)
{
    Words names = job->selection.names;
    for (size_t i = 0; i < names.count; i++) {
        size_t at = 0;
        while (at < selected.count && !is_name_of(&source->cluster.selection, names.items[i],
                                                  name_of(selected.items[at].resource)))
            at++;
        if (at == selected.count)
            results_add_error(&job->results, "no selected resource is named \"%s\"",
                              names.items[i]);
    }
    if (selected.count || json_array_size(job->results.errors))
        return;
    const char *namespace = source->cluster.selection.namespace;
    if (!source->is_cluster)
        results_add_error(&job->results,
                          "the files hold no selected resource of the operator's kinds");
    else if (cluster_check_namespace(&source->cluster))
        job->results.empty_reason =
            namespace ? xprintf("no resource is selected in the namespace %s (-A looks in all)",
                                namespace)
                      : xstrdup("no resource is selected in any namespace");
}

RecordedResources setting_record_selected(Setting *setting, Job *job)
{
    json_t *resources = recorder_select(&setting->recorder, &setting->source);
    RecordedResources selected = setting_record(setting, job, resources);
    require_resources(&setting->source, job, selected);
    json_decref(resources);
    return selected;
}

/* ---- The audit ---- */

static RecordedResources record_or_load(Setting *setting, Job *job)
{
    const char *folder = job->arguments->recordings;
    if (!job->arguments->operator_command) {
        RecordedResources loaded = load_recordings(folder, &setting->source);
        require_resources(&setting->source, job, loaded);
        return loaded;
    }
    RecordedResources selected = setting_record_selected(setting, job);
    recorder_close(&setting->recorder);
    if (folder)
        save_recordings(folder, selected, &job->results);
    return selected;
}

int audit_with_no_spec(Job *job)
{
    const Arguments *arguments = job->arguments;
    Setting setting;
    job->style.how_to_patch = "Patch it: -o kubectl prints the command.";
    if (setting_open(&setting, job, arguments->files, arguments->complete)) {
        RecordedResources selected = record_or_load(&setting, job);
        audit_recorded_resources(&setting.source, selected, job_settle(job));
        recorded_resources_free(&selected);
    }
    setting_close(&setting);
    /* Resources from git have no live objects, and recording them is a job of its own. */
    if (!arguments->recordings || !arguments->operator_command)
        require_comparison(&job->results, "every resource is unchecked, and the report says why");
    return job_conclude(job);
}
