/* Does for a trial's objects what the kubelet and the built-in controllers would. */
#include "sandbox/internal.h"

#include "recording/objects.h"
#include "sandbox/rollouts.h"

#define WAKING_MANAGER "specdrift-wake-up"
#define DEFAULT_CLASS_KEY "storageclass.kubernetes.io/is-default-class"
#define CLASSES_PATH "/apis/storage.k8s.io/v1/storageclasses"

/* An operator that takes a Deployment's revision away so often in one wait always will. */
enum { MOST_DROPPED_REVISIONS = 5 };

/* ---- The status that each kind ends up with. NULL: the object has it already. ---- */

static json_t *true_condition(const char *type, const char *reason)
{
    return condition_of(type, true, reason);
}

static json_t *daemon_set_status(const json_t *set)
{
    json_t *generation = dig(set, "metadata.generation");
    if (json_equal(dig(set, "status.observedGeneration"), generation))
        return NULL;
    return json_pack("{sOsisisisisi}", "observedGeneration", generation, "desiredNumberScheduled",
                     1, "currentNumberScheduled", 1, "updatedNumberScheduled", 1, "numberReady", 1,
                     "numberAvailable", 1);
}

static json_t *job_status(const json_t *job)
{
    if (dig(job, "status.conditions") || json_is_true(dig(job, "spec.suspend")))
        return NULL;
    json_int_t count = json_integer_value(dig(job, "spec.completions"));
    return json_pack("{sssssIs[o]}", "startTime", LONG_AGO, "completionTime", LONG_AGO, "succeeded",
                     count ? count : 1, "conditions",
                     true_condition("Complete", "CompletionsReached"));
}

static json_t *pod_status(const json_t *pod)
{
    if (!same_text(text_at(pod, "status.phase"), "Pending") || dig(pod, "status.conditions"))
        return NULL;
    if (!same_text(text_at(pod, "spec.restartPolicy"), "Always"))
        return json_pack("{ss}", "phase", "Succeeded");
    return json_pack("{sss[o]}", "phase", "Running", "conditions", true_condition("Ready", ""));
}

static json_t *claim_status(const json_t *claim)
{
    json_t *requests = dig(claim, "spec.resources.requests");
    if (json_equal(dig(claim, "status.capacity"), requests))
        return NULL;
    return json_pack("{sssO*sO*}", "phase", "Bound", "capacity", requests, "accessModes",
                     dig(claim, "spec.accessModes"));
}

/* It serves for the Certificates and the Issuers of cert-manager. */
static json_t *issued_status(const json_t *object)
{
    json_t *generation = dig(object, "metadata.generation");
    if (json_equal(dig(find_condition(object, "Ready"), "observedGeneration"), generation))
        return NULL;
    json_t *ready = true_condition("Ready", "Ready");
    json_object_set(ready, "observedGeneration", generation);
    return json_pack("{s[o]}", "conditions", ready);
}

/* A router chooses the host if the Route does not. The uid makes that differ between runs. */
static json_t *route_status(const json_t *route)
{
    json_t *host = dig(route, *text_at(route, "spec.host") ? "spec.host" : "metadata.uid");
    if (json_equal(dig(json_array_get(dig(route, "status.ingress"), 0), "host"), host))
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
    for (size_t i = 0; i < COUNT_OF(STAND_INS); i++)
        if (same_text(text_at(object, "kind"), STAND_INS[i].kind) &&
            same_text(text_at(object, "apiVersion"), STAND_INS[i].api_version))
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
    bool ok = answer && !(same_text(method, "PATCH") && json_equal(answer, dig(entry, "object")));
    json_decref(answer);
    return ok;
}

/* The finalizers that stay once the built-in controllers have removed theirs. */
static json_t *foreign_finalizers(const json_t *object)
{
    json_t *kept = json_array(), *finalizer;
    EACH_ITEM (finalizer, dig(object, "metadata.finalizers")) {
        const char *name = json_string_value(finalizer);
        if (!starts_with(name, "kubernetes.io/") && !same_text(name, "foregroundDeletion") &&
            !same_text(name, "orphan"))
            json_array_append(kept, finalizer);
    }
    return kept;
}

/* This is what propagationPolicy: Orphan asks for. */
static void release_dependents(Api *api, Journal *journal, const json_t *owner)
{
    json_t *entries = journal_objects(journal), *entry, *reference;
    EACH_ITEM (entry, entries) {
        const json_t *references = dig(entry, "object.metadata.ownerReferences");
        json_t *kept = json_array();
        EACH_ITEM (reference, references)
            if (!json_equal(dig(reference, "uid"), dig(owner, "metadata.uid")))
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
    const json_t *object = dig(entry, "object");
    if (has_text_item(dig(object, "metadata.finalizers"), "orphan"))
        release_dependents(api, journal, object);
    json_t *kept = foreign_finalizers(object);
    json_t *patch = json_pack("{s{so}}", "metadata", "finalizers", kept);
    if (!json_equal(kept, dig(object, "metadata.finalizers")))
        return write_entry(api, journal, entry, "PATCH", "", patch);
    json_decref(patch);
    return false;
}

/* ---- Deployments ---- */

/* The operator and the real controller would go on for ever. The stand-in gives in, and notes it.
 */
static bool has_given_in(Sandbox *sandbox, const json_t *entry)
{
    const char *name = text_at(entry, "object.metadata.name");
    pthread_mutex_lock(&sandbox->lock);
    if (json_integer_value(dig(entry, "droppedRevisions")) >= MOST_DROPPED_REVISIONS)
        json_object_set(sandbox->contested, name, dig(entry, "watched"));
    bool is_contested = json_object_get(sandbox->contested, name) != NULL;
    pthread_mutex_unlock(&sandbox->lock);
    return is_contested;
}

json_t *sandbox_contested_deployments(Sandbox *sandbox)
{
    json_t *contested = json_array(), *is_watched;
    const char *name;
    pthread_mutex_lock(&sandbox->lock);
    EACH_FIELD (name, is_watched, sandbox->contested)
        if (json_is_true(is_watched))
            json_array_append_new(contested,
                                  json_pack("{ssss}", "kind", "Deployment", "name", name));
    pthread_mutex_unlock(&sandbox->lock);
    return contested;
}

/* The real controller also writes the revision with the status, which keeps the generation. */
static bool report_rollout(const Trial *trial, const json_t *entry)
{
    const json_t *workload = dig(entry, "object"), *rollout = dig(entry, "rollout");
    json_t *patch = json_pack("{so*}", "status", rollout_status(workload, rollout));
    json_t *revision = json_sprintf("%lld", json_integer_value(dig(rollout, "revision")));
    if (same_text(text_at(workload, "kind"), "Deployment") &&
        !json_equal(revision, revision_of(workload)) && !has_given_in(trial->sandbox, entry))
        json_object_set_new(patch, "metadata",
                            json_pack("{s{sO}}", "annotations", REVISION_KEY, revision));
    bool is_written =
        json_object_size(patch) &&
        write_entry(trial->api, trial->journal, entry, "PATCH", "/status", json_incref(patch));
    json_decref(revision);
    json_decref(patch);
    return is_written;
}

/* ---- Claims ---- */

static void make_storage_class(Api *api, const char *name, bool is_default)
{
    json_t *class = json_pack("{s{sss{ss}}sssb}", "metadata", "name", name, "annotations",
                              DEFAULT_CLASS_KEY, is_default ? "true" : "false", "provisioner",
                              "example.com/sandbox", "allowVolumeExpansion", true);
    json_decref(api_call(api, "POST", CLASSES_PATH, class, &(Failure){0}));
    json_decref(class);
}

void sandbox_make_up_storage(Sandbox *sandbox)
{
    json_t *list = api_call(sandbox->servers.api, "GET", CLASSES_PATH, NULL, &(Failure){0}), *class;
    bool has_default = false;
    EACH_ITEM (class, dig(list, "items"))
        has_default |=
            json_object_get(dig(class, "metadata.annotations"), DEFAULT_CLASS_KEY) != NULL;
    make_storage_class(sandbox->servers.api, "standard", !has_default);
    sandbox->makes_up_storage = true;
    json_decref(list);
}

static json_t *volume_name_for(const json_t *claim)
{
    return json_sprintf("pvc-%s", text_at(claim, "metadata.uid"));
}

static void bind_claim(const Trial *trial, const json_t *entry)
{
    const json_t *claim = dig(entry, "object");
    const char *class = text_at(claim, "spec.storageClassName");
    if (trial->sandbox->makes_up_storage && *class && !same_text(class, "standard"))
        make_storage_class(trial->api, class, false);
    if (!dig(claim, "spec.volumeName"))
        write_entry(trial->api, trial->journal, entry, "PATCH", "",
                    json_pack("{s{so}}", "spec", "volumeName", volume_name_for(claim)));
}

/* ---- All objects ---- */

static bool report_status(const Trial *trial, const json_t *entry, json_t *status)
{
    return write_entry(trial->api, trial->journal, entry, "PATCH", "/status",
                       json_pack("{sO}", "status", status));
}

static bool attend_to(const Trial *trial, const json_t *entry)
{
    const json_t *object = dig(entry, "object");
    if (dig(object, "metadata.deletionTimestamp"))
        return finish_deletion(trial->api, trial->journal, entry);
    if (json_is_true(dig(entry, "orphaned")))
        return write_entry(trial->api, trial->journal, entry, "DELETE",
                           "?propagationPolicy=Background", NULL);
    if (dig(entry, "rollout"))
        return report_rollout(trial, entry);
    const StandIn *stand_in = stand_in_for(object);
    json_t *status = stand_in ? stand_in->status(object) : NULL;
    if (!status)
        return false;
    if (stand_in->status == claim_status)
        bind_claim(trial, entry);
    bool is_written = report_status(trial, entry, status);
    /* Newer servers demand this condition of a complete Job, and 1.30 refuses it. */
    if (!is_written && stand_in->status == job_status) {
        json_array_insert_new(dig(status, "conditions"), 0,
                              true_condition("SuccessCriteriaMet", "CompletionsReached"));
        is_written = report_status(trial, entry, status);
    }
    json_decref(status);
    return is_written;
}

bool run_stand_ins(const Trial *trial)
{
    json_t *entries = journal_objects(trial->journal), *entry;
    bool is_noticed = false;
    EACH_ITEM (entry, entries)
        if (attend_to(trial, entry))
            is_noticed |= json_is_true(dig(entry, "watched"));
    json_decref(entries);
    return is_noticed;
}

void remove_what_stand_ins_added(json_t *object)
{
    json_t *annotations = dig(object, "metadata.annotations"), *volume = volume_name_for(object);
    if (same_text(text_at(object, "kind"), "Deployment") &&
        json_object_del(annotations, REVISION_KEY) == 0 && !json_object_size(annotations))
        json_object_del(dig(object, "metadata"), "annotations");
    if (json_equal(dig(object, "spec.volumeName"), volume))
        json_object_del(dig(object, "spec"), "volumeName");
    json_decref(volume);
}

/* ---- Waking the operator ---- */

/*
 * An entry in managedFields moves the resourceVersion and nothing else. An annotation would not
 * do, since some operators copy those to what they derive.
 */
static json_t *patch_that_means_nothing(const json_t *object, size_t serial)
{
    json_t *managers = json_array(), *manager;
    EACH_ITEM (manager, dig(object, "metadata.managedFields"))
        if (!same_text(text_at(manager, "manager"), WAKING_MANAGER))
            json_array_append(managers, manager);
    char field[32];
    snprintf(field, sizeof field, "f:wake-up-%zu", serial);
    json_array_append_new(
        managers, json_pack("{sssssssss{s{s{s{}}}}}", "manager", WAKING_MANAGER, "operation",
                            "Update", "apiVersion", text_at(object, "apiVersion"), "fieldsType",
                            "FieldsV1", "fieldsV1", "f:metadata", "f:annotations", field));
    return json_pack("{s{sosO}}", "metadata", "managedFields", managers, "resourceVersion",
                     dig(object, "metadata.resourceVersion"));
}

/* The first entry whose kind the operator watches, and that passes the test. */
static const json_t *find_watched(const json_t *entries, bool (*test)(const json_t *entry))
{
    const json_t *entry;
    EACH_ITEM (entry, entries)
        if (json_is_true(dig(entry, "watched")) && test(entry))
            return entry;
    return NULL;
}

static bool is_owned(const json_t *entry)
{
    return json_integer_value(dig(entry, "origin")) == OBJECTS_DERIVED &&
           dig(entry, "object.metadata.ownerReferences");
}

static bool is_owned_workload(const json_t *entry)
{
    return is_owned(entry) &&
           (dig(entry, "rollout") || same_text(text_at(entry, "object.kind"), "DaemonSet"));
}

static bool is_resource(const json_t *entry)
{
    return json_is_true(dig(entry, "isResource"));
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
    for (size_t i = 0; !workload && i < COUNT_OF(others); i++)
        if (others[i])
            write_entry(api, journal, others[i], "PATCH", "",
                        patch_that_means_nothing(dig(others[i], "object"), serial));
    json_decref(entries);
}
