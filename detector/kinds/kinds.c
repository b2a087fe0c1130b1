/* The kinds that are known in depth. A new one takes a shape here and a row in `kinds`. */
#include "compare/comparators.h"

static Value default_target_port(Pool *pool, const Place *place)
{
    const Value *desired = place->parent->desired;
    const Value *port = desired ? value_member(*desired, "port") : NULL;
    return port ? *port : value_from_json(pool, field_of(place->parent->live, "port"), NULL);
}

/* The cluster assigns any address but "None". */
static Value default_cluster_ip(Pool *pool, const Place *place)
{
    bool is_headless = same_text(json_string_value(place->live), "None");
    return is_headless ? NULL_VALUE : value_from_json(pool, place->live, NULL);
}

static Value json_default(Pool *pool, const char *json)
{
    return value_from_json(pool, parse_json(pool, json, strlen(json), NULL), NULL);
}

static Value default_policy_types(Pool *pool, const Place *place)
{
    const Value *desired = place->parent->desired;
    const Value *egress = desired ? value_member(*desired, "egress") : NULL;
    const json_t *live =
        desired && place->parent->copied ? NULL : field_of(place->parent->live, "egress");
    bool has_egress = egress ? !is_unset(*egress) && egress->count : json_array_size(live);
    return json_default(pool, has_egress ? "[\"Ingress\",\"Egress\"]" : "[\"Ingress\"]");
}

static Value default_metrics(Pool *pool, const Place *place)
{
    (void)place;
    return json_default(pool, "[{\"type\":\"Resource\",\"resource\":{\"name\":\"cpu\",\"target\":"
                              "{\"type\":\"Utilization\",\"averageUtilization\":80}}}]");
}

static Value default_scaling_policies(Pool *pool, const Place *place)
{
    return json_default(pool, same_text(place->parent->key, "scaleUp")
                                  ? "[{\"type\":\"Pods\",\"value\":4,\"periodSeconds\":15},"
                                    "{\"type\":\"Percent\",\"value\":100,\"periodSeconds\":15}]"
                                  : "[{\"type\":\"Percent\",\"value\":100,\"periodSeconds\":15}]");
}

static Value default_backoff_limit(Pool *pool, const Place *place)
{
    (void)pool;
    return value_int(field_of(place->parent->live, "backoffLimitPerIndex") ? INT32_MAX : 6);
}

/* A Job with a parallelism and no completions works a queue. */
static Value default_completions(Pool *pool, const Place *place)
{
    (void)pool;
    const Value *desired = place->parent->desired;
    const Value *parallelism = desired ? value_member(*desired, "parallelism") : NULL;
    return parallelism && !is_unset(*parallelism) ? NULL_VALUE : value_int(1);
}

static Value default_replacement_policy(Pool *pool, const Place *place)
{
    (void)pool;
    bool has_policy = field_of(place->parent->live, "podFailurePolicy");
    return value_text(has_policy ? "Failed" : "TerminatingOrFailed");
}

/* clang-format off */
static const Shape ignored = {SHAPE_LOOSE};

#define METADATA(label_flags)                                                                      \
    {SHAPE_STRUCT, compare_members, .transparent = true, .item = &ignored,                         \
     FIELDS({"labels", &metadata_map_shape, .flags = (label_flags)}, {"annotations", &metadata_map_shape})}

static const Shape metadata = METADATA(0);

#define IGNORED_FIELDS {"apiVersion", &ignored}, {"kind", &ignored}, {"status", &ignored}
#define OBJECT_FIELDS {"metadata", &metadata}, IGNORED_FIELDS
#define SPEC_OF(...) {SHAPE_STRUCT, compare_members, .transparent = true, FIELDS(__VA_ARGS__)}
#define OBJECT_WITH_SPEC(...) STRUCT_OF({"spec", &(const Shape)SPEC_OF(__VA_ARGS__)}, OBJECT_FIELDS)
#define STRATEGY(...)                                                                              \
    {SHAPE_STRUCT, compare_strategy,                                                               \
     FIELDS({"type", &text_shape, "RollingUpdate"},                                                \
            {"rollingUpdate", &(const Shape)STRUCT_OF(__VA_ARGS__)})}
#define WORKLOAD_FIELDS                                                                            \
    {"template", &pod_template_shape},                                                             \
    {"selector", &whole_shape, .flags = FIELD_IMMUTABLE},                                          \
    {"revisionHistoryLimit", &integer_shape, "10"}

static const Shape deployment = OBJECT_WITH_SPEC(
    WORKLOAD_FIELDS,
    {"replicas", &integer_shape, "1"},
    {"progressDeadlineSeconds", &integer_shape, "600"},
    {"strategy", &(const Shape)STRATEGY({"maxSurge", &loose_shape, "25%"},
                                        {"maxUnavailable", &loose_shape, "25%"})});

static const Shape daemon_set = OBJECT_WITH_SPEC(
    WORKLOAD_FIELDS,
    {"updateStrategy", &(const Shape)STRATEGY({"maxSurge", &loose_shape, "0"},
                                              {"maxUnavailable", &loose_shape, "1"})});

static const Shape claim_template = STRUCT_OF({"spec", &claim_spec_shape}, IGNORED_FIELDS);

static const Shape stateful_set = OBJECT_WITH_SPEC(
    WORKLOAD_FIELDS,
    {"replicas", &integer_shape, "1"},
    {"serviceName", &text_shape, .flags = FIELD_IMMUTABLE},
    {"podManagementPolicy", &text_shape, "OrderedReady", FIELD_IMMUTABLE},
    {"volumeClaimTemplates", &(const Shape)LIST_OF(&claim_template), .flags = FIELD_IMMUTABLE},
    {"persistentVolumeClaimRetentionPolicy", &(const Shape)STRUCT_OF(
        {"whenDeleted", &text_shape, "Retain"}, {"whenScaled", &text_shape, "Retain"})},
    {"updateStrategy", &(const Shape)STRATEGY({"maxUnavailable", &loose_shape, "1"})});

static const Shape pod_failure_policy = WHOLE_OF(
    {"rules", &(const Shape)LIST_OF(&(const Shape)STRUCT_OF(
        {"onPodConditions", &(const Shape)LIST_OF(
            &(const Shape)STRUCT_OF({"status", &text_shape, "True"}))}))});

static const Shape job_spec = SPEC_OF(
    {"template", &pod_template_shape, .flags = FIELD_IMMUTABLE},
    {"selector", &whole_shape, .flags = FIELD_IMMUTABLE | FIELD_ASSIGNED},
    {"parallelism", &integer_shape, "1"},
    {"completions", &integer_shape, NULL, FIELD_IMMUTABLE, default_completions},
    {"backoffLimitPerIndex", &integer_shape, .flags = FIELD_IMMUTABLE},
    {"successPolicy", &whole_shape, .flags = FIELD_IMMUTABLE},
    {"managedBy", &text_shape, .flags = FIELD_IMMUTABLE},
    {"backoffLimit", &integer_shape, .compute_default = default_backoff_limit},
    {"manualSelector", &boolean_shape, "false"},
    {"suspend", &boolean_shape, "false"},
    {"completionMode", &text_shape, "NonIndexed", FIELD_IMMUTABLE},
    {"podFailurePolicy", &pod_failure_policy, .flags = FIELD_IMMUTABLE},
    {"podReplacementPolicy", &text_shape, .compute_default = default_replacement_policy});

/* A Job with no labels gets those of its pods. */
static const Shape job = STRUCT_OF(
    {"spec", &job_spec}, {"metadata", &(const Shape)METADATA(FIELD_ASSIGNED)}, IGNORED_FIELDS);

static const Shape cron_job = OBJECT_WITH_SPEC(
    {"jobTemplate", &(const Shape)OBJECT_WITH_SPEC({"template", &pod_template_shape},
                                                   {"podFailurePolicy", &pod_failure_policy})},
    {"concurrencyPolicy", &text_shape, "Allow"},
    {"suspend", &boolean_shape, "false"},
    {"successfulJobsHistoryLimit", &integer_shape, "3"},
    {"failedJobsHistoryLimit", &integer_shape, "1"});

static const Shape service_port = STRUCT_OF(
    {"name", &text_shape},
    {"port", &integer_shape},
    {"protocol", &text_shape, "TCP"},
    {"targetPort", &loose_shape, .compute_default = default_target_port},
    {"nodePort", &integer_shape, .flags = FIELD_ASSIGNED});

static const Shape service = OBJECT_WITH_SPEC(
    {"ports", &(const Shape){SHAPE_KEYED, compare_entries, .item = &service_port,
                             .key = "port", .second_key = "protocol"}},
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

static const Shape base64_map = {SHAPE_MAP, compare_members, .item = &base64_shape};

static const Shape config_map = STRUCT_OF(
    OBJECT_FIELDS, {"data", &text_map_shape}, {"binaryData", &base64_map});

static const Shape secret = STRUCT_OF(
    OBJECT_FIELDS,
    {"data", &base64_map, .flags = FIELD_SECRET},
    {"stringData", &text_map_shape, .flags = FIELD_SECRET},
    {"type", &text_shape, "Opaque", FIELD_IMMUTABLE});

static const Shape claim_requests = {
    SHAPE_MAP, compare_members, .item = &rounded_quantity_shape,
    FIELDS({"storage", &(const Shape){SHAPE_QUANTITY, compare_claim_size}})};

static const Shape claim = OBJECT_WITH_SPEC(
    {"resources", &(const Shape)STRUCT_OF(
        {"requests", &claim_requests}, {"limits", &resource_list_shape, .flags = FIELD_PINNED})},
    {"accessModes", &text_list_shape, .flags = FIELD_PINNED},
    {"volumeMode", &text_shape, "Filesystem", FIELD_PINNED},
    {"storageClassName", &text_shape, .flags = FIELD_PINNED | FIELD_ASSIGNED},
    {"volumeName", &text_shape, .flags = FIELD_PINNED | FIELD_ASSIGNED},
    {"selector", &whole_shape, .flags = FIELD_PINNED},
    {"dataSource", &whole_shape, .flags = FIELD_PINNED | FIELD_ASSIGNED},
    {"dataSourceRef", &whole_shape, .flags = FIELD_PINNED | FIELD_ASSIGNED});

static const Shape backend = STRUCT_OF(
    {"service", &(const Shape)STRUCT_OF({"port", &whole_shape}), .flags = FIELD_CHOICE},
    {"resource", &whole_shape, .flags = FIELD_CHOICE});

static const Shape ingress = OBJECT_WITH_SPEC(
    {"defaultBackend", &backend},
    {"ingressClassName", &text_shape, .flags = FIELD_ADMITTED});

static const Shape route = OBJECT_WITH_SPEC(
    {"host", &text_shape, .flags = FIELD_ASSIGNED},
    {"wildcardPolicy", &text_shape, "None", FIELD_IMMUTABLE},
    {"to", &(const Shape)STRUCT_OF({"kind", &text_shape, "Service"},
                                   {"weight", &integer_shape, "100"})});

static const Shape policy_port = STRUCT_OF({"protocol", &text_shape, "TCP"});
static const Shape policy_rules = {
    SHAPE_LIST, compare_whole, .whole = true, .is_set = true,
    .item = &(const Shape)STRUCT_OF({"ports", &(const Shape)LIST_OF(&policy_port)})};

static const Shape network_policy = OBJECT_WITH_SPEC(
    {"podSelector", &whole_shape, .flags = FIELD_OMITS_EMPTY},
    {"ingress", &policy_rules},
    {"egress", &policy_rules},
    {"policyTypes", &text_list_shape, .compute_default = default_policy_types});

static const Shape disruption_budget = OBJECT_WITH_SPEC(
    {"minAvailable", &loose_shape, .flags = FIELD_CHOICE},
    {"maxUnavailable", &loose_shape, .flags = FIELD_CHOICE},
    {"selector", &whole_shape});

static const Shape metric_source = STRUCT_OF(
    {"target", &(const Shape)STRUCT_OF({"value", &quantity_shape},
                                       {"averageValue", &quantity_shape})});
static const Shape metric = {SHAPE_STRUCT, compare_members, .item = &metric_source,
                             FIELDS({"type", &text_shape})};
#define SCALING_FIELDS                                                                             \
    {"selectPolicy", &text_shape, "Max"},                                                          \
    {"policies", &loose_shape, .compute_default = default_scaling_policies}

static const Shape autoscaler = OBJECT_WITH_SPEC(
    {"minReplicas", &integer_shape, "1"},
    {"metrics", &(const Shape)LIST_OF(&metric), .compute_default = default_metrics},
    {"behavior", &(const Shape)STRUCT_OF(
        {"scaleUp", &(const Shape)STRUCT_OF(
            SCALING_FIELDS, {"stabilizationWindowSeconds", &integer_shape, "0"})},
        {"scaleDown", &(const Shape)STRUCT_OF(SCALING_FIELDS)})});

static const Shape other_built_in = STRUCT_OF(OBJECT_FIELDS);
static const Shape custom_resource = {
    SHAPE_STRUCT, compare_members, .item = &schemaless_shape, FIELDS(OBJECT_FIELDS)};

static const struct {
    const char *api_version;
    const char *kind;
    const Shape *shape;
} kinds[] = {
    {"apps/v1", "Deployment", &deployment},
    {"apps/v1", "StatefulSet", &stateful_set},
    {"apps/v1", "DaemonSet", &daemon_set},
    {"batch/v1", "Job", &job},
    {"batch/v1", "CronJob", &cron_job},
    {"v1", "Service", &service},
    {"v1", "ConfigMap", &config_map},
    {"v1", "Secret", &secret},
    {"v1", "PersistentVolumeClaim", &claim},
    {"networking.k8s.io/v1", "Ingress", &ingress},
    {"networking.k8s.io/v1", "NetworkPolicy", &network_policy},
    {"route.openshift.io/v1", "Route", &route},
    {"policy/v1", "PodDisruptionBudget", &disruption_budget},
    {"autoscaling/v2", "HorizontalPodAutoscaler", &autoscaler},
};
/* clang-format on */

const Shape *shape_of_kind(const char *api_version, const char *kind)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (same_text(kinds[i].kind, kind) && same_group(kinds[i].api_version, api_version))
            return kinds[i].shape;
    bool built_in = !strchr(api_version, '.') || strstr(api_version, ".k8s.io/");
    return built_in ? &other_built_in : &custom_resource;
}

bool is_workload_kind(const char *kind)
{
    return is_one_of(kind, (const char *[]){"Deployment", "StatefulSet", "DaemonSet", NULL});
}
