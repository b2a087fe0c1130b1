/* Implements --watch for the audit and fix commands. */
#include "audit/waivers.h"
#include "cli/no_spec.h"
#include "watch/loop.h"
#include "watch/metrics_server.h"

#include <signal.h>
#include <time.h>

/* This is global because a signal handler can reach nothing else. */
static atomic_bool stop;

static void ask_to_stop(int number)
{
    (void)number;
    stop = true;
}

typedef struct {
    Job *job;
    MetricsServer *server; /* NULL without --listen. */
    bool has_failed;
} Watching;

static bool announce(const Report *report, void *context)
{
    Watching *watching = context;
    json_t *shown = json_of_report(report, watching->job->arguments->hide_values ? SHOW_NO_VALUES
                                                                                 : report->showing);
    char stamp[32];
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    if (same_text(watching->job->arguments->output, "json")) {
        json_t *line = json_pack("{ss}", "time", stamp);
        json_object_update(line, shown);
        put_json(stdout, line, JSON_COMPACT);
        json_decref(line);
    } else {
        printf("%s ", stamp);
        Report *read = report_of_json(json_incref(shown));
        write_event_line(stdout, read);
        specdrift_report_free(read);
    }
    json_decref(shown);
    watching->has_failed |= !flush_stdout();
    return !watching->has_failed;
}

static void serve_metrics(const Watching *watching, const Results *results)
{
    char *metrics = NULL;
    size_t length;
    FILE *out = must(open_memstream(&metrics, &length));
    job_write_as(watching->job, out, write_prometheus, results);
    fclose(out);
    metrics_server_publish(watching->server, metrics);
}

/* Each warning is printed once, when it first applies. */
static void warn_of_waivers(Job *job, Results *results)
{
    json_t *before = json_copy(results->waiver_warnings);
    review_waivers(results, &job->catalog, &job->selection);
    const json_t *warning;
    EACH_ITEM (warning, results->waiver_warnings)
        if (!has_item(before, warning))
            complain("warning: %s", json_string_value(warning));
    json_decref(before);
}

static bool publish(Results *results, void *context)
{
    Watching *watching = context;
    Job *job = watching->job;
    warn_of_waivers(job, results);
    if (!results_count(results).errors)
        job->style.last_success = time(NULL);
    if (watching->server)
        serve_metrics(watching, results);
    if (job->arguments->output_file)
        watching->has_failed |= !job_write_report(job, results);
    return !watching->has_failed;
}

static bool has_known_operator(const Cluster *cluster)
{
    const Catalog *catalog = cluster->inventory.catalog;
    for (size_t i = 0; i < catalog->count; i++) {
        Target target;
        Failure ignored;
        if (cluster_resources_target(cluster, &catalog->operators[i], &target, &ignored) ==
            KIND_SERVED)
            return true;
    }
    return false;
}

static bool start_serving(Watching *watching, const char *address)
{
    Failure failure;
    watching->server = metrics_server_start(address, &failure);
    if (watching->server)
        complain("serving /metrics and /healthz on port %u", metrics_server_port(watching->server));
    else
        complain("%s", failure.message);
    return watching->server;
}

typedef struct {
    OperatorRun run;
    Job *job;
} Recording;

static void record(json_t *resource, void *context)
{
    Recording *recording = context;
    record_again(&recording->run, recording->job, resource);
}

static int watch(Job *job, const FixOptions *fix, Recording *recording)
{
    const Arguments *arguments = job->arguments;
    Watching watching = {job};
    if (arguments->listen && !start_serving(&watching, arguments->listen))
        return EXIT_INCOMPLETE;
    ClustersOptions settings = job_clusters_options(job);
    settings.client.stop = &stop;
    signal(SIGINT, ask_to_stop);
    signal(SIGTERM, ask_to_stop);
    Clusters clusters = clusters_open(&settings, &job->results);
    watching.has_failed = !clusters.count || !cluster_check_namespace(clusters.items);
    if (!watching.has_failed) {
        if (!has_known_operator(clusters.items))
            complain("no known operator is installed in the cluster; waiting for one");
        watch_cluster(clusters.items,
                      &(WatchOptions){settings.settle, fix, announce, publish, &watching,
                                      arguments->server_side, recording ? record : NULL, recording},
                      &stop);
    }
    clusters_close(&clusters);
    metrics_server_stop(watching.server);
    return watching.has_failed ? EXIT_INCOMPLETE : EXIT_CLEAN;
}

int job_watch(Job *job, const FixOptions *fix)
{
    const Arguments *arguments = job->arguments;
    if (!arguments->output_file && !same_text(arguments->output, "text") &&
        !same_text(arguments->output, "json")) {
        complain("with --watch, -o %s needs --output-file", arguments->output);
        return EXIT_INCOMPLETE;
    }
    if (arguments->fail_on.count) {
        complain("--fail-on does not go with --watch, whose exit status does not depend on what "
                 "it finds; leave it out, and alert on the metrics of --listen");
        return EXIT_INCOMPLETE;
    }
    if (!arguments->operator_command)
        return watch(job, fix, NULL);
    Recording recording = {.job = job};
    int status =
        record_for_audit(&recording.run, job, NULL) ? watch(job, fix, &recording) : EXIT_INCOMPLETE;
    operator_run_close(&recording.run);
    return status;
}
