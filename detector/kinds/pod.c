/* Describes the fields of a pod template. */
#include "kinds/image.h"
#include "kinds/tables.h"

/* clang-format off */
static const Shape field_ref = WHOLE_OF({"apiVersion", &text_shape, "v1"});
static const Shape resource_field_ref = WHOLE_OF({"divisor", &quantity_shape, "0"});
static const Shape key_ref = WHOLE_OF({"name", &text_shape}, {"key", &text_shape});

static const Shape env_source = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .only_choices = true,
    FIELDS({"secretKeyRef", &key_ref, .flags = FIELD_CHOICE},
           {"configMapKeyRef", &key_ref, .flags = FIELD_CHOICE},
           {"fieldRef", &field_ref, .flags = FIELD_CHOICE},
           {"resourceFieldRef", &resource_field_ref, .flags = FIELD_CHOICE})};

const Shape env_var_shape = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .default_choice = "value",
    FIELDS({"value", &text_shape, .flags = FIELD_CHOICE},
           {"name", &text_shape},
           {"valueFrom", &env_source, .flags = FIELD_CHOICE})};

static const Shape env = {SHAPE_KEYED, COMPARE_ENV, .item = &env_var_shape, .key = "name"};

static const Shape port = STRUCT_OF(
    {"containerPort", &integer_shape},
    {"protocol", &text_shape, "TCP"},
    {"name", &text_shape},
    {"hostPort", &integer_shape});

static const Shape ports = {
    SHAPE_KEYED, COMPARE_ENTRIES, .item = &port, .key = "containerPort", .second_key = "protocol"};

const Shape mount_shape = STRUCT_OF(
    {"subPath", &text_shape, .flags = FIELD_CHOICE},
    {"subPathExpr", &text_shape, .flags = FIELD_CHOICE},
    {"name", &text_shape},
    {"mountPath", &text_shape},
    {"readOnly", &boolean_shape});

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
/* clang-format on */

/* The default depends on the desired image, or on the live one if the desired one is unknown. */
static Value default_pull_policy(Pool *pool, const DefaultInput *input)
{
    const Value *desired =
        input->parent_desired ? value_member(*input->parent_desired, "image") : NULL;
    bool is_stated = desired && desired->kind == VALUE_TEXT && !is_unset(*desired);
    const char *image = is_stated ? desired->text : dig_text_or_empty(input->parent_live, "image");
    return value_text(image_pull_policy(pool, image));
}

/* clang-format off */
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
    {"volumeMounts", &(const Shape)KEYED_BY("mountPath", &mount_shape)},
    {"volumeDevices", &(const Shape)KEYED_BY("devicePath", &loose_shape)},
    {"command", &text_list_shape},
    {"args", &text_list_shape},
    {"workingDir", &text_shape},
    {"lifecycle", &lifecycle});

static const Shape downward_item = STRUCT_OF(
    {"fieldRef", &field_ref},
    {"resourceFieldRef", &resource_field_ref});
static const Shape downward_items = LIST_OF(&downward_item);

static const Shape projection = STRUCT_OF(
    {"serviceAccountToken", &(const Shape)STRUCT_OF({"expirationSeconds", &integer_shape, "3600"})},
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

static const Shape iscsi = STRUCT_OF(
    {"iscsiInterface", &text_shape, "default"},
    {"lun", &integer_shape, "0"});
static const Shape rbd = STRUCT_OF(
    {"pool", &text_shape, "rbd"},
    {"user", &text_shape, "admin"},
    {"keyring", &text_shape, "/etc/ceph/keyring"});
static const Shape azure_disk = STRUCT_OF(
    {"cachingMode", &text_shape, "ReadWrite"},
    {"fsType", &text_shape, "ext4"},
    {"kind", &text_shape, "Shared"});
static const Shape scale_io = STRUCT_OF(
    {"storageMode", &text_shape, "ThinProvisioned"},
    {"fsType", &text_shape, "xfs"});
static const Shape empty_dir = STRUCT_OF({"sizeLimit", &quantity_shape});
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
           {"iscsi", &iscsi, .flags = FIELD_CHOICE},
           {"rbd", &rbd, .flags = FIELD_CHOICE},
           {"azureDisk", &azure_disk, .flags = FIELD_CHOICE},
           {"scaleIO", &scale_io, .flags = FIELD_CHOICE})};

static const Shape spread_constraints = {
    SHAPE_KEYED, COMPARE_ENTRIES, .key = "topologyKey", .second_key = "whenUnsatisfiable",
    .item = &(const Shape)STRUCT_OF({"labelSelector", &whole_shape})};

static const Shape affinity = STRUCT_OF(
    {"nodeAffinity", &(const Shape)STRUCT_OF(
        {"requiredDuringSchedulingIgnoredDuringExecution", &whole_shape})});

const Shape pod_spec_shape = STRUCT_OF(
    {"containers", &(const Shape)KEYED_BY("name", &container)},
    {"volumes", &(const Shape)KEYED_BY("name", &volume_shape)},
    {"restartPolicy", &text_shape, "Always"},
    {"terminationGracePeriodSeconds", &integer_shape, "30"},
    {"dnsPolicy", &text_shape, "ClusterFirst"},
    {"schedulerName", &text_shape, "default-scheduler"},
    {"serviceAccountName", &text_shape},
    {"serviceAccount", &text_shape, .flags = FIELD_IGNORED},
    {"initContainers", &(const Shape){
        SHAPE_KEYED, COMPARE_ENTRIES, .item = &container, .key = "name", .ordered = true}},
    {"imagePullSecrets", &(const Shape){
        SHAPE_KEYED, COMPARE_ENTRIES, .item = &loose_shape, .key = "name", .skips_keyless = true}},
    {"hostAliases", &(const Shape)KEYED_BY("ip", &loose_shape)},
    {"resourceClaims", &(const Shape)KEYED_BY("name", &loose_shape)},
    {"schedulingGates", &(const Shape)KEYED_BY("name", &loose_shape)},
    {"topologySpreadConstraints", &spread_constraints},
    {"nodeSelector", &whole_text_map_shape},
    {"tolerations", &(const Shape)LIST_OF(&loose_shape)},
    {"affinity", &affinity},
    {"securityContext", &security},
    {"resources", &resources_shape},
    {"overhead", &resource_list_shape},
    {"priorityClassName", &text_shape},
    {"runtimeClassName", &text_shape});

static const Shape pod_metadata = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .only_groups_fields = true,
    FIELDS({"labels", &pod_labels_shape}, {"annotations", &metadata_map_shape})};

const Shape pod_template_shape = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .only_groups_fields = true,
    FIELDS({"metadata", &pod_metadata}, {"spec", &pod_spec_shape})};
/* clang-format on */
