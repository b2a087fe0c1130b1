/* Describes the fields of Deployments, DaemonSets, StatefulSets and the kinds that they make. */
#include "kinds/tables.h"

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

/* The server takes the selector and the labels from the pod template if there are none. */
const Shape replication_controller_shape = STRUCT_OF(
    {"spec", &(const Shape)SPEC_OF(
        {"template", &pod_template_shape},
        {"selector", &whole_text_map_shape, .flags = FIELD_ASSIGNED | FIELD_OMITS_EMPTY},
        {"replicas", &integer_shape, "1"})},
    {"metadata", &(const Shape)METADATA(FIELD_ASSIGNED)}, IGNORED_FIELDS);

const Shape controller_revision_shape = STRUCT_OF(
    {"data", &schemaless_shape, .flags = FIELD_IMMUTABLE}, OBJECT_FIELDS);
/* clang-format on */
