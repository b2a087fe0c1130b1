/* Defines the shapes that many kinds share, and answers questions about a shape. */
#include "kinds/tables.h"

const Shape ignored_shape = {SHAPE_LOOSE, COMPARE_NONE};
const Shape loose_shape = {SHAPE_LOOSE, COMPARE_BY_STRUCTURE, .item = &loose_shape};
const Shape whole_shape = {SHAPE_LOOSE, COMPARE_WHOLE, .item = &loose_shape, .whole = true};
const Shape schemaless_shape = {SHAPE_LOOSE, COMPARE_BY_STRUCTURE, .item = &schemaless_shape,
                                .keeps_empty = true};

/* Shapes with equal contents are still distinct: the comparators tell them apart by address. */
const Shape text_shape = {SHAPE_TEXT, COMPARE_WHOLE};
const Shape image_shape = {SHAPE_TEXT, COMPARE_WHOLE};
const Shape base64_shape = {SHAPE_TEXT, COMPARE_WHOLE};
const Shape integer_shape = {SHAPE_INTEGER, COMPARE_WHOLE};
const Shape boolean_shape = {SHAPE_BOOLEAN, COMPARE_WHOLE};
const Shape quantity_shape = {SHAPE_QUANTITY, COMPARE_WHOLE};
const Shape rounded_quantity_shape = {SHAPE_QUANTITY, COMPARE_WHOLE};

const Shape text_list_shape = LIST_OF(&text_shape);
const Shape text_map_shape = {SHAPE_MAP, COMPARE_MEMBERS, .item = &text_shape};
const Shape whole_text_map_shape = {SHAPE_MAP, COMPARE_WHOLE, .item = &text_shape, .whole = true};
/* These two are for labels and annotations. */
const Shape metadata_map_shape = {SHAPE_MAP, COMPARE_MEMBERS, .item = &text_shape};
const Shape pod_labels_shape = {SHAPE_MAP, COMPARE_MEMBERS, .item = &text_shape};
const Shape metadata_shape = METADATA(0);

const Shape resource_list_shape = {SHAPE_MAP, COMPARE_MEMBERS, .item = &rounded_quantity_shape};

const Shape resources_shape =
    STRUCT_OF({"limits", &resource_list_shape}, {"requests", &resource_list_shape},
              {"claims", &(const Shape)KEYED_BY("name", &loose_shape)});

const Shape claim_spec_shape = STRUCT_OF(
    {"resources", &resources_shape}, {"volumeMode", &text_shape, "Filesystem"},
    {"storageClassName", &text_shape}, {"selector", &whole_shape}, {"dataSource", &whole_shape});

Value json_default(Pool *pool, const char *json)
{
    return value_from_json(pool, parse_json(pool, json, strlen(json), NULL), NULL);
}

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

/* These fields are pointers in Kubernetes' Go types, so a zero in them differs from unset. */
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
