/* Describes the fields of Namespaces, Nodes, and the classes that decide where pods run. */
#include "kinds/tables.h"

/* The control plane taints a node for its conditions, such as not being ready. */
static bool is_condition_taint(const json_t *node, const json_t *taint)
{
    (void)node;
    return starts_with(text_at(taint, "key"), "node.kubernetes.io/");
}

/* clang-format off */
/* No patch can change the finalizers: they have a subresource of their own. */
const Shape namespace_shape = OBJECT_WITH_SPEC({"finalizers", &ignored_shape});

/* Many controllers taint nodes, although the server gives the whole list to the last of them. */
static const Shape taints = {
    SHAPE_KEYED, COMPARE_ENTRIES, KEYS("key", "effect"), .has_one_manager = true,
    .is_injected = is_condition_taint,
    .item = &(const Shape)STRUCT_OF({"timeAdded", &text_shape, .flags = FIELD_ASSIGNED})};

const Shape node_shape = OBJECT_WITH_SPEC(
    {"taints", &taints},
    {"podCIDR", &text_shape, .flags = FIELD_IMMUTABLE | FIELD_ASSIGNED},
    {"podCIDRs", &unordered_texts_shape, .flags = FIELD_IMMUTABLE | FIELD_ASSIGNED},
    {"providerID", &text_shape, .flags = FIELD_IMMUTABLE | FIELD_ASSIGNED},
    {"podPreemptionPolicy", &(const Shape)STRUCT_OF({"disableResizePreemption", &text_set_shape})});

const Shape priority_class_shape = STRUCT_OF(
    {"value", &integer_shape, .flags = FIELD_IMMUTABLE},
    {"preemptionPolicy", &text_shape, "PreemptLowerPriority", FIELD_IMMUTABLE},
    OBJECT_FIELDS);

const Shape runtime_class_shape = STRUCT_OF(
    {"handler", &text_shape, .flags = FIELD_IMMUTABLE},
    {"overhead", &(const Shape)STRUCT_OF({"podFixed", &resource_list_shape})},
    {"scheduling", &(const Shape)STRUCT_OF({"nodeSelector", &whole_text_map_shape})},
    OBJECT_FIELDS);
/* clang-format on */
