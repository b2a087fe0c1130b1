/* Describes the kinds of dynamic resource allocation: device classes, claims and slices. */
#include "kinds/tables.h"

static Value default_count(Pool *pool, const DefaultInput *input)
{
    (void)pool;
    return same_text(sibling_text(input, "allocationMode"), "All") ? NULL_VALUE : value_int(1);
}

/* clang-format off */
static const Shape quantities = MAP_OF(&quantity_shape);

/* A driver's parameters are stored as they are given. */
static const Shape configs = LIST_OF(&(const Shape)STRUCT_OF(
    {"opaque", &(const Shape)STRUCT_OF({"parameters", &schemaless_shape})}));

const Shape device_class_shape = OBJECT_WITH_SPEC({"config", &configs});

#define REQUEST_FIELDS                                                                             \
    {"allocationMode", &text_shape, "ExactCount"},                                                 \
    {"count", &integer_shape, .compute_default = default_count},                                   \
    {"capacity", &(const Shape)STRUCT_OF({"requests", &quantities})},                              \
    {"tolerations", &(const Shape)LIST_OF(                                                         \
        &(const Shape)STRUCT_OF({"operator", &text_shape, "Equal"}))}

static const Shape exact_request = STRUCT_OF(REQUEST_FIELDS);

/* Before v1, a request itself had the fields that are now under `exactly`. */
static const Shape request = STRUCT_OF(
    REQUEST_FIELDS,
    {"exactly", &exact_request},
    {"firstAvailable", &(const Shape)LIST_OF(&exact_request)});

static const Shape claim_spec = SPEC_OF(
    {"devices", &(const Shape)STRUCT_OF({"requests", &(const Shape)LIST_OF(&request)},
                                        {"config", &configs})});

const Shape resource_claim_shape = STRUCT_OF(
    {"spec", &claim_spec, .flags = FIELD_IMMUTABLE}, OBJECT_FIELDS);

const Shape resource_claim_template_shape = STRUCT_OF(
    {"spec", &(const Shape)SPEC_OF({"spec", &claim_spec}, {"metadata", &metadata_shape}),
     .flags = FIELD_IMMUTABLE},
    OBJECT_FIELDS);

static const Shape counter_sets = LIST_OF(&(const Shape)STRUCT_OF(
    {"counters", &(const Shape)MAP_OF(&(const Shape)STRUCT_OF({"value", &quantity_shape, "0"}))}));

static const Shape capacity = STRUCT_OF(
    {"value", &quantity_shape, "0"},
    {"requestPolicy", &(const Shape)STRUCT_OF(
        {"default", &quantity_shape},
        {"validRange", &quantities},
        {"validValues", &(const Shape)LIST_OF(&quantity_shape)})});

static const Shape node_resource = STRUCT_OF(
    {"mapping", &(const Shape)STRUCT_OF({"capacityMultiplier", &quantity_shape},
                                        {"deviceMultiplier", &quantity_shape})},
    {"overhead", &quantities});

static const Shape device = STRUCT_OF(
    {"attributes", &(const Shape)MAP_OF(&schemaless_shape)},
    {"capacity", &(const Shape)MAP_OF(&capacity)},
    {"consumesCounters", &counter_sets},
    {"nodeAllocatableResources", &(const Shape)MAP_OF(&node_resource)},
    {"taints", &(const Shape)LIST_OF(
        &(const Shape)STRUCT_OF({"timeAdded", &text_shape, .flags = FIELD_ASSIGNED}))});

const Shape resource_slice_shape = OBJECT_WITH_SPEC(
    {"driver", &text_shape, .flags = FIELD_IMMUTABLE},
    {"nodeName", &text_shape, .flags = FIELD_IMMUTABLE},
    {"nodeSelector", &whole_shape},
    {"pool", &(const Shape)STRUCT_OF({"name", &text_shape, .flags = FIELD_IMMUTABLE})},
    {"devices", &(const Shape)LIST_OF(&device)},
    {"sharedCounters", &counter_sets},
    {"skipNodeOperations", &text_set_shape});
/* clang-format on */
