/* Sets up the live objects and the sandbox from the flags, and records what the operator derives.
 */
#include "cli/no_spec.h"

#include "catalog/recordings.h"
#include "installed/environment.h"
#include "recording/folder.h"

static bool open_cluster(LiveStore *source, Job *job, const char *context)
{
    ClustersOptions settings = job_clusters_options(job);
    settings.client.context =
        context || !settings.contexts.count ? context : settings.contexts.items[0];
    return live_open_cluster(source, &job->catalog, &settings.client, &job->selection,
                             &job->results);
}

/* ---- What the flags name in the cluster ---- */

/* If the files do not hold an operator's Deployment, the cluster may. It is opened when needed. */
typedef struct {
    const LiveStore *first;
    LiveStore cluster;
    bool is_cluster_tried, is_cluster_open;
} Places;

static json_t *find_deployment(Places *places, Job *job, Identity name, const LiveStore **holder,
                               Failure *failure)
{
    *holder = places->first;
    json_t *deployment = live_get(places->first, name, failure);
    if (deployment || places->first->is_cluster)
        return deployment;
    if (!places->is_cluster_tried)
        places->is_cluster_open = open_cluster(&places->cluster, job, NULL);
    places->is_cluster_tried = true;
    *holder = &places->cluster;
    return places->is_cluster_open ? live_get(&places->cluster, name, failure) : NULL;
}

static json_t *deployment_named(Places *places, Job *job, const char *flag, const char *given,
                                const LiveStore **holder, Failure *failure)
{
    const char *slash = strchr(given, '/');
    if (!slash || slash == given || !slash[1] || strchr(slash + 1, '/')) {
        failed(failure, "%s takes NAMESPACE/DEPLOYMENT, not \"%s\"", flag, given);
        return NULL;
    }
    char *namespace = xstrndup(given, (size_t)(slash - given));
    json_t *deployment = find_deployment(
        places, job, (Identity){"apps/v1", "Deployment", namespace, slash + 1}, holder, failure);
    free(namespace);
    if (!deployment)
        failed(failure, "%s %s: %s", flag, given, failure->message);
    return deployment;
}

static bool copy_environment(Recorder *recorder, Places *places, Job *job, LiveOperator *live,
                             Failure *failure)
{
    const LiveStore *holder;
    recorder->deployment = deployment_named(places, job, "--env-from",
                                            job->arguments->environment_from, &holder, failure);
    if (recorder->deployment)
        live->variables = environment_of(recorder->deployment, job->arguments->variables,
                                         &recorder->has_environment);
    return recorder->deployment != NULL;
}

/* Manifests bring their own CRDs, so those of the source only add to them. */
static bool find_installed(Places *places, Job *job, LiveOperator *live, Failure *failure)
{
    const char *name = job->arguments->operator_name;
    if (name && !(live->deployment =
                      deployment_named(places, job, "--operator", name, &live->store, failure)))
        return false;
    live->crds = live_crds(name ? live->store : places->first, failure);
    return live->crds || !name || job->catalog.crds ||
           failed(failure, "%s; or give the operator's CRDs with --crd", failure->message);
}

/* A recording names the Deployment that runs beside it, which need not be the one in the manifests.
 */
static void describe_installed(OperatorRun *run, const Job *job, const LiveOperator *live)
{
    Recorder *recorder = &run->recorder;
    OperatorPod *pod = &run->flags.installed.pod;
    recorder->has_environment = run->flags.installed.has_all_variables &&
                                (recorder->has_environment || !job->arguments->environment_from);
    if (live->deployment) {
        json_decref(recorder->deployment);
        recorder->deployment = json_incref(live->deployment);
    } else if (!recorder->deployment) {
        recorder->deployment = installation_find_live(&run->flags.installation, &run->store);
    }
    if (!*pod->namespace) {
        free(pod->namespace);
        pod->namespace = xstrdup(name_of(recorder->deployment).namespace);
    }
}

static bool read_flags(OperatorRun *run, Job *job, Failure *failure)
{
    const Arguments *arguments = job->arguments;
    bool is_installed = arguments->operator_name || arguments->operator_files.count;
    Places places = {&run->store};
    LiveOperator live = {0};
    bool ok = (!arguments->environment_from ||
               copy_environment(&run->recorder, &places, job, &live, failure)) &&
              (!is_installed || find_installed(&places, job, &live, failure)) &&
              read_operator_flags(&run->flags, arguments, job->catalog.crds, &live, failure);
    if (ok && is_installed)
        describe_installed(run, job, &live);
    run->recorder.options = run->flags.options;
    run->recorder.reads_secrets = arguments->read_secrets;
    run->recorder.is_for_plan = arguments->command->bit == PLAN;
    run->recorder.keeps_recordings = arguments->recordings || arguments->watch;
    run->recorder.needs_masked =
        arguments->recordings ||
        (!arguments->show_secrets && arguments->command->bit & (RENDER | PLAN));
    json_decref(live.deployment);
    json_decref(live.crds);
    json_decref(live.variables);
    if (places.is_cluster_tried)
        live_close(&places.cluster);
    return ok;
}

bool read_flags_for_probe(OperatorFlags *flags, Job *job, Failure *failure)
{
    LiveStore cluster = {0};
    Recorder recorder = {0};
    LiveOperator live = {0};
    bool copies = job->arguments->environment_from != NULL;
    bool ok = !copies || open_cluster(&cluster, job, NULL) ||
              failed(failure, "--env-from needs a cluster");
    ok = ok && (!copies || copy_environment(&recorder, &(Places){&cluster}, job, &live, failure)) &&
         read_operator_flags(flags, job->arguments, job->catalog.crds, &live, failure);
    json_decref(live.variables);
    json_decref(recorder.deployment);
    if (copies)
        live_close(&cluster);
    return ok;
}

/* ---- Running the operator ---- */

static bool start_sandbox(OperatorRun *run, Job *job)
{
    Failure failure;
    char *log = NULL;
    bool ok = read_flags(run, job, &failure) &&
              recorder_open(&run->recorder, &run->store, &log, &failure);
    if (!ok) {
        complain_about_operator(&failure, job->arguments->hide_values ? NULL : log);
        json_array_append_new(job->results.errors, json_of_text(failure.message));
    }
    free(log);
    return ok;
}

static bool open_in(OperatorRun *run, Job *job, Words files, bool complete, const char *context)
{
    *run = (OperatorRun){0};
    if (files.count)
        live_open_files(&run->store, &job->catalog, files, complete, &job->selection,
                        &job->results);
    else if (!open_cluster(&run->store, job, context))
        return false;
    return !job->arguments->operator_command || start_sandbox(run, job);
}

bool operator_run_open(OperatorRun *run, Job *job, Words files, bool complete)
{
    return open_in(run, job, files, complete, NULL);
}

void operator_run_close(OperatorRun *run)
{
    recorder_close(&run->recorder);
    live_close(&run->store);
    operator_flags_free(&run->flags);
    json_decref(run->recorder.deployment);
}

/* An operator may also watch kinds that are not its own. It derives nothing for their objects. */
static bool is_only_watched(const RecordedResource *recorded)
{
    return recorded->verdict != VERDICT_ERROR && !recorded->has_derived &&
           !json_array_size(dig(recorded->recording, "objects")) &&
           !json_array_size(recorded->expected);
}

static bool is_kind_audited(RecordedResources selected, const OperatorRun *run, const char *kind)
{
    for (size_t i = 0; i < selected.count; i++)
        if (same_text(name_of(selected.items[i].resource).kind, kind) &&
            !is_only_watched(&selected.items[i]))
            return true;
    return json_array_size(run->recorder.kinds) == 1;
}

RecordedResources operator_run_record(OperatorRun *run, const Job *job, const json_t *resources)
{
    RecordedResources selected = recorded_resources_of(&run->store, resources);
    recorder_record(&run->recorder, &run->store, selected);
    bool has_any = false;
    for (size_t i = 0; i < selected.count; i++)
        has_any |= !is_only_watched(&selected.items[i]);
    for (size_t i = 0; i < selected.count && !*sandbox_stop_flag(); i++)
        if (selected.items[i].verdict && selected.items[i].verdict != VERDICT_SKIPPED &&
            (!has_any || is_kind_audited(selected, run, name_of(selected.items[i].resource).kind)))
            complain_of_unrecorded(&selected.items[i], !job->arguments->hide_values);
    return selected;
}

/* Finding nothing must not look like a clean result. */
static void require_resources(const LiveStore *source, Job *job, RecordedResources selected)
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

/* Of the ConfigMaps that nothing owns, the source keeps only those that the resources name. */
static RecordedResources record_with_named_inputs(OperatorRun *run, const Job *job,
                                                  const json_t *resources)
{
    char *names = must(json_dumps(resources, JSON_COMPACT));
    run->store.wanted_names = names;
    RecordedResources selected = operator_run_record(run, job, resources);
    run->store.wanted_names = NULL;
    free(names);
    return selected;
}

RecordedResources operator_run_record_selected(OperatorRun *run, Job *job)
{
    json_t *resources = recorder_select(&run->recorder, &run->store);
    RecordedResources selected = record_with_named_inputs(run, job, resources);
    require_resources(&run->store, job, selected);
    json_decref(resources);
    return selected;
}

/* ---- Recordings for an audit ---- */

static Recorded for_catalog(const RecordedResource *resource, const Job *job)
{
    Recorded recorded = {.edition = edition_of(resource->resource)};
    if (resource->verdict)
        return (Recorded){NULL, resource->verdict, xstrdup(resource->reason), recorded.edition};
    if (job->arguments->command->bit == FIX && dig(resource->recording, "sandbox.waitedFor"))
        return (Recorded){
            NULL, VERDICT_UNCHECKED,
            xstrdup("the operator did not finish in the sandbox, so no patch rests on that run"),
            recorded.edition};
    recorded.recording = json_incref(resource->recording);
    return recorded;
}

static void add_to_catalog(const OperatorRun *run, Job *job, RecordedResources selected, bool all)
{
    RecordedResources audited = {0};
    for (size_t i = 0; i < selected.count; i++) {
        Identity name = name_of(selected.items[i].resource);
        if (!all && !is_kind_audited(selected, run, name.kind))
            continue;
        catalog_add_recorded(&job->catalog, run->store.cluster.inventory.context, name,
                             for_catalog(&selected.items[i], job));
        *APPEND(audited.items, audited.count) = selected.items[i];
    }
    if (job->arguments->recordings)
        job->saved_recordings +=
            save_recordings(job->arguments->recordings, audited, &job->results);
    free(audited.items);
}

/* The audit reads the live objects itself, so the source keeps only what the sandbox needs. */
static void record_into_catalog(OperatorRun *run, Job *job, const json_t *resources, bool all)
{
    RecordedResources selected = record_with_named_inputs(run, job, resources);
    add_to_catalog(run, job, selected, all);
    recorded_resources_free(&selected);
    live_forget(&run->store);
}

static void record_selected(OperatorRun *run, Job *job)
{
    json_t *resources = recorder_select(&run->recorder, &run->store);
    record_into_catalog(run, job, resources, false);
    const json_t *only =
        json_array_size(run->recorder.kinds) == 1 ? json_array_get(run->recorder.kinds, 0) : NULL;
    if (only)
        catalog_add_kind(&job->catalog, text_at(only, "apiVersion"), text_at(only, "kind"));
    json_decref(resources);
}

bool record_for_audit(OperatorRun *run, Job *job, const char *context)
{
    const Arguments *arguments = job->arguments;
    bool ok = open_in(run, job, arguments->files, arguments->complete, context);
    if (ok)
        record_selected(run, job);
    return ok;
}

void record_again(OperatorRun *run, Job *job, json_t *resource)
{
    json_t *resources = json_pack("[O]", resource);
    record_into_catalog(run, job, resources, true);
    json_decref(resources);
}

bool record_in_each_cluster(Job *job)
{
    ClustersOptions settings = job_clusters_options(job);
    json_t *all = settings.all_contexts ? client_contexts(&settings.client, &(Failure){""}) : NULL;
    size_t count = all ? json_array_size(all) : settings.contexts.count;
    bool has_run = false;
    for (size_t i = 0; i == 0 || i < count; i++) {
        OperatorRun run;
        has_run |= record_for_audit(&run, job,
                                    all     ? json_string_value(json_array_get(all, i))
                                    : count ? settings.contexts.items[i]
                                            : NULL);
        operator_run_close(&run);
    }
    json_decref(all);
    return has_run;
}
