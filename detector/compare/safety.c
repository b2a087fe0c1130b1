#include "compare/safety.h"

#include "compare/patch.h"

bool restarts_pods(const Comparison *comparison, const Finding *finding)
{
    return is_workload_kind(comparison->identity.kind) &&
           place_within(finding->place, &pod_template_shape);
}

static void protect_selector(const Comparison *comparison, Finding *finding)
{
    const Place *label = finding->place;
    if (!label->parent || label->parent->shape != &pod_labels_shape)
        return;
    const json_t *selected =
        field_of(dig(comparison->live, "spec.selector.matchLabels"), label->key);
    if (selected && !same_json(selected, finding->expected))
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

static const json_t *value_at_place(const json_t *object, const Place *place)
{
    return place->parent ? field_of(value_at_place(object, place->parent), place->key) : object;
}

/* The server refuses a mount without its volume, and with it the whole patch. */
static void keep_mounts_whole(Comparison *comparison, const Place *pod_place)
{
    Pool *pool = comparison->pool;
    const json_t *patched = patch_apply(pool, comparison->live, patch_build(comparison));
    const json_t *pod = value_at_place(patched, pod_place);
    json_t *mounted = new_object(pool);
    json_t *unmade = new_object(pool);
    add_mounted(pool, mounted, field_of(pod, "containers"));
    add_mounted(pool, mounted, field_of(pod, "initContainers"));
    for (size_t i = 0; i < comparison->finding_count; i++) {
        Finding *finding = comparison->findings[i];
        const Place *place = finding->place;
        if (place->shape != &volume_shape || !place->key)
            continue;
        if (!finding->expected && field_of(mounted, place->key))
            withhold(finding, REMEDY_MANUAL, "a mount that stays still uses this volume");
        if (!place->live && finding->remedy != REMEDY_PATCH)
            put(pool, unmade, place->key, json_true());
    }
    for (size_t i = 0; i < comparison->finding_count; i++) {
        Finding *finding = comparison->findings[i];
        if (finding->place->shape == &mount_shape &&
            field_of(unmade, dig_text_or_empty(finding->expected, "name")))
            withhold(finding, REMEDY_MANUAL, "its volume cannot be added");
    }
}

void withhold_unsafe_edits(Comparison *comparison)
{
    const Place *pod = NULL;
    for (size_t i = 0; i < comparison->finding_count; i++) {
        Finding *finding = comparison->findings[i];
        protect_selector(comparison, finding);
        finding->destructive = unhooks_claim(finding);
        if (finding->place->shape == &volume_shape)
            pod = place_within(finding->place, &pod_spec_shape);
    }
    if (pod)
        keep_mounts_whole(comparison, pod);
}
