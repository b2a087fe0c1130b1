/* Holds the safety rules for volumes, mounts, claims and ConfigMaps. */
#include "compare/equality.h"
#include "compare/safety_rules.h"

/* Maps the name of each volume to the volume. A StatefulSet's claim templates are volumes too. */
static json_t *volumes_by_name(const Review *review)
{
    Pool *pool = review->pool;
    json_t *volumes = new_object(pool);
    const json_t *each;
    EACH_ITEM (each, field_of(review->pod->live, "volumes"))
        put(pool, volumes, text_at(each, "name"), each);
    EACH_ITEM (each, dig(review->root->live, "spec.volumeClaimTemplates"))
        put(pool, volumes, text_at(each, "metadata.name"),
            pack(pool, "{s{}}", "persistentVolumeClaim"));
    return volumes;
}

/* `use` is a mount or a device. */
static const Place *volume_of(const Review *review, const Place *use)
{
    return place_of_entry(review, place_below(review, review->pod, "volumes"),
                          text_at(use->live, "name"));
}

static void check_has_volume(Review *review, const Place *use, const json_t *volumes)
{
    if (field_of(volumes, text_at(use->live, "name")))
        return;
    FAULT(review, "its volume cannot be added", place_below(review, use, "name"));
    FAULT(review, "a mount that stays still uses this volume", volume_of(review, use));
}

static void check_mount(Review *review, const Place *container, const Place *mount)
{
    const char *propagation = dig_text(mount->live, "mountPropagation");
    const char *recursion = dig_text(mount->live, "recursiveReadOnly");
    if (same_text(propagation, "Bidirectional") &&
        !is_true_at(container->live, "securityContext.privileged"))
        FAULT(review, "only a privileged container can have a bidirectional mount",
              place_below(review, mount, "mountPropagation"),
              place_below(review, container, "securityContext.privileged"));
    if (recursion && !same_text(recursion, "Disabled") &&
        (!is_true_at(mount->live, "readOnly") || (propagation && !same_text(propagation, "None"))))
        FAULT(review, "recursiveReadOnly needs a read-only mount with no propagation",
              place_below(review, mount, "recursiveReadOnly"),
              place_below(review, mount, "readOnly"),
              place_below(review, mount, "mountPropagation"));
    if (*text_at(mount->live, "subPath") && *text_at(mount->live, "subPathExpr"))
        add_conflict(review, "subPath and subPathExpr exclude each other", mount, "subPath",
                     "subPathExpr");
}

static void check_device(Review *review, const Place *device, const Place **mounts,
                         const json_t *volumes)
{
    const char *name = text_at(device->live, "name");
    const json_t *volume = field_of(volumes, name);
    if (volume && !dig(volume, "persistentVolumeClaim") && !dig(volume, "ephemeral"))
        FAULT(review, "only a claim can be a block device", device, volume_of(review, device));
    for (; *mounts; mounts++)
        if (text_is((*mounts)->live, "name", name) || same_text((*mounts)->key, device->key))
            FAULT(review, "a mount and a block device would share a volume or a path",
                  place_below(review, device, "name"), place_below(review, *mounts, "name"));
}

static void check_volumes(Review *review)
{
    const json_t *volumes = volumes_by_name(review);
    for (const Place **volume = entries_below(review, review->pod, "volumes"); *volume; volume++)
        if (json_object_size((*volume)->live) > 2)
            FAULT(review, "a volume cannot have two sources", *volume);
    for (const Place **each = review->containers; *each; each++) {
        const Place **mounts = entries_below(review, *each, "volumeMounts");
        for (const Place **mount = mounts; *mount; mount++) {
            check_has_volume(review, *mount, volumes);
            check_mount(review, *each, *mount);
        }
        for (const Place **use = entries_below(review, *each, "volumeDevices"); *use; use++) {
            check_has_volume(review, *use, volumes);
            check_device(review, *use, mounts, volumes);
        }
    }
}

/* A class that is not among the objects may well be able to expand. */
static bool cannot_expand(const Review *review, const json_t *claim)
{
    const json_t *legacy =
        field_of(dig(claim, "metadata.annotations"), "volume.beta.kubernetes.io/storage-class");
    const char *name = legacy ? json_string_value(legacy) : text_at(claim, "spec.storageClassName");
    const json_t *object;
    EACH_ITEM (object, review->comparison->context->live_objects)
        if (text_is(object, "kind", "StorageClass") && text_is(object, "metadata.name", name))
            return !is_true_at(object, "allowVolumeExpansion");
    return same_text(name, "");
}

static bool grows(Pool *pool, const json_t *from, const json_t *to)
{
    return is_less_quantity(pool, value_from_json(pool, from, NULL),
                            value_from_json(pool, to, NULL));
}

/* A claim with no phase comes from a file that leaves the status out, so nothing is known. */
static void check_claim(Review *review)
{
    static const char size[] = "spec.resources.requests.storage";
    static const char attributes[] = "spec.volumeAttributesClassName";
    const json_t *claim = review->root->live;
    const json_t *stored = review->comparison->live;
    const char *phase = dig_text(stored, "status.phase");
    bool is_resized = !same_json(dig(claim, size), dig(stored, size));
    if (phase && !same_text(phase, "Bound") &&
        (is_resized || !same_json(dig(claim, attributes), dig(stored, attributes))))
        add_conflict(review, "a claim cannot change until it is bound", review->root, size,
                     attributes);
    else if (phase && grows(review->pool, dig(stored, size), dig(claim, size)) &&
             cannot_expand(review, stored))
        FAULT(review, "the claim has no storage class that can expand it",
              place_below(review, review->root, size));
}

static void check_config_map(Review *review)
{
    const Place *data = place_below(review, review->root, "data");
    const Place *binary = place_below(review, review->root, "binaryData");
    const char *key;
    const json_t *unused;
    EACH_FIELD (key, unused, binary->live)
        if (field_of(data->live, key))
            FAULT(review, "a key cannot be in both data and binaryData",
                  place_of_entry(review, data, key), place_of_entry(review, binary, key));
}

void review_storage(Review *review)
{
    if (review->pod)
        check_volumes(review);
    if (is_review_of(review, "v1", "PersistentVolumeClaim"))
        check_claim(review);
    if (is_review_of(review, "v1", "ConfigMap"))
        check_config_map(review);
}
