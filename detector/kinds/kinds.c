/*
 * Finds the shape of an object by its kind. To add a kind, write its shape in the file of its API
 * area, declare that in tables.h, and add a row to `kinds`.
 */
#include "kinds/tables.h"

/* clang-format off */
/* These two serve the kinds that have no row. */
static const Shape other_built_in = STRUCT_OF(OBJECT_FIELDS);
static const Shape custom_resource = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .item = &schemaless_shape, FIELDS(OBJECT_FIELDS)};

static const struct {
    const char *api_version;
    const char *kind;
    const Shape *shape;
} kinds[] = {
    {"apps/v1", "Deployment", &deployment_shape},
    {"apps/v1", "StatefulSet", &stateful_set_shape},
    {"apps/v1", "DaemonSet", &daemon_set_shape},
    {"batch/v1", "Job", &job_shape},
    {"batch/v1", "CronJob", &cron_job_shape},
    {"v1", "Service", &service_shape},
    {"v1", "ConfigMap", &config_map_shape},
    {"v1", "Secret", &secret_shape},
    {"v1", "PersistentVolumeClaim", &claim_shape},
    {"networking.k8s.io/v1", "Ingress", &ingress_shape},
    {"networking.k8s.io/v1", "NetworkPolicy", &network_policy_shape},
    {"route.openshift.io/v1", "Route", &route_shape},
    {"policy/v1", "PodDisruptionBudget", &disruption_budget_shape},
    {"autoscaling/v2", "HorizontalPodAutoscaler", &autoscaler_shape},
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
