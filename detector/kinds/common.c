/* Defines the shapes that many kinds share, and answers questions about a shape. */
#include "kinds/custom.h"
#include "kinds/tables.h"

const Shape ignored_shape = {SHAPE_LOOSE, COMPARE_NONE};
const Shape loose_shape = {SHAPE_LOOSE, COMPARE_BY_STRUCTURE, .item = &loose_shape};
const Shape whole_shape = {SHAPE_LOOSE, COMPARE_WHOLE, .item = &loose_shape, .whole = true};
const Shape schemaless_shape = {SHAPE_LOOSE, COMPARE_BY_STRUCTURE, .item = &schemaless_shape,
                                .keeps_empty = true};
/* This is for a field that the kind's CRD lacks, and that the server therefore drops. */
const Shape undeclared_shape = {SHAPE_LOOSE, COMPARE_BY_STRUCTURE, .item = &schemaless_shape,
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
const Shape unordered_texts_shape = UNORDERED_LIST_OF(&text_shape);
/* Each item of this one has its own field manager. */
const Shape text_set_shape = {SHAPE_KEYED, COMPARE_ENTRIES, .item = &text_shape, .is_set = true};
const Shape text_map_shape = {SHAPE_MAP, COMPARE_MEMBERS, .item = &text_shape};
const Shape whole_text_map_shape = {SHAPE_MAP, COMPARE_WHOLE, .item = &text_shape, .whole = true};
/* These two are for labels and annotations. */
const Shape metadata_map_shape = {SHAPE_MAP, COMPARE_MEMBERS, .item = &text_shape};
const Shape pod_labels_shape = {SHAPE_MAP, COMPARE_MEMBERS, .item = &text_shape};
const Shape metadata_shape = METADATA(0);

const Shape resource_list_shape = {SHAPE_MAP, COMPARE_MEMBERS, .item = &rounded_quantity_shape};

/* A Pod, unlike a template, gets a request for each limit that has none. */
static Value add_requests(Pool *pool, DesiredObject object, Value resources)
{
    return same_text(object.kind, "Pod")
               ? with_entries_copied(pool, resources, "limits", "requests")
               : resources;
}

const Shape resources_shape = {SHAPE_STRUCT, COMPARE_MEMBERS, .add_implied = add_requests,
                               FIELDS({"limits", &resource_list_shape},
                                      {"requests", &resource_list_shape},
                                      {"claims", &(const Shape)KEYED_BY("name", &loose_shape)})};

const Shape immutable_spec_shape =
    STRUCT_OF({"spec", &loose_shape, .flags = FIELD_IMMUTABLE}, OBJECT_FIELDS);

const Shape claim_spec_shape = STRUCT_OF(
    {"resources", &resources_shape}, {"volumeMode", &text_shape, "Filesystem"},
    {"storageClassName", &text_shape}, {"selector", &whole_shape}, {"dataSource", &whole_shape});

Value json_default(Pool *pool, const char *json)
{
    return value_from_json(pool, parse_json(pool, json, strlen(json), NULL), NULL);
}

const char *sibling_text(const DefaultInput *input, const char *key)
{
    const Value *desired = input->parent_desired ? value_member(*input->parent_desired, key) : NULL;
    bool is_stated = desired && desired->kind == VALUE_TEXT && !is_unset(*desired);
    return is_stated ? desired->text : text_at(input->parent_live, key);
}

Value with_entries_copied(Pool *pool, Value map, const char *from, const char *to)
{
    const Value *source = value_member(map, from);
    const Value *old = value_member(map, to);
    Value target = old && !is_unset(*old) ? *old : NULL_VALUE;
    if (!source || source->kind != VALUE_MAP || is_unset(*source) || !is_settled(target))
        return map;
    MapBuilder entries = {.pool = pool};
    for (size_t i = 0; i < target.count; i++)
        *PUSH(pool, entries.members, entries.count) = target.members[i];
    for (size_t i = 0; i < source->count; i++)
        if (!value_member(target, source->members[i].key))
            *PUSH(pool, entries.members, entries.count) = source->members[i];
    Value completed = value_made_from(pool, map_finish(&entries), target);
    completed.marks = target.marks;
    return value_with(pool, map, to, completed);
}

const Field *shape_field(const Shape *shape, const char *name)
{
    for (const Field *field = shape->fields; field && field->name; field++)
        if (same_text(field->name, name))
            return field;
    return shape->schema_fields ? custom_field(shape->schema_fields, name) : NULL;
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
    "defaultUser",
    "enableServiceLinks",
    "failedJobsHistoryLimit",
    "fsGroup",
    "hostUsers",
    "immutable",
    "labelSelector",
    "leaseTransitions",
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
