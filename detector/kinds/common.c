/* The shapes that many kinds share. */
#include "compare/comparators.h"

const Shape loose_shape = {SHAPE_LOOSE, compare_by_structure, .item = &loose_shape};
const Shape whole_shape = {SHAPE_LOOSE, compare_whole, .item = &loose_shape, .whole = true};
const Shape schemaless_shape = {SHAPE_LOOSE, compare_by_structure, .item = &schemaless_shape,
                                .keeps_empty = true};

const Shape text_shape = {SHAPE_TEXT, compare_whole};
const Shape image_shape = {SHAPE_TEXT, compare_whole};
const Shape base64_shape = {SHAPE_TEXT, compare_whole};
const Shape integer_shape = {SHAPE_INTEGER, compare_whole};
const Shape boolean_shape = {SHAPE_BOOLEAN, compare_whole};
const Shape quantity_shape = {SHAPE_QUANTITY, compare_whole};
const Shape rounded_quantity_shape = {SHAPE_QUANTITY, compare_whole};

const Shape text_list_shape = LIST_OF(&text_shape);
const Shape text_map_shape = {SHAPE_MAP, compare_members, .item = &text_shape};
const Shape whole_text_map_shape = {SHAPE_MAP, compare_whole, .item = &text_shape, .whole = true};
/* Labels and annotations. */
const Shape metadata_map_shape = {SHAPE_MAP, compare_members, .item = &text_shape};
const Shape pod_labels_shape = {SHAPE_MAP, compare_members, .item = &text_shape};

const Shape resource_list_shape = {SHAPE_MAP, compare_members, .item = &rounded_quantity_shape};

const Shape resources_shape =
    STRUCT_OF({"limits", &resource_list_shape}, {"requests", &resource_list_shape},
              {"claims", &(const Shape)KEYED_BY("name", &loose_shape)});

const Shape claim_spec_shape = STRUCT_OF(
    {"resources", &resources_shape}, {"volumeMode", &text_shape, "Filesystem"},
    {"storageClassName", &text_shape}, {"selector", &whole_shape}, {"dataSource", &whole_shape});

const Field *shape_field(const Shape *shape, const char *name)
{
    for (const Field *field = shape->fields; field && field->name; field++)
        if (same_text(field->name, name))
            return field;
    return NULL;
}

bool shape_has_choices(const Shape *shape)
{
    return shape->only_choices || (shape->fields && (shape->fields[0].flags & FIELD_CHOICE));
}

bool holds_users_keys(const Shape *shape, const char *name)
{
    static const char *const maps[] = {
        "annotations", "data",       "labels",           "matchLabels", "nodeSelector",
        "options",     "parameters", "volumeAttributes", NULL};
    return shape->kind == SHAPE_MAP || (shape == &loose_shape && is_one_of(name, maps));
}

/* These are pointers in Kubernetes' Go types. */
static const char *const pointer_fields[] = {
    "activeDeadlineSeconds",
    "allocateLoadBalancerNodePorts",
    "allowPrivilegeEscalation",
    "automountServiceAccountToken",
    "backoffLimit",
    "backoffLimitPerIndex",
    "completions",
    "defaultMode",
    "enableServiceLinks",
    "failedJobsHistoryLimit",
    "fsGroup",
    "hostUsers",
    "immutable",
    "labelSelector",
    "lun",
    "manualSelector",
    "maxFailedIndexes",
    "maxSurge",
    "maxUnavailable",
    "minAvailable",
    "minReplicas",
    "mode",
    "namespaceSelector",
    "optional",
    "parallelism",
    "podSelector",
    "priority",
    "privileged",
    "readOnlyRootFilesystem",
    "replicas",
    "revisionHistoryLimit",
    "runAsGroup",
    "runAsNonRoot",
    "runAsUser",
    "selector",
    "setHostnameAsFQDN",
    "shareProcessNamespace",
    "sleep",
    "stabilizationWindowSeconds",
    "startingDeadlineSeconds",
    "storageClassName",
    "successfulJobsHistoryLimit",
    "suspend",
    "terminationGracePeriodSeconds",
    "tolerationSeconds",
    "ttlSecondsAfterFinished",
    "weight",
    NULL,
};

bool keeps_zero(const char *name)
{
    return is_one_of(name, pointer_fields);
}
