/*
 * Works out the objects that a real cluster would add to those of a trial. Whatever a cluster
 * chooses freely is made from a uid, so that it differs between runs and is never compared.
 */
#include "sandbox/dependents.h"

#include "base/json.h"
#include "cluster/encoding.h"
#include "sandbox/rollouts.h"

/* More would only keep the server busy. */
enum { MOST_PODS = 16 };

static json_t *new_dependent(const char *api_version, const char *kind, const char *name,
                             const json_t *owner)
{
    json_t *object =
        json_pack("{sssss{ss}}", "apiVersion", api_version, "kind", kind, "metadata", "name", name);
    if (owner)
        json_object_set_new(dig(object, "metadata"), "ownerReferences",
                            json_pack("[{sssssssssb}]", "apiVersion", text_at(owner, "apiVersion"),
                                      "kind", text_at(owner, "kind"), "name",
                                      text_at(owner, "metadata.name"), "uid",
                                      text_at(owner, "metadata.uid"), "controller", true));
    return object;
}

static json_t *copy_of_map(const json_t *map)
{
    return map ? json_deep_copy(map) : json_object();
}

static bool is_kind(const json_t *object, const char *api_version, const char *kind)
{
    return same_text(text_at(object, "apiVersion"), api_version) &&
           same_text(text_at(object, "kind"), kind) && !dig(object, "metadata.deletionTimestamp");
}

/* ---- Pods and their claims ---- */

/* The address is from a range that is reserved for tests. */
static json_t *running_status(const json_t *workload, const json_t *spec, json_int_t ordinal)
{
    unsigned long seed = strtoul(text_at(workload, "metadata.uid"), NULL, 16);
    json_t *containers = json_array(), *container;
    EACH_ITEM (container, dig(spec, "containers"))
        json_array_append_new(containers,
                              json_pack("{sssssbsbs{s{}}}", "name", text_at(container, "name"),
                                        "image", text_at(container, "image"), "ready", true,
                                        "started", true, "state", "running"));
    return json_pack("{sssosos[{ssss}{ssss}]}", "phase", "Running", "podIP",
                     json_sprintf("198.%lu.%lu.%lu", 18 + (seed >> 16 & 1), seed >> 8 & 255,
                                  1 + (seed + (unsigned long)ordinal) % 254),
                     "containerStatuses", containers, "conditions", "type", "Ready", "status",
                     "True", "type", "ContainersReady", "status", "True");
}

static json_t *pending_status(void)
{
    return json_pack("{sss[o]}", "phase", "Pending", "conditions",
                     condition_of("PodScheduled", false, "Unschedulable"));
}

static json_t *pod_of(const json_t *workload, const json_t *template, json_int_t ordinal)
{
    char *name = pod_name_of(workload, ordinal);
    json_t *pod = new_dependent("v1", "Pod", name, workload), *metadata = dig(pod, "metadata");
    free(name);
    json_t *spec = json_deep_copy(dig(template, "spec"));
    /* The server would refuse a class that the sandbox lacks. */
    json_object_del(spec, "priorityClassName");
    json_object_del(spec, "runtimeClassName");
    json_object_set_new(metadata, "labels", copy_of_map(dig(template, "metadata.labels")));
    json_object_set_new(metadata, "annotations",
                        copy_of_map(dig(template, "metadata.annotations")));
    json_object_set_new(pod, "spec", spec);
    json_object_set_new(pod, "status", running_status(workload, spec, ordinal));
    return pod;
}

/* The claim takes the place of any volume of its template's name. */
static void add_claim(json_t *objects, const json_t *set, const json_t *template, json_t *pod)
{
    const char *volume_name = text_at(template, "metadata.name");
    char *name = xprintf("%s-%s", volume_name, text_at(pod, "metadata.name"));
    json_t *claim = new_dependent("v1", "PersistentVolumeClaim", name, NULL);
    json_t *labels = copy_of_map(dig(template, "metadata.labels")), *volume;
    json_object_update(labels, dig(set, "spec.selector.matchLabels"));
    json_object_set_new(dig(claim, "metadata"), "labels", labels);
    json_object_set(claim, "spec", dig(template, "spec"));
    json_array_append_new(objects, claim);
    json_t *volumes =
        json_pack("[{sss{ss}}]", "name", volume_name, "persistentVolumeClaim", "claimName", name);
    EACH_ITEM (volume, dig(pod, "spec.volumes"))
        if (!same_text(text_at(volume, "name"), volume_name))
            json_array_append(volumes, volume);
    json_object_set_new(dig(pod, "spec"), "volumes", volumes);
    free(name);
}

static void join_stateful_set(json_t *objects, const json_t *set, json_t *pod, json_int_t ordinal)
{
    json_t *labels = dig(pod, "metadata.labels"), *template;
    json_object_set(labels, "statefulset.kubernetes.io/pod-name", dig(pod, "metadata.name"));
    json_object_set_new(labels, "apps.kubernetes.io/pod-index", json_sprintf("%lld", ordinal));
    EACH_ITEM (template, dig(set, "spec.volumeClaimTemplates"))
        add_claim(objects, set, template, pod);
}

/* A DaemonSet has no rollout, and one pod. */
static void add_pods(json_t *objects, const json_t *workload, const json_t *rollout)
{
    json_int_t ready = rollout ? json_integer_value(dig(rollout, "ready")) : 1;
    const json_t *running = rollout ? dig(rollout, "running") : dig(workload, "spec.template");
    for (json_int_t i = 0; i <= ready && i < MOST_PODS; i++) {
        const json_t *template = i < ready ? running : dig(rollout, "pending");
        if (!template)
            break;
        json_t *pod = pod_of(workload, template, i);
        if (i == ready)
            json_object_set_new(pod, "status", pending_status());
        if (same_text(text_at(workload, "kind"), "StatefulSet")) {
            json_object_set_new(dig(pod, "metadata.labels"), "controller-revision-hash",
                                revision_name_of(workload, rollout, template));
            join_stateful_set(objects, workload, pod, i);
        }
        json_array_append_new(objects, pod);
    }
}

/* ---- Endpoints ---- */

static bool is_selected(const json_t *pod, const json_t *selector)
{
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, selector)
        if (!json_equal(value, json_object_get(dig(pod, "metadata.labels"), key)))
            return false;
    return same_text(text_at(pod, "status.phase"), "Running");
}

/* A targetPort may be the name of a container's port. NULL if the pod has none of that name. */
static json_t *number_of(const json_t *target, const json_t *pod)
{
    const json_t *container, *port;
    EACH_ITEM (container, dig(pod, "spec.containers"))
        EACH_ITEM (port, dig(container, "ports"))
            if (json_equal(target, dig(port, "name")))
                return dig(port, "containerPort");
    return json_is_integer(target) ? (json_t *)target : NULL;
}

static json_t *ports_of(const json_t *service, const json_t *pod)
{
    json_t *ports = json_array(), *port;
    EACH_ITEM (port, dig(service, "spec.ports")) {
        json_t *number = number_of(dig(port, "targetPort"), pod);
        if (number)
            json_array_append_new(ports,
                                  json_pack("{sssOsO*}", "name", text_at(port, "name"), "port",
                                            number, "protocol", dig(port, "protocol")));
    }
    return ports;
}

static void add_endpoints(json_t *objects, const json_t *service)
{
    const char *name = text_at(service, "metadata.name");
    json_t *addresses = json_array(), *members = json_array(), *ports = NULL, *pod;
    EACH_ITEM (pod, objects) {
        if (!is_selected(pod, dig(service, "spec.selector")))
            continue;
        json_t *address = dig(pod, "status.podIP");
        json_t *target = json_pack("{sssO}", "kind", "Pod", "name", dig(pod, "metadata.name"));
        json_array_append_new(addresses, json_pack("{sOsO}", "ip", address, "targetRef", target));
        json_array_append_new(members, json_pack("{s[O]s{sb}so}", "addresses", address,
                                                 "conditions", "ready", true, "targetRef", target));
        ports = ports ? ports : ports_of(service, pod);
    }
    json_t *endpoints = new_dependent("v1", "Endpoints", name, NULL);
    if (ports)
        json_object_set_new(endpoints, "subsets",
                            json_pack("[{sOsO}]", "addresses", addresses, "ports", ports));
    json_array_append_new(objects, endpoints);
    json_t *slice = new_dependent("discovery.k8s.io/v1", "EndpointSlice", name, service);
    json_object_set_new(dig(slice, "metadata"), "labels",
                        json_pack("{ss}", "kubernetes.io/service-name", name));
    json_object_update_new(
        slice, json_pack("{sssoso*}", "addressType", "IPv4", "endpoints", members, "ports", ports));
    json_array_append_new(objects, slice);
    json_decref(addresses);
}

/* ---- The rest ---- */

/* Like those of any other Secret in the sandbox, its values are placeholders. */
static json_t *secret_of(const json_t *certificate)
{
    json_t *secret = new_dependent("v1", "Secret", text_at(certificate, "spec.secretName"), NULL);
    Buffer data = {0};
    buffer_add_base64(&data, text_at(certificate, "metadata.uid"));
    json_object_update_new(secret, json_pack("{sss{ssssss}}", "type", "kubernetes.io/tls", "data",
                                             "tls.crt", data.bytes, "tls.key", data.bytes, "ca.crt",
                                             data.bytes));
    buffer_free(&data);
    return secret;
}

static void add_those_of_every_namespace(json_t *objects, const char *uid)
{
    json_t *authority = new_dependent("v1", "ConfigMap", "kube-root-ca.crt", NULL);
    json_object_set_new(authority, "data", json_pack("{ss}", "ca.crt", uid));
    json_array_append_new(objects, authority);
    json_array_append_new(objects, new_dependent("v1", "ServiceAccount", "default", NULL));
}

json_t *dependents_of(const json_t *entries)
{
    json_t *objects = json_array(), *entry;
    EACH_ITEM (entry, entries) {
        const json_t *object = dig(entry, "object");
        if (is_kind(object, "apps/v1", "Deployment") || is_kind(object, "apps/v1", "StatefulSet") ||
            is_kind(object, "apps/v1", "DaemonSet"))
            add_pods(objects, object, dig(entry, "rollout"));
        if (is_kind(object, "cert-manager.io/v1", "Certificate"))
            json_array_append_new(objects, secret_of(object));
    }
    EACH_ITEM (entry, entries)
        if (is_kind(dig(entry, "object"), "v1", "Service") &&
            json_object_size(dig(entry, "object.spec.selector")))
            add_endpoints(objects, dig(entry, "object"));
    if (json_array_size(entries))
        add_those_of_every_namespace(objects,
                                     text_at(json_array_get(entries, 0), "object.metadata.uid"));
    return objects;
}
