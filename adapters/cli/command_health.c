/* Implements the health command, which tells whether objects have reached their desired state. */
#include "audit/resource_health.h"
#include "base/json.h"
#include "cli/job.h"
#include "inventory/lookup.h"

#define POLL_SECONDS 1.0

/* What a visit to each object needs. */
typedef struct {
    const Catalog *catalog;
    json_t *verdicts;
} Visit;

static void add_verdict(json_t *verdicts, const char *kind, const char *namespace, const char *name,
                        const char *status, const char *message)
{
    json_array_append_new(verdicts,
                          json_pack("{sososossso}", "kind", json_of_text(kind), "namespace",
                                    json_of_text(namespace), "name", json_of_text(name), "status",
                                    status, "message", json_of_text(message)));
}

static void add_health(const Catalog *catalog, const json_t *object, json_t *verdicts)
{
    specdrift_error error;
    Pool pool = {0};
    Health health = health_of_object(&pool, catalog, object, &error);
    add_verdict(verdicts, text_at(object, "kind"), text_at(object, "metadata.namespace"),
                text_at(object, "metadata.name"),
                health_words[health.level ? health.level : HEALTH_UNKNOWN],
                health.level ? health.message : error.message);
    pool_release(&pool);
}

static void add_visited_health(json_t *object, const RawObject *raw, void *context)
{
    (void)raw;
    const Visit *visit = context;
    add_health(visit->catalog, object, visit->verdicts);
}

static void add_resource_health(const Cluster *cluster, const Stored *resource, json_t *verdicts)
{
    Inspection inspection = inspect(&cluster->inventory, resource);
    if (!inspection.is_checked)
        results_add_error(cluster->results, "%s %s: %s", resource->kind, resource->name,
                          inspection.report->reason);
    if (inspection.input.resource)
        add_health(cluster->inventory.catalog, inspection.input.resource, verdicts);
    EACH_IN (object, inspection.report->objects) {
        Identity name = object->identity;
        if (object->health.level)
            add_verdict(verdicts, name.kind, name.namespace, name.name,
                        health_words[object->health.level], object->health.message);
        else if (object->action == ACTION_CREATE)
            add_verdict(verdicts, name.kind, name.namespace, name.name, "InProgress",
                        "it does not exist");
    }
    inspection_free(&inspection);
}

static void read_cluster_health(const Job *job, Cluster *cluster, json_t *verdicts)
{
    Words operands = job->arguments->operands;
    json_array_clear(verdicts);
    for (size_t i = 0; i < operands.count; i++) {
        const char *operand = operands.items[i];
        if (visit_cluster(cluster, operand, add_visited_health, &(Visit){&job->catalog, verdicts}))
            continue;
        /* With --wait, a missing object is no error, since it may still appear. */
        char *kind = xstrndup(operand, strcspn(operand, "/"));
        if (job->arguments->wait > 0)
            add_verdict(verdicts, kind,
                        cluster->selection.namespace ? cluster->selection.namespace : "",
                        operand + strlen(kind) + 1, "InProgress", "it does not exist");
        else
            results_add_error(cluster->results, "%s does not exist", operand);
        free(kind);
    }
    Matches resources = operands.count ? (Matches){0} : cluster_list(cluster, NULL);
    for (size_t i = 0; i < resources.count; i++)
        add_resource_health(cluster, resources.items[i], verdicts);
    free(resources.items);
}

static size_t count_status(const json_t *verdicts, const char *status)
{
    size_t count = 0;
    const json_t *verdict;
    EACH_ITEM (verdict, verdicts)
        count += same_text(text_at(verdict, "status"), status);
    return count;
}

static bool are_all_current(const json_t *verdicts)
{
    return json_array_size(verdicts) &&
           count_status(verdicts, "Current") == json_array_size(verdicts);
}

static void poll_until_current(Job *job, json_t *verdicts)
{
    ClustersOptions settings = job_clusters_options(job);
    Clusters clusters = clusters_open(&settings, &job->results);
    double deadline = seconds_now() + job->arguments->wait;
    while (clusters.count) {
        read_cluster_health(job, clusters.items, verdicts);
        if (are_all_current(verdicts) || count_status(verdicts, "Failed") ||
            json_array_size(job->results.errors) || seconds_now() >= deadline)
            break;
        show_progress("%zu of %zu are Current", count_status(verdicts, "Current"),
                      json_array_size(verdicts));
        double left = deadline - seconds_now();
        pause_unless(NULL, left < POLL_SECONDS ? left : POLL_SECONDS);
    }
    show_progress("%s", "");
    if (clusters.count && !json_array_size(verdicts) && cluster_check_namespace(clusters.items) &&
        !json_array_size(job->results.errors))
        results_add_error(&job->results, "no object is selected; name a kind, or use -n or -A");
    clusters_close(&clusters);
}

static void write_verdicts(FILE *out, const void *report)
{
    const json_t *verdict;
    EACH_ITEM (verdict, dig(report, "objects")) {
        char *label = label_of(name_in(verdict));
        put_line(out, "%-11s %s%s%s", text_at(verdict, "status"), label,
                 dig(verdict, "message") ? ": " : "", text_at(verdict, "message"));
        free(label);
    }
}

static int health(Job *job)
{
    const Arguments *arguments = job->arguments;
    if (arguments->files.count && arguments->operands.count) {
        complain("give kinds for a cluster, or -f for files, not both");
        return EXIT_INCOMPLETE;
    }
    json_t *verdicts = json_array();
    json_t *report = json_pack("{so}", "objects", verdicts);
    if (arguments->files.count)
        visit_files(arguments->files, &job->results, add_visited_health,
                    &(Visit){&job->catalog, verdicts});
    else
        poll_until_current(job, verdicts);
    json_t *verdict;
    EACH_ITEM (verdict, arguments->hide_values ? verdicts : NULL)
        json_object_del(verdict, "message");
    int status = job_conclude_with(job, report, write_verdicts, !are_all_current(verdicts));
    json_decref(report);
    return status;
}

int run_health(const Arguments *arguments)
{
    return run_job(arguments, health);
}
