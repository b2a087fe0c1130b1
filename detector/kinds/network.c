/* Describes the fields of Services, their endpoints, Ingresses, Routes and NetworkPolicies. */
#include "kinds/tables.h"

/* A targetPort defaults to the port beside it. */
static Value default_target_port(Pool *pool, const DefaultInput *input)
{
    const Value *desired = input->parent_desired;
    const Value *port = desired ? value_member(*desired, "port") : NULL;
    return port ? *port : value_from_json(pool, field_of(input->parent_live, "port"), NULL);
}

/* The cluster may assign any address, so the live one is the default. It never assigns "None". */
static Value default_cluster_ip(Pool *pool, const DefaultInput *input)
{
    bool is_headless = same_text(json_string_value(input->live), "None");
    return is_headless ? NULL_VALUE : value_from_json(pool, input->live, NULL);
}

/* A policy covers Ingress by default, and Egress too if it has egress rules. */
static Value default_policy_types(Pool *pool, const DefaultInput *input)
{
    const Value *desired = input->parent_desired;
    const Value *egress = desired ? value_member(*desired, "egress") : NULL;
    const json_t *live =
        desired && input->parent_is_complete ? NULL : field_of(input->parent_live, "egress");
    bool has_egress = egress ? !is_unset(*egress) && egress->count : json_array_size(live);
    return json_default(pool, has_egress ? "[\"Ingress\",\"Egress\"]" : "[\"Ingress\"]");
}

/* clang-format off */
static const Shape service_port = STRUCT_OF(
    {"name", &text_shape},
    {"port", &integer_shape},
    {"protocol", &text_shape, "TCP"},
    {"targetPort", &loose_shape, .compute_default = default_target_port},
    {"nodePort", &integer_shape, .flags = FIELD_ASSIGNED});

const Shape service_shape = OBJECT_WITH_SPEC(
    {"ports", &(const Shape){SHAPE_KEYED, COMPARE_ENTRIES, .item = &service_port,
                             KEYS("port", "protocol"), .holds_ports = true}},
    {"selector", &whole_text_map_shape, .flags = FIELD_OMITS_EMPTY},
    {"type", &text_shape, "ClusterIP"},
    {"clusterIP", &text_shape, NULL, FIELD_IMMUTABLE, default_cluster_ip},
    {"clusterIPs", &text_list_shape, .flags = FIELD_IMMUTABLE | FIELD_ASSIGNED},
    {"ipFamilies", &text_list_shape, .flags = FIELD_ASSIGNED},
    {"ipFamilyPolicy", &text_shape, .flags = FIELD_ASSIGNED},
    {"healthCheckNodePort", &integer_shape, .flags = FIELD_IMMUTABLE | FIELD_ASSIGNED},
    {"sessionAffinity", &text_shape, "None"},
    {"sessionAffinityConfig", &(const Shape)STRUCT_OF(
        {"clientIP", &(const Shape)STRUCT_OF({"timeoutSeconds", &integer_shape, "10800"})})},
    {"internalTrafficPolicy", &text_shape, "Cluster"},
    {"externalTrafficPolicy", &text_shape, "Cluster"},
    {"allocateLoadBalancerNodePorts", &boolean_shape, "true"});

static const Shape backend = STRUCT_OF(
    {"service", &(const Shape)STRUCT_OF({"port", &whole_shape}), .flags = FIELD_CHOICE},
    {"resource", &whole_shape, .flags = FIELD_CHOICE});

const Shape ingress_shape = OBJECT_WITH_SPEC(
    {"defaultBackend", &backend},
    {"ingressClassName", &text_shape, .flags = FIELD_SET_BY_ADMISSION});

const Shape ingress_class_shape = OBJECT_WITH_SPEC(
    {"controller", &text_shape, .flags = FIELD_IMMUTABLE},
    {"parameters", &(const Shape)STRUCT_OF({"scope", &text_shape, "Cluster"})});

static const Shape route_target = STRUCT_OF(
    {"kind", &text_shape, "Service"},
    {"weight", &integer_shape, "100"});

const Shape route_shape = OBJECT_WITH_SPEC(
    {"host", &text_shape, .flags = FIELD_ASSIGNED},
    {"wildcardPolicy", &text_shape, "None", FIELD_IMMUTABLE},
    {"to", &route_target},
    {"alternateBackends", &(const Shape)LIST_OF(&route_target)});

static const Shape port = STRUCT_OF({"protocol", &text_shape, "TCP"});

const Shape endpoints_shape = STRUCT_OF(
    {"subsets", &(const Shape)UNORDERED_LIST_OF(&(const Shape)STRUCT_OF(
        {"addresses", &(const Shape)UNORDERED_LIST_OF(&loose_shape)},
        {"notReadyAddresses", &(const Shape)UNORDERED_LIST_OF(&loose_shape)},
        {"ports", &(const Shape)UNORDERED_LIST_OF(&port)}))},
    OBJECT_FIELDS);

/* An endpoint that does not say whether it is ready counts as ready. */
static const Shape endpoint = STRUCT_OF(
    {"addresses", &unordered_texts_shape},
    {"conditions", &(const Shape)STRUCT_OF({"ready", &boolean_shape, "true", FIELD_KEEPS_ZERO},
                                           {"serving", &boolean_shape, "true", FIELD_KEEPS_ZERO})});

const Shape endpoint_slice_shape = STRUCT_OF(
    {"addressType", &text_shape, .flags = FIELD_IMMUTABLE},
    {"endpoints", &(const Shape)UNORDERED_LIST_OF(&endpoint)},
    {"ports", &(const Shape)UNORDERED_LIST_OF(&port)},
    OBJECT_FIELDS);

static const Shape policy_rules = {
    SHAPE_LIST, COMPARE_WHOLE, .whole = true, .is_set = true,
    .item = &(const Shape)STRUCT_OF({"ports", &(const Shape)LIST_OF(&port)})};

const Shape network_policy_shape = OBJECT_WITH_SPEC(
    {"podSelector", &whole_shape, .flags = FIELD_OMITS_EMPTY},
    {"ingress", &policy_rules},
    {"egress", &policy_rules},
    {"policyTypes", &text_list_shape, .compute_default = default_policy_types});
/* clang-format on */
