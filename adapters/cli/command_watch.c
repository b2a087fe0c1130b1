/* Implements --watch for the audit and fix commands. */
#include "cli/job.h"
#include "report/hidden_values.h"
#include "watch/loop.h"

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
    const Job *job;
    bool has_failed;
} Watching;

static bool announce(const json_t *entry, void *context)
{
    Watching *watching = context;
    json_t *shown = watching->job->arguments->hide_values ? entry_without_values(entry)
                                                          : json_incref((json_t *)entry);
    char stamp[32];
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    if (equal(watching->job->arguments->output, "json")) {
        json_t *line = json_pack("{ss}", "time", stamp);
        json_object_update(line, shown);
        put_json(stdout, line, JSON_COMPACT);
        json_decref(line);
    } else {
        printf("%s ", stamp);
        write_event_line(stdout, shown);
    }
    json_decref(shown);
    watching->has_failed |= !flush_stdout();
    return !watching->has_failed;
}

static bool publish(const Results *results, void *context)
{
    Watching *watching = context;
    if (watching->job->arguments->output_file)
        watching->has_failed |= !job_write_report(watching->job, results);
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
    complain("there is nothing to watch: no known operator is installed in the cluster");
    return false;
}

int job_watch(Job *job, const FixOptions *fix)
{
    const Arguments *arguments = job->arguments;
    if (!arguments->output_file && !equal(arguments->output, "text") &&
        !equal(arguments->output, "json")) {
        complain("with --watch, -o %s needs --output-file", arguments->output);
        return EXIT_INCOMPLETE;
    }
    ClustersOptions settings = job_clusters_options(job);
    settings.client.stop = &stop;
    signal(SIGINT, ask_to_stop);
    signal(SIGTERM, ask_to_stop);
    Clusters clusters = clusters_open(&settings, &job->results);
    Watching watching = {job, !clusters.count || !cluster_check_namespace(clusters.items) ||
                                  !has_known_operator(clusters.items)};
    if (!watching.has_failed) {
        cluster_inspect_crds(clusters.items);
        watch_cluster(clusters.items,
                      &(WatchOptions){settings.settle, fix, announce, publish, &watching,
                                      arguments->server_side},
                      &stop);
    }
    clusters_close(&clusters);
    return watching.has_failed ? EXIT_INCOMPLETE : EXIT_CLEAN;
}
