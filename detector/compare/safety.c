/* Keeps edits out of a patch when the server would refuse the patched object. */
#include "compare/safety.h"

#include "compare/equality.h"
#include "compare/patch.h"

bool restarts_pods(const Comparison *comparison, const Finding *finding)
{
    return is_workload_kind(comparison->identity.kind) &&
           place_within(finding->place, &pod_template_shape);
}

static bool meets(const json_t *requirement, const char *value)
{
    const char *operator_ = dig_text(requirement, "operator");
    if (same_text(operator_, "Exists") || same_text(operator_, "DoesNotExist"))
        return (value != NULL) == same_text(operator_, "Exists");
    return has_text_item(field_of(requirement, "values"), value) == same_text(operator_, "In");
}

/* A NULL value is an absent label. */
static bool selector_accepts(const json_t *selector, const char *key, const char *value)
{
    const json_t *requirement;
    EACH_ITEM (requirement, field_of(selector, "matchExpressions"))
        if (same_text(dig_text(requirement, "key"), key) && !meets(requirement, value))
            return false;
    const json_t *selected = field_of(field_of(selector, "matchLabels"), key);
    return !selected || same_text(json_string_value(selected), value);
}

static void protect_selector(const Comparison *comparison, Finding *finding)
{
    const Place *label = finding->place;
    if (label->parent && label->parent->shape == &pod_labels_shape &&
        !selector_accepts(dig(comparison->live, "spec.selector"), label->key,
                          json_string_value(finding->expected)))
        withhold(finding, REMEDY_RECREATE, "the selector, which cannot change, needs this label");
}

static bool unhooks_claim(const Finding *finding)
{
    const Place *volume = place_within(finding->place, &volume_shape);
    if (volume)
        return dig(volume->live, "persistentVolumeClaim") &&
               !same_text(finding->place->key, "readOnly");
    const Place *mount = place_within(finding->place, &mount_shape);
    const Place *pod = place_within(finding->place, &pod_spec_shape);
    if (!mount || !pod)
        return false;
    const json_t *volumes = dig(pod->live, "volumes");
    const json_t *each;
    EACH_ITEM (each, volumes)
        if (same_text(dig_text(each, "name"), dig_text(mount->live, "name")))
            return dig(each, "persistentVolumeClaim") &&
                   !same_text(finding->place->key, "readOnly");
    return false;
}

static void add_names(Pool *pool, json_t *names, const json_t *entries)
{
    const json_t *entry;
    EACH_ITEM (entry, entries)
        put(pool, names, dig_text_or_empty(entry, "name"), json_true());
}

static void add_mounted(Pool *pool, json_t *names, const json_t *containers)
{
    const json_t *container;
    EACH_ITEM (container, containers) {
        add_names(pool, names, field_of(container, "volumeMounts"));
        add_names(pool, names, field_of(container, "volumeDevices"));
    }
}

/* What the patch so far would leave at a place that exists. Entries are found by their names. */
static const json_t *value_at_place(const json_t *object, const Place *place)
{
    if (!place->parent)
        return object;
    const json_t *parent = value_at_place(object, place->parent);
    const json_t *entry;
    EACH_ITEM (entry, parent)
        if (same_text(dig_text(entry, "name"), place->key))
            return entry;
    return place->is_item ? NULL : field_of(parent, place->key);
}

static const json_t *patched_object(const Comparison *comparison)
{
    return patch_apply(comparison->pool, comparison->live, patch_build(comparison));
}

/* The names of the volumes that a finding's patch would start to mount. */
static json_t *newly_mounted(Pool *pool, const Finding *finding)
{
    json_t *names = new_object(pool);
    const Place *place = finding->place;
    if (place->shape == &mount_shape && finding->expected)
        put(pool, names, dig_text_or_empty(finding->expected, "name"), json_true());
    else if (place->parent->shape == &mount_shape && same_text(place->key, "name") &&
             finding->expected)
        put(pool, names, json_string_value(finding->expected), json_true());
    else
        add_names(pool, names, field_of(finding->expected, "volumeMounts"));
    return names;
}

/* The server refuses a mount without its volume, and with it the whole patch. */
static void withhold_mounts(Comparison *comparison, const Place *pod)
{
    Pool *pool = comparison->pool;
    const json_t *patched = patched_object(comparison);
    json_t *volumes = new_object(pool);
    add_names(pool, volumes, field_of(value_at_place(patched, pod), "volumes"));
    const json_t *claim;
    EACH_ITEM (claim, dig(patched, "spec.volumeClaimTemplates"))
        put(pool, volumes, dig_text_or_empty(claim, "metadata.name"), json_true());
    for (size_t i = 0; i < comparison->finding_count; i++) {
        const json_t *mounted = newly_mounted(pool, comparison->findings[i]);
        const char *name;
        const json_t *unused;
        EACH_FIELD (name, unused, mounted)
            if (!field_of(volumes, name))
                withhold(comparison->findings[i], REMEDY_MANUAL, "its volume cannot be added");
    }
}

static void keep_mounted_volumes(Comparison *comparison, const Place *pod_place)
{
    Pool *pool = comparison->pool;
    const json_t *pod = value_at_place(patched_object(comparison), pod_place);
    json_t *mounted = new_object(pool);
    add_mounted(pool, mounted, field_of(pod, "containers"));
    add_mounted(pool, mounted, field_of(pod, "initContainers"));
    for (size_t i = 0; i < comparison->finding_count; i++) {
        Finding *finding = comparison->findings[i];
        const Place *place = finding->place;
        if (place->shape == &volume_shape && place->key && !finding->expected &&
            field_of(mounted, place->key))
            withhold(finding, REMEDY_MANUAL, "a mount that stays still uses this volume");
    }
}

static bool exceeds_a_limit(Pool *pool, const json_t *resources)
{
    const char *name;
    const json_t *value;
    Quantity request;
    Quantity limit;
    EACH_FIELD (name, value, field_of(resources, "requests"))
        if (quantity_of(pool, value_from_json(pool, value, NULL), &request) &&
            quantity_of(pool,
                        value_from_json(pool, field_of(field_of(resources, "limits"), name), NULL),
                        &limit) &&
            request > limit)
            return true;
    return false;
}

static void keep_requests_within_limits(Comparison *comparison)
{
    const json_t *patched = NULL;
    for (size_t i = 0; i < comparison->finding_count; i++) {
        const Place *resources = place_within(comparison->findings[i]->place, &resources_shape);
        patched = resources && !patched ? patched_object(comparison) : patched;
        if (resources && exceeds_a_limit(comparison->pool, value_at_place(patched, resources)))
            withhold(comparison->findings[i], REMEDY_MANUAL, "a request would exceed its limit");
    }
}

static void withhold_fields(Comparison *comparison, const char *const *keys, Remedy remedy,
                            const char *message)
{
    for (size_t i = 0; i < comparison->finding_count; i++)
        if (place_depth(comparison->findings[i]->place) == 2 &&
            is_one_of(comparison->findings[i]->place->key, keys))
            withhold(comparison->findings[i], remedy, message);
}

/* Several fields of a Service are valid only with some of its types. */
static void keep_service_valid(Comparison *comparison)
{
    static const char *const typed[] = {"type", "loadBalancerClass", "externalTrafficPolicy",
                                        "allocateLoadBalancerNodePorts", NULL};
    const json_t *spec = dig(patched_object(comparison), "spec");
    bool was_balanced = same_text(dig_text(comparison->live, "spec.type"), "LoadBalancer");
    bool is_balanced = same_text(dig_text(spec, "type"), "LoadBalancer");
    if (same_text(dig_text(spec, "clusterIP"), "None") &&
        (is_balanced || same_text(dig_text(spec, "type"), "NodePort")))
        withhold_fields(comparison, typed, REMEDY_RECREATE, "a headless Service cannot have this");
    if (was_balanced && is_balanced)
        withhold_fields(comparison, (const char *[]){"loadBalancerClass", NULL}, REMEDY_RECREATE,
                        "this field cannot change once the object exists");
    if (was_balanced && !is_balanced && dig(spec, "loadBalancerSourceRanges"))
        withhold_fields(comparison, typed, REMEDY_MANUAL,
                        "loadBalancerSourceRanges stays, and needs a LoadBalancer");
}

void withhold_unsafe_edits(Comparison *comparison)
{
    const Place *pod = NULL;
    for (size_t i = 0; i < comparison->finding_count; i++) {
        Finding *finding = comparison->findings[i];
        protect_selector(comparison, finding);

        finding->destructive = unhooks_claim(finding);
        if (finding->place->shape == &volume_shape ||
            json_object_size(newly_mounted(comparison->pool, finding)))
            pod = place_within(finding->place, &pod_spec_shape);
    }
    if (same_text(comparison->identity.kind, "Service") &&
        same_group(comparison->identity.api_version, "v1"))
        keep_service_valid(comparison);
    keep_requests_within_limits(comparison);
    if (pod) {
        withhold_mounts(comparison, pod);
        keep_mounted_volumes(comparison, pod);
    }
}
