/* Asks the server which of an audit's findings it would keep, and stores nothing. */
#include "fix/server_side.h"

#include "fix/admission.h"
#include "fix/drifted.h"
#include "fix/findings.h"
#include "fix/step.h"

/* Returns false if the object has changed since it was read. */
static bool try_object(const Subject *subject, json_t *entry, const json_t *object)
{
    Answer answer = try_patch(subject, object);
    Reply reply = answer.reply;
    note_admitted(entry, object, answer.report);
    if (reply == REPLY_FORBIDDEN || reply == REPLY_FAILED) {
        failed(&answer.failure, "--server-side could not try a patch, so its findings stay: %s",
               answer.failure.message);
        cluster_fail(subject->cluster, &answer.failure);
    }
    answer_free(&answer);
    return reply != REPLY_STALE;
}

static bool try_objects(Cluster *cluster, json_t *entry)
{
    Failure ignored;
    Inspection now = inspect_afresh(cluster, entry, &ignored);
    bool is_current = true;
    size_t i;
    const json_t *object;
    json_array_foreach (json_at(report_of(&now), "objects"), i, object)
        if (has_patch(object) && has_patch(entry_for_object(entry, name_in(object))))
            is_current &= try_object(&(Subject){cluster, &now}, entry, object);
    inspection_free(&now);
    return is_current;
}

static void try_resource(json_t *entry, void *clusters)
{
    Cluster *cluster = clusters_find(clusters, text_at(entry, "context"));
    for (int attempt = 1; attempt <= MAX_ATTEMPTS && has_any_patch(entry); attempt++)
        if (try_objects(cluster, entry))
            return;
}

void audit_server_side(const Clusters *clusters, Results *results)
{
    update_drifted(results, try_resource, (void *)clusters);
}
