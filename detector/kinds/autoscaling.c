/* Describes the fields of HorizontalPodAutoscalers. */
#include "kinds/tables.h"

static Value default_metrics(Pool *pool, const DefaultInput *input)
{
    (void)input;
    return json_default(pool, "[{\"type\":\"Resource\",\"resource\":{\"name\":\"cpu\",\"target\":"
                              "{\"type\":\"Utilization\",\"averageUtilization\":80}}}]");
}

static Value default_scaling_policies(Pool *pool, const DefaultInput *input)
{
    return json_default(pool, same_text(input->parent_key, "scaleUp")
                                  ? "[{\"type\":\"Pods\",\"value\":4,\"periodSeconds\":15},"
                                    "{\"type\":\"Percent\",\"value\":100,\"periodSeconds\":15}]"
                                  : "[{\"type\":\"Percent\",\"value\":100,\"periodSeconds\":15}]");
}

/* clang-format off */
static const Shape metric_source = STRUCT_OF(
    {"target", &(const Shape)STRUCT_OF({"value", &quantity_shape},
                                       {"averageValue", &quantity_shape})});
static const Shape metric = {SHAPE_STRUCT, COMPARE_MEMBERS, .item = &metric_source,
                             FIELDS({"type", &text_shape})};
#define SCALING_FIELDS                                                                             \
    {"selectPolicy", &text_shape, "Max"},                                                          \
    {"tolerance", &quantity_shape},                                                                \
    {"policies", &loose_shape, .compute_default = default_scaling_policies}

const Shape autoscaler_shape = OBJECT_WITH_SPEC(
    {"minReplicas", &integer_shape, "1"},
    {"targetCPUUtilizationPercentage", &integer_shape, "80"}, /* Only autoscaling/v1 has this. */
    /* The largest result counts, and a write through autoscaling/v1 reorders them. */
    {"metrics", &(const Shape)UNORDERED_LIST_OF(&metric), .compute_default = default_metrics},
    {"behavior", &(const Shape)STRUCT_OF(
        {"scaleUp", &(const Shape)STRUCT_OF(
            SCALING_FIELDS, {"stabilizationWindowSeconds", &integer_shape, "0"})},
        {"scaleDown", &(const Shape)STRUCT_OF(SCALING_FIELDS)})});
/* clang-format on */
