/* Describes the fields of claims, volumes, storage classes and CSI drivers. */
#include "kinds/tables.h"

static Value default_lifecycle_modes(Pool *pool, const DefaultInput *input)
{
    (void)input;
    return json_default(pool, "[\"Persistent\"]");
}

/* clang-format off */
static const Shape claim_requests = {
    SHAPE_MAP, COMPARE_MEMBERS, .item = &rounded_quantity_shape,
    FIELDS({"storage", &(const Shape){SHAPE_QUANTITY, COMPARE_CLAIM_SIZE}})};

const Shape claim_shape = OBJECT_WITH_SPEC(
    {"resources", &(const Shape)STRUCT_OF(
        {"requests", &claim_requests},
        {"limits", &resource_list_shape, .flags = FIELD_IMMUTABLE_STORAGE})},
    {"accessModes", &text_list_shape, .flags = FIELD_IMMUTABLE_STORAGE},
    {"volumeMode", &text_shape, "Filesystem", FIELD_IMMUTABLE_STORAGE},
    {"storageClassName", &text_shape, .flags = FIELD_IMMUTABLE_STORAGE | FIELD_ASSIGNED},
    {"volumeName", &text_shape, .flags = FIELD_IMMUTABLE_STORAGE | FIELD_ASSIGNED},
    {"selector", &whole_shape, .flags = FIELD_IMMUTABLE_STORAGE},
    {"dataSource", &whole_shape, .flags = FIELD_IMMUTABLE_STORAGE | FIELD_ASSIGNED},
    {"dataSourceRef", &whole_shape, .flags = FIELD_IMMUTABLE_STORAGE | FIELD_ASSIGNED});

#define SOURCE(name, shape) {name, shape, .flags = FIELD_IMMUTABLE_STORAGE}

/* Binding completes the reference to the claim. */
static const Shape bound_claim = STRUCT_OF(
    {"apiVersion", &text_shape, .flags = FIELD_ASSIGNED},
    {"kind", &text_shape, .flags = FIELD_ASSIGNED},
    {"uid", &text_shape, .flags = FIELD_ASSIGNED},
    {"resourceVersion", &ignored_shape});

static const Shape volume_spec = SPEC_OF(
    {"capacity", &resource_list_shape},
    {"accessModes", &unordered_texts_shape},
    {"claimRef", &bound_claim, .flags = FIELD_ASSIGNED},
    {"persistentVolumeReclaimPolicy", &text_shape, "Retain"},
    {"storageClassName", &text_shape, .flags = FIELD_OMITS_EMPTY},
    {"volumeMode", &text_shape, "Filesystem", FIELD_IMMUTABLE_STORAGE},
    {"nodeAffinity", &(const Shape)STRUCT_OF({"required", &whole_shape}),
     .flags = FIELD_IMMUTABLE_STORAGE},
    SOURCE("awsElasticBlockStore", &loose_shape), SOURCE("azureDisk", &azure_disk_shape),
    SOURCE("azureFile", &loose_shape), SOURCE("cephfs", &loose_shape),
    SOURCE("cinder", &loose_shape), SOURCE("csi", &loose_shape), SOURCE("fc", &loose_shape),
    SOURCE("flexVolume", &loose_shape), SOURCE("flocker", &loose_shape),
    SOURCE("gcePersistentDisk", &loose_shape), SOURCE("glusterfs", &loose_shape),
    SOURCE("hostPath", &loose_shape), SOURCE("iscsi", &iscsi_shape), SOURCE("local", &loose_shape),
    SOURCE("nfs", &loose_shape), SOURCE("photonPersistentDisk", &loose_shape),
    SOURCE("portworxVolume", &loose_shape), SOURCE("quobyte", &loose_shape),
    SOURCE("rbd", &rbd_shape), SOURCE("scaleIO", &scale_io_shape),
    SOURCE("storageos", &loose_shape), SOURCE("vsphereVolume", &loose_shape));

const Shape persistent_volume_shape = STRUCT_OF({"spec", &volume_spec}, OBJECT_FIELDS);

const Shape attachment_shape = STRUCT_OF(
    {"spec", &(const Shape)SPEC_OF(
        {"source", &(const Shape)STRUCT_OF({"inlineVolumeSpec", &volume_spec})}),
     .flags = FIELD_IMMUTABLE},
    OBJECT_FIELDS);

const Shape storage_class_shape = STRUCT_OF(
    {"provisioner", &text_shape, .flags = FIELD_IMMUTABLE},
    {"parameters", &text_map_shape, .flags = FIELD_IMMUTABLE},
    {"reclaimPolicy", &text_shape, "Delete", FIELD_IMMUTABLE},
    {"volumeBindingMode", &text_shape, "Immediate", FIELD_IMMUTABLE},
    OBJECT_FIELDS);

const Shape attributes_class_shape = STRUCT_OF(
    {"driverName", &text_shape, .flags = FIELD_IMMUTABLE},
    {"parameters", &text_map_shape, .flags = FIELD_IMMUTABLE},
    OBJECT_FIELDS);

const Shape csi_driver_shape = OBJECT_WITH_SPEC(
    {"attachRequired", &boolean_shape, "true", FIELD_IMMUTABLE | FIELD_KEEPS_ZERO},
    {"fsGroupPolicy", &text_shape, "ReadWriteOnceWithFSType"},
    {"volumeLifecycleModes", &unordered_texts_shape, NULL, FIELD_IMMUTABLE,
     default_lifecycle_modes});

const Shape csi_node_shape = OBJECT_WITH_SPEC(
    {"drivers", &(const Shape)KEYED_BY("name", &(const Shape)STRUCT_OF(
        {"nodeID", &text_shape, .flags = FIELD_IMMUTABLE},
        {"topologyKeys", &text_list_shape, .flags = FIELD_IMMUTABLE}))});

const Shape storage_capacity_shape = STRUCT_OF(
    {"capacity", &quantity_shape},
    {"maximumVolumeSize", &quantity_shape},
    {"nodeTopology", &whole_shape, .flags = FIELD_IMMUTABLE | FIELD_KEEPS_ZERO},
    {"storageClassName", &text_shape, .flags = FIELD_IMMUTABLE},
    OBJECT_FIELDS);
/* clang-format on */
