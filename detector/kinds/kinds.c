/*
 * Finds the shape of an object by its kind. To add a kind, write its shape in the file of its API
 * area, declare that in tables.h, and add a row to `kinds`.
 */
#include "kinds/custom.h"
#include "kinds/tables.h"

/* clang-format off */
#define ADMISSION "admissionregistration.k8s.io/v1"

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
    {"apps/v1", "ReplicaSet", &replica_set_shape},
    {"apps/v1", "ControllerRevision", &controller_revision_shape},
    {"v1", "Pod", &pod_shape},
    {"v1", "PodTemplate", &pod_template_object_shape},
    {"v1", "ReplicationController", &replication_controller_shape},
    {"v1", "ServiceAccount", &service_account_shape},
    {"v1", "ResourceQuota", &quota_shape},
    {"v1", "LimitRange", &limit_range_shape},
    {"v1", "Namespace", &namespace_shape},
    {"v1", "Node", &node_shape},
    {"v1", "Endpoints", &endpoints_shape},
    {"v1", "PersistentVolume", &persistent_volume_shape},
    {"rbac.authorization.k8s.io/v1", "Role", &role_shape},
    {"rbac.authorization.k8s.io/v1", "ClusterRole", &role_shape},
    {"rbac.authorization.k8s.io/v1", "RoleBinding", &role_binding_shape},
    {"rbac.authorization.k8s.io/v1", "ClusterRoleBinding", &role_binding_shape},
    {"certificates.k8s.io/v1", "CertificateSigningRequest", &signing_request_shape},
    {"certificates.k8s.io/v1", "ClusterTrustBundle", &trust_bundle_shape},
    {ADMISSION, "MutatingWebhookConfiguration", &webhook_configuration_shape},
    {ADMISSION, "ValidatingWebhookConfiguration", &webhook_configuration_shape},
    {ADMISSION, "MutatingAdmissionPolicy", &admission_policy_shape},
    {ADMISSION, "ValidatingAdmissionPolicy", &admission_policy_shape},
    {ADMISSION, "MutatingAdmissionPolicyBinding", &admission_binding_shape},
    {ADMISSION, "ValidatingAdmissionPolicyBinding", &admission_binding_shape},
    {"apiextensions.k8s.io/v1", "CustomResourceDefinition", &definition_shape},
    {"apiregistration.k8s.io/v1", "APIService", &api_service_shape},
    {"flowcontrol.apiserver.k8s.io/v1", "FlowSchema", &flow_schema_shape},
    {"flowcontrol.apiserver.k8s.io/v1", "PriorityLevelConfiguration", &priority_level_shape},
    {"discovery.k8s.io/v1", "EndpointSlice", &endpoint_slice_shape},
    {"networking.k8s.io/v1", "IngressClass", &ingress_class_shape},
    {"networking.k8s.io/v1", "IPAddress", &immutable_spec_shape},
    {"networking.k8s.io/v1", "ServiceCIDR", &immutable_spec_shape},
    {"node.k8s.io/v1", "RuntimeClass", &runtime_class_shape},
    {"scheduling.k8s.io/v1", "PriorityClass", &priority_class_shape},
    {"storage.k8s.io/v1", "StorageClass", &storage_class_shape},
    {"storage.k8s.io/v1", "VolumeAttributesClass", &attributes_class_shape},
    {"storage.k8s.io/v1", "VolumeAttachment", &attachment_shape},
    {"storage.k8s.io/v1", "CSIDriver", &csi_driver_shape},
    {"storage.k8s.io/v1", "CSINode", &csi_node_shape},
    {"storage.k8s.io/v1", "CSIStorageCapacity", &storage_capacity_shape},
    {"resource.k8s.io/v1", "DeviceClass", &device_class_shape},
    {"resource.k8s.io/v1", "ResourceClaim", &resource_claim_shape},
    {"resource.k8s.io/v1", "ResourceClaimTemplate", &resource_claim_template_shape},
    {"resource.k8s.io/v1", "ResourceSlice", &resource_slice_shape},
};
/* clang-format on */

/*
 * A CRD's group must have a dot. A name that ends in k8s.io does not tell, since the Gateway API's
 * kinds, among others, are CRDs.
 */
bool is_custom_group(const char *api_version)
{
    static const char *const without_rows[] = {
        "authentication.k8s.io/", "authorization.k8s.io/",      "coordination.k8s.io/",
        "events.k8s.io/",         "internal.apiserver.k8s.io/", "metrics.k8s.io/",
        "custom.metrics.k8s.io/", "external.metrics.k8s.io/",   "storagemigration.k8s.io/"};
    if (!strchr(api_version, '.') || !strchr(api_version, '/'))
        return false;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (same_group(kinds[i].api_version, api_version))
            return false;
    for (size_t i = 0; i < COUNT_OF(without_rows); i++)
        if (starts_with(api_version, without_rows[i]))
            return false;
    return true;
}

const Shape *shape_of_object(Pool *pool, Identity identity, const json_t *crds, const json_t *live)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (same_text(kinds[i].kind, identity.kind) &&
            same_group(kinds[i].api_version, identity.api_version))
            return kinds[i].shape;
    const Shape *declared = shape_from_crds(pool, identity, crds, live);
    return declared ? declared
                    : shape_from_managed_fields(pool, identity, live,
                                                !is_custom_group(identity.api_version));
}

bool keeps_running_pods(const char *kind)
{
    return is_workload_kind(kind) ||
           is_one_of(kind, (const char *[]){"CronJob", "DeploymentConfig", "Rollout", NULL});
}

bool is_workload_kind(const char *kind)
{
    return is_one_of(kind, (const char *[]){"Deployment", "StatefulSet", "DaemonSet", NULL});
}
