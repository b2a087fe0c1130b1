/* Polls the health of the patched objects until their rollouts have ended. */
#include "fix/rollout.h"

#include "audit/resource_health.h"
#include "fix/drifted.h"
#include "fix/outcome.h"
#include "report/formats.h"
#include "support/terminal.h"

#define POLL_SECONDS 1.0

/* One reading of all the patched objects. */
typedef struct {
    const Clusters *clusters;
    const atomic_bool *stop;
    json_t *unfinished; /* A sentence on each object that is not Current. */
    bool has_failed;
} Poll;

/* kstatus calls an OnDelete StatefulSet Current whatever its pods run, but a rollout is not done
 * then. */
static json_t *health_of_rollout(const Catalog *catalog, const json_t *live, specdrift_error *error)
{
    json_int_t outdated = json_integer_value(json_at(live, "status.replicas")) -
                          json_integer_value(json_at(live, "status.updatedReplicas"));
    bool is_seen = json_equal(json_at(live, "status.observedGeneration"),
                              json_at(live, "metadata.generation"));
    if (equal(text_at(live, "kind"), "StatefulSet") &&
        equal(text_at(live, "spec.updateStrategy.type"), "OnDelete") && (outdated > 0 || !is_seen))
        return json_pack("{ssss}", "status", "InProgress", "message",
                         "its pods are updated only when somebody deletes them");
    return health_of_object(catalog, live, error);
}

static json_t *read_health(const Cluster *cluster, const json_t *shown)
{
    const Catalog *catalog = cluster->inventory.catalog;
    json_t *live;
    json_t *health = NULL;
    Failure failure;
    specdrift_error error;
    if (read_object(&(Subject){cluster}, shown, &live, &failure) == REPLY_OK &&
        !(health = health_of_rollout(catalog, live, &error))) {
        catalog_hide_cause(catalog, &error);
        failed(&failure, "%s", error.message);
    }
    if (!health)
        cluster_fail(cluster, &failure);
    json_decref(live);
    return health;
}

static void poll_object(Poll *poll, const Cluster *cluster, json_t *shown)
{
    json_t *health = read_health(cluster, shown);
    const char *status = text_at(health, "status");
    poll->has_failed |= !health || equal(status, "Failed");
    if (!health)
        return;
    json_object_set_new(shown, "health", health);
    if (equal(status, "Current"))
        return;
    char *label = label_of(shown);
    json_array_append_new(
        poll->unfinished,
        json_sprintf("%sthe rollout of %s %s", cluster->prefix, label,
                     equal(status, "Failed") ? "has failed" : "has not finished"));
    free(label);
}

static void poll_resource(json_t *entry, void *context)
{
    Poll *poll = context;
    size_t i;
    json_t *shown;
    json_array_foreach (json_at(entry, "objects"), i, shown)
        if (has_outcome(shown, "applied") && !is_stopped(poll->stop))
            poll_object(poll, clusters_find(poll->clusters, text_at(entry, "context")), shown);
}

bool follow_rollouts(const Clusters *clusters, Results *results, double seconds,
                     const atomic_bool *stop)
{
    Poll poll = {clusters, stop, json_array()};
    double deadline = seconds_now() + seconds;
    for (bool goes_on = true; goes_on;) {
        json_array_clear(poll.unfinished);
        update_drifted(results, poll_resource, &poll);
        size_t count = json_array_size(poll.unfinished);
        double left = deadline - seconds_now();
        show_progress("Waiting for %zu rollout%s", count, plural_s(count));
        goes_on = count && !poll.has_failed && left > 0 &&
                  pause_unless(stop, left < POLL_SECONDS ? left : POLL_SECONDS);
    }
    show_progress("%s", "");
    size_t i;
    const json_t *sentence;
    json_array_foreach (poll.unfinished, i, sentence)
        complain("%s", json_string_value(sentence));
    bool is_complete = !poll.has_failed && !json_array_size(poll.unfinished);
    json_decref(poll.unfinished);
    return is_complete;
}
