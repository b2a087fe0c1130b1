/* Implements the doctor command, which tells what a CRD does to status writes. */
#include "cli/job.h"
#include "inventory/lookup.h"
#include "kinds/shape.h"
#include "recording/recording.h"
#include "report/diagnosis.h"
#include "secrets/mask.h"

#define CRD_KIND "CustomResourceDefinition"
#define CRDS "customresourcedefinitions.apiextensions.k8s.io"

/* A dump may be large, and a CRD may follow its resources. So these wait as compressed text. */
typedef struct {
    Compressed *text;
    char *file;
    Position position;
} Kept;

typedef struct {
    Job *job;
    json_t *shipped; /* The CRDs from --expect, by name. */
    json_t *crds;
    Compressor *compressor;
    Kept *crd_origins; /* One for each of `crds`, with no text. */
    size_t crd_count;
    Kept *resources;
    size_t resource_count;
    json_t *report;
    bool found;
} Doctor;

static bool is_crd(const json_t *object)
{
    return same_text(text_at(object, "kind"), CRD_KIND);
}

static void keep_shipped(json_t *object, const RawObject *raw, void *context)
{
    (void)raw;
    if (is_crd(object))
        json_object_set(((Doctor *)context)->shipped, text_at(object, "metadata.name"), object);
}

static void report_error(const Doctor *doctor, const json_t *object, const Kept *origin,
                         specdrift_error *error)
{
    Failure failure;
    catalog_hide_cause(&doctor->job->catalog, error);
    failed_in_file(&failure, origin->file, origin->position, error);
    results_add_error(&doctor->job->results, "%s %s: %s",
                      is_crd(object) ? "the CRD" : text_at(object, "kind"),
                      text_at(object, "metadata.name"), failure.message);
}

static void keep_object(json_t *object, const RawObject *raw, void *context)
{
    Doctor *doctor = context;
    Words names = doctor->job->arguments->operands;
    if (is_crd(object) && (!names.count || has_word(names, text_at(object, "metadata.name")))) {
        json_array_append(doctor->crds, object);
        *APPEND(doctor->crd_origins, doctor->crd_count) =
            (Kept){NULL, xstrdup(raw->file), raw->position};
    } else if (!is_crd(object) && is_custom_group(text_at(object, "apiVersion"))) {
        char *text = must(json_dumps(object, JSON_COMPACT));
        *APPEND(doctor->resources, doctor->resource_count) =
            (Kept){compress_text(doctor->compressor, text, strlen(text)), xstrdup(raw->file),
                   raw->position};
        free(text);
    }
}

static json_t *parse_kept(const Kept *kept)
{
    Buffer text = {0};
    decompress_text(kept->text, &text);
    json_t *object = must(json_loadb(text.bytes, text.length, JSON_ALLOW_NUL, NULL));
    buffer_free(&text);
    return object;
}

static void free_kept(Kept *all, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(all[i].text);
        free(all[i].file);
    }
    free(all);
}

static void fetch_crd(Doctor *doctor, const Cluster *cluster, const char *name)
{
    char *operand = xprintf(CRDS "/%s", name);
    if (!visit_cluster(cluster, operand, keep_object, doctor))
        results_add_error(cluster->results, "the CRD %s is not installed%s", name,
                          strchr(name, '.') ? "" : "; a CRD's name is PLURAL.GROUP");
    free(operand);
}

/* With -n or -A, the existing resources are used to predict what a status write would do. */
static void fetch_resources(Doctor *doctor, const Cluster *cluster)
{
    const json_t *crd;
    EACH_ITEM (crd, doctor->crds)
        visit_cluster(cluster, text_at(crd, "metadata.name"), keep_object, doctor);
}

static void read_cluster(Doctor *doctor)
{
    Job *job = doctor->job;
    const Arguments *arguments = job->arguments;
    ClustersOptions settings = job_clusters_options(job);
    Clusters clusters = clusters_open(&settings, &job->results);
    const char *name;
    const json_t *crd;
    for (size_t i = 0; clusters.count && i < arguments->operands.count; i++)
        fetch_crd(doctor, clusters.items, arguments->operands.items[i]);
    if (clusters.count && !arguments->operands.count) {
        json_object_foreach (doctor->shipped, name, crd)
            fetch_crd(doctor, clusters.items, name);
        if (!arguments->expect)
            visit_cluster(clusters.items, CRDS, keep_object, doctor);
    }
    if (clusters.count && (arguments->namespace || arguments->all_namespaces) &&
        cluster_check_namespace(clusters.items))
        fetch_resources(doctor, clusters.items);
    clusters_close(&clusters);
}

static void diagnose(Doctor *doctor, const json_t *crd, const Kept *origin)
{
    const char *name = text_at(crd, "metadata.name");
    json_t *diagnosis;
    specdrift_error error;
    if (specdrift_crd_diagnose(&diagnosis, crd, json_object_get(doctor->shipped, name), &error))
        report_error(doctor, crd, origin, &error);
    const json_t *version;
    json_t *problem;
    EACH_ITEM (version, dig(diagnosis, "versions"))
        EACH_ITEM (problem, dig(version, "problems")) {
            doctor->found |= !same_text(text_at(problem, "severity"), "info");
            if (doctor->job->arguments->hide_values && json_object_del(problem, "patch") == 0)
                json_object_set(problem, "patchWithheld", json_true());
        }
    json_array_append_new(dig(doctor->report, "crds"), diagnosis);
}

static bool is_stored_whole(const json_t *write)
{
    const json_t *code = dig(write, "code");
    return !code || (json_integer_value(code) == 200 && !json_array_size(dig(write, "pruned")));
}

static void hide_values_in(json_t *write)
{
    json_object_del(write, "storedStatus");
    json_object_del(write, "message");
}

static json_t *mask_job(Pool *pool, const void *prediction)
{
    CompareContext context = {pool, .secrets = new_object(pool)};
    learn_secrets_of_spec(&context, dig(prediction, "update.storedStatus"));
    learn_secrets_of_spec(&context, dig(prediction, "updateStatus.storedStatus"));
    Masker masker = masker_new(pool, context.secrets);
    return (json_t *)mask_value(&masker, prediction);
}

/* A status may hold a password, or an address that has one. It takes over the prediction. */
static json_t *without_secrets(json_t *prediction)
{
    json_t *masked;
    pool_run_json(&masked, mask_job, prediction, NULL);
    json_decref(prediction);
    return must(masked);
}

static void predict(Doctor *doctor, const json_t *crd, const json_t *resource, const Kept *origin)
{
    json_t *prediction;
    specdrift_error error;
    if (specdrift_status_predict(&prediction, crd, resource, &error)) {
        report_error(doctor, resource, origin, &error);
        return;
    }
    bool has_subresource = json_integer_value(dig(prediction, "updateStatus.code")) != 404;
    doctor->found |= json_array_size(dig(prediction, "prunedSpec")) ||
                     !is_stored_whole(dig(prediction, has_subresource ? "updateStatus" : "update"));
    if (doctor->job->arguments->hide_values) {
        hide_values_in(dig(prediction, "update"));
        hide_values_in(dig(prediction, "updateStatus"));
    }
    json_t *entry =
        json_pack("{ssssssss}", "apiVersion", text_at(resource, "apiVersion"), "kind",
                  text_at(resource, "kind"), "namespace", text_at(resource, "metadata.namespace"),
                  "name", text_at(resource, "metadata.name"));
    json_object_update_new(
        entry, doctor->job->arguments->show_secrets ? prediction : without_secrets(prediction));
    json_array_append_new(dig(doctor->report, "resources"), entry);
}

static void examine(Doctor *doctor)
{
    Results *results = &doctor->job->results;
    bool has_compared = false;
    for (size_t i = 0; i < doctor->crd_count; i++) {
        const json_t *object = json_array_get(doctor->crds, i);
        diagnose(doctor, object, &doctor->crd_origins[i]);
        has_compared |= json_object_get(doctor->shipped, text_at(object, "metadata.name")) != NULL;
    }
    for (size_t i = 0; i < doctor->resource_count; i++) {
        json_t *resource = parse_kept(&doctor->resources[i]);
        const json_t *crd = crd_for(doctor->crds, resource);
        if (crd)
            predict(doctor, crd, resource, &doctor->resources[i]);
        json_decref(resource);
    }
    if (json_array_size(results->errors))
        return;
    if (!json_array_size(doctor->crds))
        results_add_error(results, "there is no " CRD_KIND " to examine");
    else if (doctor->job->arguments->expect && !has_compared)
        results_add_error(results, "%s holds no CRD of the same name as one that was examined",
                          doctor->job->arguments->expect);
}

static int examine_crds(Job *job)
{
    const Arguments *arguments = job->arguments;
    Doctor doctor = {job, json_object(), json_array(), compressor_new(),
                     .report = json_pack("{s[]s[]}", "crds", "resources")};
    if (arguments->expect)
        visit_files((Words){(const char *[]){arguments->expect}, 1}, &job->results, keep_shipped,
                    &doctor);
    if (arguments->files.count)
        visit_files(arguments->files, &job->results, keep_object, &doctor);
    else
        read_cluster(&doctor);
    examine(&doctor);
    int status = job_conclude_with(job, doctor.report, write_diagnosis, doctor.found);
    json_decref(doctor.shipped);
    json_decref(doctor.crds);
    free_kept(doctor.crd_origins, doctor.crd_count);
    free_kept(doctor.resources, doctor.resource_count);
    compressor_free(doctor.compressor);
    json_decref(doctor.report);
    return status;
}

int run_doctor(const Arguments *arguments)
{
    return run_job(arguments, examine_crds);
}
