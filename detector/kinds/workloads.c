/* Describes the fields of Deployments, DaemonSets, StatefulSets and the kinds that they make. */
#include "kinds/tables.h"

/* A ReplicationController with no selector selects the labels of its pod template. */
static Value add_selector(Pool *pool, DesiredObject object, Value spec)
{
    const Value *selector = value_member(spec, "selector");
    Value metadata = value_select(pool, value_select(pool, spec, "template"), "metadata");
    Value labels = value_select(pool, metadata, "labels");
    bool is_implied =
        object.is_complete && labels.kind == VALUE_MAP && !(selector && selector->count);
    return is_implied ? value_with(pool, spec, "selector", labels) : spec;
}

/* clang-format off */
#define STRATEGY(...)                                                                              \
    {SHAPE_STRUCT, COMPARE_STRATEGY,                                                               \
     FIELDS({"type", &text_shape, "RollingUpdate"},                                                \
            {"rollingUpdate", &(const Shape)STRUCT_OF(__VA_ARGS__)})}
#define WORKLOAD_FIELDS                                                                            \
    {"template", &pod_template_shape},                                                             \
    {"selector", &whole_shape, .flags = FIELD_IMMUTABLE},                                          \
    {"revisionHistoryLimit", &integer_shape, "10"}

const Shape deployment_shape = OBJECT_WITH_SPEC(
    WORKLOAD_FIELDS,
    {"replicas", &integer_shape, "1"},
    {"progressDeadlineSeconds", &integer_shape, "600"},
    {"strategy", &(const Shape)STRATEGY({"maxSurge", &loose_shape, "25%"},
                                        {"maxUnavailable", &loose_shape, "25%"})});

const Shape daemon_set_shape = OBJECT_WITH_SPEC(
    WORKLOAD_FIELDS,
    {"updateStrategy", &(const Shape)STRATEGY({"maxSurge", &loose_shape, "0"},
                                              {"maxUnavailable", &loose_shape, "1"})});

static const Shape claim_template = STRUCT_OF({"spec", &claim_spec_shape}, IGNORED_FIELDS);

const Shape stateful_set_shape = OBJECT_WITH_SPEC(
    WORKLOAD_FIELDS,
    {"replicas", &integer_shape, "1"},
    {"serviceName", &text_shape, .flags = FIELD_IMMUTABLE},
    {"podManagementPolicy", &text_shape, "OrderedReady", FIELD_IMMUTABLE},
    {"volumeClaimTemplates", &(const Shape)LIST_OF(&claim_template), .flags = FIELD_IMMUTABLE},
    {"persistentVolumeClaimRetentionPolicy", &(const Shape)STRUCT_OF(
        {"whenDeleted", &text_shape, "Retain"}, {"whenScaled", &text_shape, "Retain"})},
    {"updateStrategy", &(const Shape)STRATEGY({"maxUnavailable", &loose_shape, "1"})});

const Shape replica_set_shape = OBJECT_WITH_SPEC(
    {"template", &pod_template_shape},
    {"selector", &whole_shape, .flags = FIELD_IMMUTABLE},
    {"replicas", &integer_shape, "1"});

static const Shape controller_spec = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .only_groups_fields = true, .add_implied = add_selector,
    FIELDS({"template", &pod_template_shape},
           {"selector", &whole_text_map_shape},
           {"replicas", &integer_shape, "1"})};

/* The server gives one that has no labels those of its pod template. */
const Shape replication_controller_shape = STRUCT_OF(
    {"spec", &controller_spec}, {"metadata", &(const Shape)METADATA(FIELD_ASSIGNED)},
    IGNORED_FIELDS);

static const Shape revision_data = {
    SHAPE_LOOSE, COMPARE_WHOLE, .item = &schemaless_shape, .whole = true, .keeps_empty = true};

const Shape controller_revision_shape = STRUCT_OF(
    {"data", &revision_data, .flags = FIELD_IMMUTABLE}, OBJECT_FIELDS);
/* clang-format on */
