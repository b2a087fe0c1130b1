/* Does for a trial's objects what the kubelet and the built-in controllers would. */
#include "sandbox/internal.h"

#include "recording/objects.h"

/* Any fixed time will do, and it keeps two runs alike. */
#define LONG_AGO "2020-01-01T00:00:00Z"
#define WAKING_MANAGER "specdrift-wake-up"

/* ---- The status that each kind ends up with. NULL: the object has it already. ---- */

static json_t *true_condition(const char *type, const char *reason)
{
    return json_pack("{ssssssss}", "type", type, "status", "True", "reason", reason,
                     "lastTransitionTime", LONG_AGO);
}

static json_t *replicated_status(const json_t *workload)
{
    json_int_t generation = json_integer_value(json_at(workload, "metadata.generation"));
    if (json_integer_value(json_at(workload, "status.observedGeneration")) == generation)
        return NULL;
    json_int_t count = json_integer_value(json_at(workload, "spec.replicas"));
    return json_pack("{sIsIsIsIsI}", "observedGeneration", generation, "replicas", count,
                     "readyReplicas", count, "availableReplicas", count, "updatedReplicas", count);
}

static json_t *deployment_status(const json_t *deployment)
{
    json_t *status = replicated_status(deployment);
    json_object_set_new(status, "conditions",
                        json_pack("[oo]", true_condition("Available", "MinimumReplicasAvailable"),
                                  true_condition("Progressing", "NewReplicaSetAvailable")));
    return status;
}

static json_t *stateful_set_status(const json_t *set)
{
    json_t *status = replicated_status(set);
    json_object_set(status, "currentReplicas", json_at(status, "replicas"));
    json_object_set(status, "currentRevision", json_at(set, "metadata.name"));
    json_object_set(status, "updateRevision", json_at(set, "metadata.name"));
    return status;
}

static json_t *daemon_set_status(const json_t *set)
{
    json_t *generation = json_at(set, "metadata.generation");
    if (json_equal(json_at(set, "status.observedGeneration"), generation))
        return NULL;
    return json_pack("{sOsisisisisi}", "observedGeneration", generation, "desiredNumberScheduled",
                     1, "currentNumberScheduled", 1, "updatedNumberScheduled", 1, "numberReady", 1,
                     "numberAvailable", 1);
}

static json_t *job_status(const json_t *job)
{
    if (json_at(job, "status.conditions") || json_is_true(json_at(job, "spec.suspend")))
        return NULL;
    return json_pack("{sssssis[oo]}", "startTime", LONG_AGO, "completionTime", LONG_AGO,
                     "succeeded", 1, "conditions",
                     true_condition("SuccessCriteriaMet", "CompletionsReached"),
                     true_condition("Complete", "CompletionsReached"));
}

static json_t *pod_status(const json_t *pod)
{
    if (!equal(text_at(pod, "status.phase"), "Pending"))
        return NULL;
    if (!equal(text_at(pod, "spec.restartPolicy"), "Always"))
        return json_pack("{ss}", "phase", "Succeeded");
    return json_pack("{sss[o]}", "phase", "Running", "conditions", true_condition("Ready", ""));
}

static json_t *claim_status(const json_t *claim)
{
    json_t *requests = json_at(claim, "spec.resources.requests");
    if (json_equal(json_at(claim, "status.capacity"), requests))
        return NULL;
    return json_pack("{sssO*sO*}", "phase", "Bound", "capacity", requests, "accessModes",
                     json_at(claim, "spec.accessModes"));
}

/* It serves for the Certificates and the Issuers of cert-manager. */
static json_t *issued_status(const json_t *object)
{
    json_t *generation = json_at(object, "metadata.generation");
    if (json_equal(json_at(find_condition(object, "Ready"), "observedGeneration"), generation))
        return NULL;
    json_t *ready = true_condition("Ready", "Ready");
    json_object_set(ready, "observedGeneration", generation);
    return json_pack("{s[o]}", "conditions", ready);
}

/* A router chooses the host if the Route does not. The uid makes that differ between runs. */
static json_t *route_status(const json_t *route)
{
    json_t *host = json_at(route, *text_at(route, "spec.host") ? "spec.host" : "metadata.uid");
    if (json_equal(json_at(json_array_get(json_at(route, "status.ingress"), 0), "host"), host))
        return NULL;
    return json_pack("{s[{sOsss[o]}]}", "ingress", "host", host, "routerName", "default",
                     "conditions", true_condition("Admitted", "Admitted"));
}

typedef struct {
    const char *api_version;
    const char *kind;
    json_t *(*status)(const json_t *object);
} StandIn;

static const StandIn STAND_INS[] = {
    {"apps/v1", "Deployment", deployment_status},
    {"apps/v1", "StatefulSet", stateful_set_status},
    {"apps/v1", "DaemonSet", daemon_set_status},
    {"batch/v1", "Job", job_status},
    {"v1", "Pod", pod_status},
    {"v1", "PersistentVolumeClaim", claim_status},
    {"cert-manager.io/v1", "Certificate", issued_status},
    {"cert-manager.io/v1", "Issuer", issued_status},
    {"route.openshift.io/v1", "Route", route_status},
};

static const StandIn *stand_in_for(const json_t *object)
{
    for (size_t i = 0; i < LENGTH_OF(STAND_INS); i++)
        if (equal(text_at(object, "kind"), STAND_INS[i].kind) &&
            equal(text_at(object, "apiVersion"), STAND_INS[i].api_version))
            return &STAND_INS[i];
    return NULL;
}

/* ---- Writing ---- */

/* It takes over `body`. */
static bool write_entry(Api *api, Journal *journal, const json_t *entry, const char *method,
                        const char *suffix, json_t *body)
{
    char *path = xprintf("%s%s", text_at(entry, "path"), suffix);
    json_t *answer = send_write(api, journal, WRITER_STAND_IN, method, path, body, &(Failure){0});
    json_decref(body);
    free(path);
    /* A CRD's schema may prune all that was written, and then there is nothing to notice. */
    bool ok = answer && !(equal(method, "PATCH") && json_equal(answer, json_at(entry, "object")));
    json_decref(answer);
    return ok;
}

/* The finalizers that stay once the built-in controllers have removed theirs. */
static json_t *foreign_finalizers(const json_t *object)
{
    json_t *kept = json_array(), *finalizer;
    EACH_ITEM (finalizer, json_at(object, "metadata.finalizers")) {
        const char *name = json_string_value(finalizer);
        if (!has_prefix(name, "kubernetes.io/") && !equal(name, "foregroundDeletion") &&
            !equal(name, "orphan"))
            json_array_append(kept, finalizer);
    }
    return kept;
}

/* This is what propagationPolicy: Orphan asks for. */
static void release_dependents(Api *api, Journal *journal, const json_t *owner)
{
    json_t *entries = journal_objects(journal), *entry, *reference;
    EACH_ITEM (entry, entries) {
        const json_t *references = json_at(entry, "object.metadata.ownerReferences");
        json_t *kept = json_array();
        EACH_ITEM (reference, references)
            if (!json_equal(json_at(reference, "uid"), json_at(owner, "metadata.uid")))
                json_array_append(kept, reference);
        if (json_array_size(kept) < json_array_size(references))
            write_entry(api, journal, entry, "PATCH", "",
                        json_pack("{s{sO}}", "metadata", "ownerReferences", kept));
        json_decref(kept);
    }
    json_decref(entries);
}

static bool finish_deletion(Api *api, Journal *journal, const json_t *entry)
{
    const json_t *object = json_at(entry, "object");
    if (has_text_item(json_at(object, "metadata.finalizers"), "orphan"))
        release_dependents(api, journal, object);
    json_t *kept = foreign_finalizers(object);
    json_t *patch = json_pack("{s{so}}", "metadata", "finalizers", kept);
    if (!json_equal(kept, json_at(object, "metadata.finalizers")))
        return write_entry(api, journal, entry, "PATCH", "", patch);
    json_decref(patch);
    return false;
}

static bool attend_to(Api *api, Journal *journal, const json_t *entry)
{
    const json_t *object = json_at(entry, "object");
    if (json_at(object, "metadata.deletionTimestamp"))
        return finish_deletion(api, journal, entry);
    if (json_is_true(json_at(entry, "orphaned")))
        return write_entry(api, journal, entry, "DELETE", "?propagationPolicy=Background", NULL);
    const StandIn *stand_in = stand_in_for(object);
    json_t *status = stand_in ? stand_in->status(object) : NULL;
    return status && write_entry(api, journal, entry, "PATCH", "/status",
                                 json_pack("{so}", "status", status));
}

bool run_stand_ins(Api *api, Journal *journal)
{
    json_t *entries = journal_objects(journal), *entry;
    bool is_noticed = false;
    EACH_ITEM (entry, entries)
        if (attend_to(api, journal, entry))
            is_noticed |= json_is_true(json_at(entry, "watched"));
    json_decref(entries);
    return is_noticed;
}

/* ---- Waking the operator ---- */

/*
 * An entry in managedFields moves the resourceVersion and nothing else. An annotation would not
 * do, since some operators copy those to what they derive.
 */
static json_t *patch_that_means_nothing(const json_t *object, size_t serial)
{
    json_t *managers = json_array(), *manager;
    EACH_ITEM (manager, json_at(object, "metadata.managedFields"))
        if (!equal(text_at(manager, "manager"), WAKING_MANAGER))
            json_array_append(managers, manager);
    char field[32];
    snprintf(field, sizeof field, "f:wake-up-%zu", serial);
    json_array_append_new(
        managers, json_pack("{sssssssss{s{s{s{}}}}}", "manager", WAKING_MANAGER, "operation",
                            "Update", "apiVersion", text_at(object, "apiVersion"), "fieldsType",
                            "FieldsV1", "fieldsV1", "f:metadata", "f:annotations", field));
    return json_pack("{s{sosO}}", "metadata", "managedFields", managers, "resourceVersion",
                     json_at(object, "metadata.resourceVersion"));
}

/* The first entry whose kind the operator watches, and that passes the test. */
static const json_t *find_watched(const json_t *entries, bool (*test)(const json_t *entry))
{
    const json_t *entry;
    EACH_ITEM (entry, entries)
        if (json_is_true(json_at(entry, "watched")) && test(entry))
            return entry;
    return NULL;
}

static bool is_owned(const json_t *entry)
{
    return json_integer_value(json_at(entry, "origin")) == OBJECTS_DERIVED &&
           json_at(entry, "object.metadata.ownerReferences");
}

static bool is_owned_workload(const json_t *entry)
{
    return is_owned(entry) && stand_in_for(json_at(entry, "object")) &&
           equal(text_at(entry, "object.apiVersion"), "apps/v1");
}

static bool is_resource(const json_t *entry)
{
    return json_is_true(json_at(entry, "isResource"));
}

void wake_operator(Api *api, Journal *journal, size_t serial)
{
    json_t *entries = journal_objects(journal);
    /* Many operators ignore all changes to their resource but those of its spec. */
    const json_t *workload = find_watched(entries, is_owned_workload);
    if (workload)
        write_entry(api, journal, workload, "PATCH", "/status",
                    json_pack("{s{sI}}", "status", "collisionCount", (json_int_t)serial));
    const json_t *others[] = {find_watched(entries, is_owned), find_watched(entries, is_resource)};
    for (size_t i = 0; !workload && i < LENGTH_OF(others); i++)
        if (others[i])
            write_entry(api, journal, others[i], "PATCH", "",
                        patch_that_means_nothing(json_at(others[i], "object"), serial));
    json_decref(entries);
}
