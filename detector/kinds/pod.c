/* Describes the fields of Pods and pod templates. */
#include "kinds/image.h"
#include "kinds/tables.h"

static bool is_pod(const DefaultInput *input)
{
    return same_text(input->kind, "Pod");
}

/* Admission or the scheduler chooses this for a Pod. In a template it stays unset. */
static Value default_chosen_for_pod(Pool *pool, const DefaultInput *input)
{
    return is_pod(input) ? value_from_json(pool, input->live, NULL) : NULL_VALUE;
}

static Value default_service_account(Pool *pool, const DefaultInput *input)
{
    (void)pool;
    return is_pod(input) ? value_text("default") : NULL_VALUE;
}

static Value default_service_links(Pool *pool, const DefaultInput *input)
{
    (void)pool;
    return is_pod(input) ? value_bool(true) : NULL_VALUE;
}

static Value default_host_port(Pool *pool, const DefaultInput *input)
{
    bool is_on_host = is_pod(input) && json_is_true(dig(input->object, "spec.hostNetwork"));
    return is_on_host ? value_from_json(pool, field_of(input->parent_live, "containerPort"), NULL)
                      : NULL_VALUE;
}

/* A Pod keeps the policy that the server chose for its first image, whatever image follows. */
static Value default_pull_policy(Pool *pool, const DefaultInput *input)
{
    const char *live = json_string_value(input->live);
    if (is_pod(input) && (same_text(live, "Always") || same_text(live, "IfNotPresent")))
        return value_text(live);
    return value_text(image_pull_policy(pool, sibling_text(input, "image")));
}

static Value default_volume_pull_policy(Pool *pool, const DefaultInput *input)
{
    return value_text(image_pull_policy(pool, sibling_text(input, "reference")));
}

/* Only a Pod has containers directly in its spec. A typed Go object may not say its kind. */
static bool is_pod_object(const json_t *object)
{
    return dig(object, "spec.containers") != NULL;
}

/* Admission gives a Pod a volume with its service account's token, and mounts it everywhere. */
static bool is_token_volume(const json_t *object, const json_t *entry)
{
    return is_pod_object(object) && starts_with(text_at(entry, "name"), "kube-api-access-");
}

static bool is_node_toleration(const json_t *object, const json_t *toleration)
{
    return is_pod_object(object) && starts_with(text_at(toleration, "key"), "node.kubernetes.io/");
}

/* A Pod's scheduling gates are there to be removed, by whoever it waits for. */
static Value accept_lifted_gates(Pool *pool, DesiredObject object, Value spec)
{
    return same_text(object.kind, "Pod")
               ? value_with(pool, spec, "schedulingGates", (Value){.kind = VALUE_ANY})
               : spec;
}

/* clang-format off */
static const Shape field_ref = WHOLE_OF({"apiVersion", &text_shape, "v1"});
static const Shape resource_field_ref = WHOLE_OF({"divisor", &quantity_shape, "0"});
static const Shape key_ref = WHOLE_OF({"name", &text_shape}, {"key", &text_shape});

static const Shape env_source = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .only_choices = true,
    FIELDS({"secretKeyRef", &key_ref, .flags = FIELD_CHOICE},
           {"configMapKeyRef", &key_ref, .flags = FIELD_CHOICE},
           {"fieldRef", &field_ref, .flags = FIELD_CHOICE},
           {"fileKeyRef", &(const Shape)WHOLE_OF({"optional", &boolean_shape, "false"}),
            .flags = FIELD_CHOICE},
           {"resourceFieldRef", &resource_field_ref, .flags = FIELD_CHOICE})};

const Shape env_var_shape = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .default_choice = "value",
    FIELDS({"value", &text_shape, .flags = FIELD_CHOICE},
           {"name", &text_shape},
           {"valueFrom", &env_source, .flags = FIELD_CHOICE})};

static const Shape env = {SHAPE_KEYED, COMPARE_ENV, .item = &env_var_shape, KEYS("name")};

static const Shape port = STRUCT_OF(
    {"containerPort", &integer_shape},
    {"protocol", &text_shape, "TCP"},
    {"name", &text_shape},
    {"hostPort", &integer_shape, .compute_default = default_host_port});

static const Shape ports = {
    SHAPE_KEYED, COMPARE_ENTRIES, .item = &port, KEYS("containerPort", "protocol"),
    .holds_ports = true};

const Shape mount_shape = STRUCT_OF(
    {"subPath", &text_shape, .flags = FIELD_CHOICE},
    {"subPathExpr", &text_shape, .flags = FIELD_CHOICE},
    {"name", &text_shape},
    {"mountPath", &text_shape},
    {"readOnly", &boolean_shape},
    {"bindMountOptions", &text_set_shape});

static const Shape mounts = {
    SHAPE_KEYED, COMPARE_ENTRIES, .item = &mount_shape, KEYS("mountPath"),
    .is_injected = is_token_volume};

static const Shape http_get = STRUCT_OF(
    {"path", &text_shape, "/"},
    {"scheme", &text_shape, "HTTP"});

static const Shape probe = STRUCT_OF(
    {"httpGet", &http_get, .flags = FIELD_CHOICE},
    {"timeoutSeconds", &integer_shape, "1"},
    {"periodSeconds", &integer_shape, "10"},
    {"successThreshold", &integer_shape, "1"},
    {"failureThreshold", &integer_shape, "3"},
    {"initialDelaySeconds", &integer_shape},
    {"exec", &loose_shape, .flags = FIELD_CHOICE},
    {"tcpSocket", &loose_shape, .flags = FIELD_CHOICE},
    {"grpc", &loose_shape, .flags = FIELD_CHOICE});

static const Shape hook = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .only_choices = true,
    FIELDS({"httpGet", &http_get, .flags = FIELD_CHOICE})};

/* A localhostProfile is valid with only one type of profile, so each is replaced whole. */
static const Shape security = STRUCT_OF(
    {"seccompProfile", &whole_shape},
    {"appArmorProfile", &whole_shape});

static const Shape lifecycle = STRUCT_OF({"postStart", &hook}, {"preStop", &hook});

static const Shape restart_rule = STRUCT_OF(
    {"exitCodes", &(const Shape)STRUCT_OF(
        {"values", &(const Shape)UNORDERED_LIST_OF(&integer_shape)})});

static const Shape container = STRUCT_OF(
    {"name", &text_shape},
    {"image", &image_shape},
    {"env", &env},
    {"ports", &ports},
    {"resources", &resources_shape},
    {"securityContext", &security},
    {"livenessProbe", &probe},
    {"readinessProbe", &probe},
    {"startupProbe", &probe},
    {"imagePullPolicy", &text_shape, .compute_default = default_pull_policy},
    {"terminationMessagePath", &text_shape, "/dev/termination-log"},
    {"terminationMessagePolicy", &text_shape, "File"},
    {"volumeMounts", &mounts},
    {"volumeDevices", &(const Shape)KEYED_BY("devicePath", &loose_shape)},
    {"command", &text_list_shape},
    {"args", &text_list_shape},
    {"workingDir", &text_shape},
    {"lifecycle", &lifecycle},
    {"restartPolicyRules", &(const Shape)LIST_OF(&restart_rule)});

static const Shape downward_item = STRUCT_OF(
    {"fieldRef", &field_ref},
    {"resourceFieldRef", &resource_field_ref});
static const Shape downward_items = LIST_OF(&downward_item);

static const Shape projection = STRUCT_OF(
    {"serviceAccountToken", &(const Shape)STRUCT_OF({"expirationSeconds", &integer_shape, "3600"})},
    {"podCertificate", &(const Shape)STRUCT_OF({"maxExpirationSeconds", &integer_shape, "86400"})},
    {"downwardAPI", &(const Shape)STRUCT_OF({"items", &downward_items})});

/* The configMap, secret, projected and downwardAPI volume sources share this shape. */
static const Shape files = STRUCT_OF(
    {"defaultMode", &integer_shape, "420"},
    {"name", &text_shape},
    {"secretName", &text_shape},
    {"items", &downward_items},
    {"sources", &(const Shape)LIST_OF(&projection)});

static const Shape ephemeral = STRUCT_OF(
    {"volumeClaimTemplate", &(const Shape)STRUCT_OF({"spec", &claim_spec_shape})});

const Shape iscsi_shape = STRUCT_OF(
    {"iscsiInterface", &text_shape, "default"},
    {"lun", &integer_shape, "0"});
const Shape rbd_shape = STRUCT_OF(
    {"pool", &text_shape, "rbd"},
    {"user", &text_shape, "admin"},
    {"keyring", &text_shape, "/etc/ceph/keyring"});
const Shape azure_disk_shape = STRUCT_OF(
    {"cachingMode", &text_shape, "ReadWrite"},
    {"fsType", &text_shape, "ext4"},
    {"kind", &text_shape, "Shared"});
const Shape scale_io_shape = STRUCT_OF(
    {"secretRef", &whole_shape},
    {"storageMode", &text_shape, "ThinProvisioned"},
    {"fsType", &text_shape, "xfs"});
static const Shape empty_dir = STRUCT_OF({"sizeLimit", &quantity_shape});
static const Shape image_volume = STRUCT_OF(
    {"pullPolicy", &text_shape, .compute_default = default_volume_pull_policy});
static const Shape claim_ref = STRUCT_OF({"claimName", &text_shape});

const Shape volume_shape = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .default_choice = "emptyDir", .only_choices = true,
    FIELDS({"name", &text_shape},
           {"emptyDir", &empty_dir, .flags = FIELD_CHOICE},
           {"configMap", &files, .flags = FIELD_CHOICE},
           {"secret", &files, .flags = FIELD_CHOICE},
           {"projected", &files, .flags = FIELD_CHOICE},
           {"downwardAPI", &files, .flags = FIELD_CHOICE},
           {"persistentVolumeClaim", &claim_ref, .flags = FIELD_CHOICE},
           {"ephemeral", &ephemeral, .flags = FIELD_CHOICE},
           {"image", &image_volume, .flags = FIELD_CHOICE},
           {"iscsi", &iscsi_shape, .flags = FIELD_CHOICE},
           {"rbd", &rbd_shape, .flags = FIELD_CHOICE},
           {"azureDisk", &azure_disk_shape, .flags = FIELD_CHOICE},
           {"scaleIO", &scale_io_shape, .flags = FIELD_CHOICE})};

static const Shape spread_constraints = {
    SHAPE_KEYED, COMPARE_ENTRIES, KEYS("topologyKey", "whenUnsatisfiable"),
    .item = &(const Shape)STRUCT_OF({"labelSelector", &whole_shape})};

static const Shape affinity = STRUCT_OF(
    {"nodeAffinity", &(const Shape)STRUCT_OF(
        {"requiredDuringSchedulingIgnoredDuringExecution", &whole_shape})});

static const Shape volumes = {
    SHAPE_KEYED, COMPARE_ENTRIES, .item = &volume_shape, KEYS("name"),
    .is_injected = is_token_volume};

static const Shape tolerations = {
    SHAPE_LIST, COMPARE_WHOLE, .item = &loose_shape, .whole = true,
    .is_injected = is_node_toleration};

const Shape pod_spec_shape = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .add_implied = accept_lifted_gates, FIELDS(
    {"containers", &(const Shape)KEYED_BY("name", &container)},
    {"volumes", &volumes},
    {"restartPolicy", &text_shape, "Always"},
    {"terminationGracePeriodSeconds", &integer_shape, "30"},
    {"dnsPolicy", &text_shape, "ClusterFirst"},
    {"schedulerName", &text_shape, "default-scheduler"},
    {"serviceAccountName", &text_shape, .compute_default = default_service_account},
    {"serviceAccount", &text_shape, .flags = FIELD_IGNORED},
    {"initContainers", &(const Shape){
        SHAPE_KEYED, COMPARE_ENTRIES, .item = &container, KEYS("name"), .ordered = true}},
    {"imagePullSecrets", &(const Shape){
        SHAPE_KEYED, COMPARE_ENTRIES, .item = &loose_shape, KEYS("name"), .skips_keyless = true}},
    {"hostAliases", &(const Shape)KEYED_BY("ip", &loose_shape)},
    {"resourceClaims", &(const Shape)KEYED_BY("name", &loose_shape)},
    {"schedulingGates", &(const Shape)KEYED_BY("name", &loose_shape)},
    {"topologySpreadConstraints", &spread_constraints},
    {"nodeSelector", &whole_text_map_shape},
    {"tolerations", &tolerations},
    {"affinity", &affinity},
    {"securityContext", &security},
    {"resources", &resources_shape},
    {"overhead", &resource_list_shape},
    {"priorityClassName", &text_shape},
    {"runtimeClassName", &text_shape},
    {"evictionResponders", &(const Shape)KEYED_BY("name", &loose_shape)},
    {"enableServiceLinks", &boolean_shape, .compute_default = default_service_links},
    {"nodeName", &text_shape, .compute_default = default_chosen_for_pod},
    {"priority", &integer_shape, .compute_default = default_chosen_for_pod},
    {"preemptionPolicy", &text_shape, .compute_default = default_chosen_for_pod},
    /* Only `kubectl debug` and its like can add these, and nobody can remove them. */
    {"ephemeralContainers", &ignored_shape})};

static const Shape pod_metadata = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .only_groups_fields = true,
    FIELDS({"labels", &pod_labels_shape}, {"annotations", &metadata_map_shape})};

const Shape pod_template_shape = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .only_groups_fields = true,
    FIELDS({"metadata", &pod_metadata}, {"spec", &pod_spec_shape})};

const Shape pod_template_object_shape = STRUCT_OF({"template", &pod_template_shape}, OBJECT_FIELDS);

const Shape pod_shape = STRUCT_OF(
    {"spec", &pod_spec_shape, .flags = FIELD_IMMUTABLE_EXCEPT_IMAGES}, OBJECT_FIELDS);
/* clang-format on */
