/* Asks the server which of an audit's findings it would keep, and stores nothing. */
#include "fix/server_side.h"

#include "fix/admission.h"
#include "fix/drifted.h"
#include "fix/findings.h"
#include "fix/step.h"

/* Returns false if the object has changed since it was read. */
static bool try_object(const LiveResource *resource, const ReportObject *object)
{
    Answer answer = try_patch(resource, object);
    Reply reply = answer.reply;
    heed_admission(resource, object, answer.report);
    if (reply == REPLY_FORBIDDEN || reply == REPLY_FAILED) {
        failed(&answer.failure, "--server-side could not try a patch, so its findings stay: %s",
               answer.failure.message);
        cluster_fail(resource->cluster, &answer.failure);
    }
    answer_free(&answer);
    return reply != REPLY_STALE;
}

static bool try_objects(Cluster *cluster, Report *stored)
{
    Inspection now = inspect_afresh(cluster, stored);
    bool is_current = true;
    EACH_IN (object, now.report->objects)
        if (has_patch(object) && has_patch(report_object(stored, object->identity)))
            is_current &= try_object(&(LiveResource){cluster, &now}, object);
    take_admitted(stored, &now);
    if (now.admitted && !now.shown->needs_updating)
        take_verdict(stored, &now);
    inspection_free(&now);
    return is_current;
}

static void try_resource(Report *stored, void *clusters)
{
    Cluster *cluster = clusters_find(clusters, stored->context);
    for (int attempt = 1; attempt <= MAX_ATTEMPTS && has_any_patch(stored); attempt++)
        if (try_objects(cluster, stored))
            return;
}

void audit_server_side(const Clusters *clusters, Results *results)
{
    update_drifted(results, try_resource, (void *)clusters);
}
