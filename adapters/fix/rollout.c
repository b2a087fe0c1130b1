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
static Health health_of_rollout(Pool *pool, const Catalog *catalog, const json_t *live,
                                specdrift_error *error)
{
    json_int_t outdated = json_integer_value(dig(live, "status.replicas")) -
                          json_integer_value(dig(live, "status.updatedReplicas"));
    bool is_seen =
        json_equal(dig(live, "status.observedGeneration"), dig(live, "metadata.generation"));
    if (same_text(text_at(live, "kind"), "StatefulSet") &&
        same_text(text_at(live, "spec.updateStrategy.type"), "OnDelete") &&
        (outdated > 0 || !is_seen))
        return (Health){HEALTH_IN_PROGRESS, "its pods are updated only when somebody deletes them"};
    return health_of_object(pool, catalog, live, error);
}

static Health read_health(Pool *pool, const Cluster *cluster, Identity object)
{
    const Catalog *catalog = cluster->inventory.catalog;
    json_t *live;
    Health health = {HEALTH_NONE};
    Failure failure;
    specdrift_error error;
    if (read_object(&(LiveResource){cluster}, object, &live, &failure) == REPLY_OK &&
        !(health = health_of_rollout(pool, catalog, live, &error)).level) {
        catalog_hide_cause(catalog, &error);
        failed(&failure, "%s", error.message);
    }
    if (!health.level)
        cluster_fail(cluster, &failure);
    json_decref(live);
    return health;
}

static void poll_object(Poll *poll, Report *report, ReportObject *object)
{
    const Cluster *cluster = clusters_find(poll->clusters, report->context);
    Health health = read_health(&report->pool, cluster, object->identity);
    poll->has_failed |= !health.level || health.level == HEALTH_FAILED;
    object->health = health.level ? health : object->health;
    if (health.level <= HEALTH_CURRENT)
        return;
    char *label = label_of(object->identity);
    json_array_append_new(
        poll->unfinished,
        json_sprintf("%sthe rollout of %s %s", cluster->prefix, label,
                     health.level == HEALTH_FAILED ? "has failed" : "has not finished"));
    free(label);
}

static void poll_resource(Report *report, void *context)
{
    Poll *poll = context;
    EACH_IN (object, report->objects)
        if (object->outcome == OUTCOME_APPLIED && !is_stopped(poll->stop))
            poll_object(poll, report, object);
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
    const json_t *sentence;
    EACH_ITEM (sentence, poll.unfinished)
        complain("%s", json_string_value(sentence));
    bool is_complete = !poll.has_failed && !json_array_size(poll.unfinished);
    json_decref(poll.unfinished);
    return is_complete;
}
