/* Describes the fields of Deployments, DaemonSets and StatefulSets. */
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
/* clang-format on */
