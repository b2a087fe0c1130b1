/* Decides whether one object's patch is safe to send, and sends it. */
#include "fix/fix.h"
#include "fix/traffic.h"

bool has_patch(const json_t *object_entry)
{
    return json_at(object_entry, "patch") || json_at(object_entry, "patchWithheld");
}

static bool mentions(const json_t *json, const char *key, const char *name)
{
    const char *child_key;
    size_t i;
    json_t *child;
    json_object_foreach ((json_t *)json, child_key, child)
        if ((equal(child_key, key) &&
             (equal(json_string_value(child), name) || equal(text_at(child, "name"), name))) ||
            mentions(child, key, name))
            return true;
    json_array_foreach (json, i, child)
        if (mentions(child, key, name))
            return true;
    return false;
}

/* Pods that mount what does not exist cannot start. */
static bool needs_missing_object(const json_t *report, const json_t *finding)
{
    static const char *const references[][2] = {
        {"PersistentVolumeClaim", "claimName"},
        {"ConfigMap", "configMap"},
        {"ConfigMap", "configMapKeyRef"},
        {"Secret", "secretName"},
        {"Secret", "secretKeyRef"},
    };
    const json_t *expected = json_at(finding, "expected");
    size_t i;
    const json_t *other;
    json_array_foreach (json_at(report, "objects"), i, other)
        for (size_t j = 0; j < LENGTH_OF(references); j++) {
            const char *name = text_at(other, "name");
            if (equal(text_at(other, "action"), "create") &&
                equal(text_at(other, "kind"), references[j][0]) &&
                (mentions(expected, references[j][1], name) ||
                 (equal(json_string_value(expected), name) &&
                  strstr(text_at(finding, "path"), references[j][1]))))
                return true;
        }
    return false;
}

static bool is_among(const json_t *entries, const json_t *wanted)
{
    size_t i;
    const json_t *entry;
    json_array_foreach (entries, i, entry)
        if (equal(text_at(entry, "kind"), text_at(wanted, "kind")) &&
            equal(text_at(entry, "namespace"), text_at(wanted, "namespace")) &&
            equal(text_at(entry, "name"), text_at(wanted, "name")))
            return true;
    return false;
}

static bool awaits_workload(const json_t *report, const json_t *object_entry, const json_t *cleared)
{
    size_t i;
    const json_t *other;
    json_array_foreach (json_at(report, "objects"), i, other)
        if (runs_ahead_of(object_entry, other) && !is_among(cleared, other))
            return true;
    return false;
}

const char *reason_to_withhold(const json_t *report, const json_t *object_entry,
                               const json_t *cleared, const FixOptions *options)
{
    size_t i;
    const json_t *finding;
    json_array_foreach (json_at(object_entry, "findings"), i, finding) {
        if (json_at(finding, "destructive") && !options->allow_data_loss)
            return "the patch could lose data; --allow-data-loss sends it all the same";
        if (needs_missing_object(report, finding))
            return "the patch refers to an object that has to be created first";
    }
    if (awaits_workload(report, object_entry, cleared))
        return "it could lead to no pod or port until the workload is patched";
    return NULL;
}

json_t *in_patching_order(const json_t *report)
{
    json_t *ordered = json_array();
    size_t first_to_wait = 0;
    size_t i;
    json_t *object;
    json_array_foreach (json_at(report, "objects"), i, object)
        json_array_insert(ordered, steers_traffic(object) ? i : first_to_wait++, object);
    return ordered;
}

static bool resolve(const Cluster *cluster, Target *target, Failure *failure)
{
    return cluster_resolve(cluster, target, failure) == KIND_SERVED ||
           failed(failure, "the cluster does not serve %s of %s", target->kind,
                  target->api_version);
}

static bool have_same(const json_t *a, const json_t *b, const char *path)
{
    return json_at(a, path) == json_at(b, path) || json_equal(json_at(a, path), json_at(b, path));
}

Reply confirm_resource(const Cluster *cluster, const json_t *resource, Failure *failure)
{
    Target target = {
        .api_version = text_at(resource, "apiVersion"),
        .kind = text_at(resource, "kind"),
        .namespace = text_at(resource, "metadata.namespace"),
        .name = text_at(resource, "metadata.name"),
        .metadata_only = true,
    };
    if (!resolve(cluster, &target, failure))
        return REPLY_FAILED;
    json_t *current = NULL;
    Reply reply = client_get(cluster->client, &target, &current, failure);
    bool is_same = have_same(resource, current, "metadata.uid") &&
                   have_same(resource, current, "metadata.generation");
    json_decref(current);
    return reply == REPLY_OK && !is_same ? REPLY_STALE : reply;
}

Reply send_patch(const Cluster *cluster, const json_t *object_entry, bool dry_run, Failure *failure)
{
    ObjectName name = name_in(object_entry);
    Target target = {name.api_version, name.kind, NULL, name.namespace, name.name};
    target.metadata_only = equal(name.kind, "Secret");
    if (!resolve(cluster, &target, failure))
        return REPLY_FAILED;
    char *body;
    json_t *patched = NULL;
    specdrift_patch_encode(&body, json_at(object_entry, "patch"), NULL);
    Reply reply = client_patch(cluster->client, &target, must(body), dry_run, &patched, failure);
    json_decref(patched);
    specdrift_text_free(body);
    return reply;
}

/*
 * managedFields does not record who removed a field, so for a removal the most recent writer is the
 * best guess.
 */
const char *last_other_writer(const json_t *object_entry, const json_t *live)
{
    size_t i;
    const json_t *each;
    json_array_foreach (json_at(object_entry, "findings"), i, each)
        if (*text_at(each, "manager") && !equal(text_at(each, "manager"), "specdrift"))
            return text_at(each, "manager");
    const json_t *latest = NULL;
    json_array_foreach (json_at(live, "metadata.managedFields"), i, each)
        if (!equal(text_at(each, "manager"), "specdrift") &&
            !equal(text_at(each, "subresource"), "status") &&
            strcmp(text_at(each, "time"), text_at(latest, "time")) >= 0)
            latest = each;
    return latest ? text_at(latest, "manager") : "an unknown writer";
}

void set_outcome(json_t *object_entry, const char *outcome, const char *message)
{
    json_object_set_new(object_entry, "outcome", json_string(outcome));
    json_object_del(object_entry, "outcomeReason");
    if (message)
        json_object_set_new(object_entry, "outcomeReason", json_of_text(message));
}

bool shares_finding(const json_t *before, const json_t *after)
{
    size_t i;
    size_t j;
    const json_t *a;
    const json_t *b;
    json_array_foreach (json_at(before, "findings"), i, a)
        json_array_foreach (json_at(after, "findings"), j, b)
            if (have_same(a, b, "path") && have_same(a, b, "expected"))
                return true;
    return false;
}
